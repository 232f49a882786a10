"""What was skipped, cut short or guessed among many records, counted by kind."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

LONGEST_DETAIL = 80


class Remark(NamedTuple):
    kind: str  # the same for every game that it is true of
    detail: str = ""  # of this game

    def __str__(self) -> str:
        return f"{self.kind} ({_printable(self.detail)})" if self.detail else self.kind


class Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._examples: dict[str, str] = {}

    def add(self, remark: Remark, file: Path) -> None:
        self.counts[remark.kind] += 1
        if remark.kind not in self._examples:
            detail = f": {_printable(remark.detail)}" if remark.detail else ""
            self._examples[remark.kind] = f"{file}{detail}"

    def __str__(self) -> str:
        """A line for each kind with its first example, the most common first."""
        return "".join(
            f"\n  {count:,}: {kind} ({'as ' * (count > 1)}in {self._examples[kind]})"
            for kind, count in self.counts.most_common()
        )


def _printable(text: str) -> str:
    """A record's own words must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text[:LONGEST_DETAIL])
