"""A table that still holds its numbers, so that the terminal, the page, LaTeX and CSV show the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from framework import Estimate, Table

from .survey import text_of_estimate
from .unvaried import is_unbounded


@dataclass(frozen=True)
class Findings:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Estimate]]
    notes: Sequence[str] = ()


class Footnotes:
    """Turns findings into text. What is said of a value without an interval gets a numbered note."""

    def __init__(self) -> None:
        self._remarks: list[str] = []

    def table(self, findings: Findings) -> Table:
        return Table(findings.title, findings.header, [[*map(self._text, row)] for row in findings.rows])

    def notes(self) -> list[str]:
        return [f"Note {number}: {remark.strip('()')}." for number, remark in enumerate(self._remarks, 1)]

    def _text(self, cell: str | Estimate) -> str:
        if isinstance(cell, str):
            return cell or "-"
        if not is_unbounded(cell):
            return text_of_estimate(cell)
        value, remark = cell.formatted()
        if remark not in self._remarks:
            self._remarks.append(remark)
        return f"{value} (note {self._remarks.index(remark) + 1})"
