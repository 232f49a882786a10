"""What a run has paid for, on disk as soon as it is known."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from framework.storage import CHECKPOINTS

from ..evaluators import Log
from .attempts import Attempt
from .dialogue import Line
from .models.model import Model, Reply

PROBLEMS, CALLS = "problems.jsonl", "calls.jsonl"


@dataclass
class Solved:
    """A finished problem."""

    number: int  # from 0
    question: str
    key: str | None
    attempts: dict[str, Attempt]  # by planner, the run's own first
    right: dict[str, list[bool]]  # for each planner's candidates; empty without a key
    paid: dict[str, int]  # calls and tokens, those that planners shared counted once
    is_verified: bool = False  # marked by Math-Verify; a resumed run marks any other again

    def is_right(self, planner: str) -> bool:
        return self.right[planner][self.attempts[planner].choices[-1][1]]


@dataclass
class Call:
    problem: int
    fingerprint: int
    reply: Reply


class Records:
    """The finished problems, and each reply so far to the others. A resumed run replays those."""

    def __init__(self, folder: Path, revise: Callable[[Solved], Solved | None]) -> None:
        """`revise` gives what is kept of each problem that was finished earlier."""
        self._problems, self._calls = Log(folder / PROBLEMS, Solved), Log(folder / CHECKPOINTS / CALLS, Call)
        self.solved = {solved.number: solved for solved in map(revise, self._problems) if solved}
        calls = [call for call in self._calls if call.problem not in self.solved and not call.reply.is_failed]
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
