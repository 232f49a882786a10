"""Finished work in a file, with an entry a line, so that a crash loses at most the last."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from framework import UsageError
from framework.storage import FORMAT, check_format, replacing, to_json

Entry = TypeVar("Entry")

_schema: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)  # building one takes milliseconds


class Log(Generic[Entry]):
    """Entries are dataclasses or flat named tuples. Threads may add them."""

    def __init__(self, path: Path, kind: type[Entry]) -> None:
        self.path, self._kind, self._lock = path, kind, Lock()

    def __iter__(self) -> Iterator[Entry]:
        """All entries, but for a last one that a crash cut short."""
        if not self.path.exists():
            return
        with self.path.open("rb") as lines:
            for row, line in enumerate(lines, 1):
                if (entry := self.parse(line)) is not None:
                    yield entry
                elif line.strip() and line.endswith(b"\n"):
                    raise UsageError(
                        f"Line {row} of {self.path} is damaged. Delete it to have that work done again."
                    )

    def parse(self, line: bytes) -> Entry | None:
        """None if the line is damaged."""
        try:
            fields = dict(json.loads(line))
            check_format(fields.pop("format", None), FORMAT, self.path)
            entry: Entry = _schema(self._kind).validate_python(fields)
        except (ValueError, TypeError):
            return None
        return entry

    def start(self, entries: Iterable[Entry]) -> None:
        """Makes these the file's entries, and opens it for more."""
        self.path.parent.mkdir(exist_ok=True)
        self.write(entries)
        self._file = self.path.open("a", encoding="utf-8", buffering=1)

    def write(self, entries: Iterable[Entry]) -> None:
        with replacing(self.path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(map(self._line, entries))

    def add(self, entry: Entry) -> None:
        with self._lock:
            self._file.write(self._line(entry))

    def close(self) -> None:
        self._file.close()

    def _line(self, entry: Any) -> str:
        is_named_tuple = hasattr(entry, "_asdict")
        return to_json(entry._asdict() if is_named_tuple else _schema(self._kind).dump_python(entry))
