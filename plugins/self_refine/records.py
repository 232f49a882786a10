"""What a run has paid for, on disk as soon as it is known."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from framework import UsageError
from framework.storage import CHECKPOINTS, FORMAT, check_format, replacing, to_json

from .attempts import Attempt
from .dialogue import Line
from .models.model import Model, Reply

PROBLEMS, CALLS = "problems.jsonl", "calls.jsonl"

Entry = TypeVar("Entry")


@dataclass
class Solved:
    """A finished problem."""

    number: int  # from 0
    question: str
    key: str | None
    attempts: dict[str, Attempt]  # by planner, the run's own first
    right: dict[str, list[bool]]  # for each planner's candidates; empty without a key
    paid: dict[str, int]  # calls and tokens, those that planners shared counted once

    def is_right(self, planner: str) -> bool:
        return self.right[planner][self.attempts[planner].choices[-1][1]]


@dataclass
class Call:
    problem: int
    fingerprint: int
    reply: Reply


class Log(Generic[Entry]):
    """A file with an entry a line, to which threads add."""

    def __init__(self, path: Path, kind: type[Entry]) -> None:
        self.path, self._schema, self._lock = path, TypeAdapter(kind), Lock()

    def __iter__(self) -> Iterator[Entry]:
        """All entries, but for a last one that a crash cut short."""
        if not self.path.exists():
            return
        with self.path.open("rb") as lines:
            for row, line in enumerate(lines, 1):
                try:
                    fields = dict(json.loads(line))
                    check_format(fields.pop("format", None), FORMAT, self.path)
                    yield self._schema.validate_python(fields)
                except (ValueError, TypeError):
                    if line.strip() and line.endswith(b"\n"):
                        raise UsageError(
                            f"Line {row} of {self.path} is damaged. Delete it to have that work done again."
                        ) from None

    def start(self, entries: list[Entry]) -> None:
        """Makes these the file's entries, and opens it for more."""
        self.path.parent.mkdir(exist_ok=True)
        self.write(entries)
        self._file = self.path.open("a", encoding="utf-8", buffering=1)

    def write(self, entries: list[Entry]) -> None:
        with replacing(self.path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(map(self._line, entries))

    def add(self, entry: Entry) -> None:
        with self._lock:
            self._file.write(self._line(entry))

    def close(self) -> None:
        self._file.close()

    def _line(self, entry: Entry) -> str:
        return to_json(self._schema.dump_python(entry))


class Records:
    """The finished problems, and each reply so far to the others. A resumed run replays those."""

    def __init__(self, folder: Path) -> None:
        self._problems, self._calls = Log(folder / PROBLEMS, Solved), Log(folder / CHECKPOINTS / CALLS, Call)
        self.solved = {solved.number: solved for solved in self._problems}
        calls = [call for call in self._calls if call.problem not in self.solved]
        self._known: dict[int, dict[int, Reply]] = defaultdict(dict)
        for call in calls:
            self._known[call.problem][call.fingerprint] = call.reply
        self._problems.start(self.in_order())
        self._calls.start(calls)

    def line(self, problem: int, model: Model, threads: int, after_call: Callable[[], None]) -> Line:
        def save(fingerprint: int, reply: Reply) -> None:
            self._calls.add(Call(problem, fingerprint, reply))
            after_call()

        return Line(model, threads, self._known.pop(problem, {}), save)

    def add(self, solved: Solved) -> None:
        self._problems.add(solved)
        self.solved[solved.number] = solved

    def is_empty(self) -> bool:
        return not (self.solved or self._calls.path.stat().st_size)

    def in_order(self) -> list[Solved]:
        return [self.solved[number] for number in sorted(self.solved)]

    def close(self) -> None:
        self._problems.close()
        self._calls.close()
        if list(self.solved) != sorted(self.solved):
            self._problems.write(self.in_order())
