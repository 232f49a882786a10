"""Reads maps, in our letters, in FrozenLake's or in emoji."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from framework import UsageError

from .world import MAX_GOALS, MAX_SIDE

SPELLINGS = ("S🤖", "G❤", "XH💀", "#🧱", ".F⬚")
LETTERS = {symbol: symbols[0] for symbols in SPELLINGS for symbol in symbols}
LEGEND = "Use S or 🤖 (start), G or ❤ (goal), X, H or 💀 (hazard), # or 🧱 (wall), and ., F or ⬚ (floor)"
INVISIBLE = "\ufe0e\ufe0f\u200b"  # emoji keyboards add variation selectors, and web pages zero-width spaces
MAX_BYTES = 2**20


class Cell(NamedTuple):
    letter: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


def read_map(source: str | Sequence[str]) -> list[str]:
    """The checked rows, in letters, of a map file, of a map's lines, or of a text of several lines."""
    if isinstance(source, str) and "\n" in source:
        source = source.splitlines()
    name, lines = (source, _read_lines(source)) if isinstance(source, str) else ("env.map", source)
    rows = [row for number, line in enumerate(lines, 1) if (row := _cells(name, line, number))]
    if not rows:
        raise UsageError(f"{name} is empty. {LEGEND}.")
    _check_shape(name, rows)
    _check_pieces(name, [cell for row in rows for cell in row])
    return ["".join(cell.letter for cell in row) for row in rows]


def _read_lines(name: str) -> list[str]:
    path = Path(name).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{name} is too large for a map, which has at most {MAX_SIDE} cells a side.")
        return path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise UsageError(f"Cannot read the map {name}: {error.strerror}. Check env.map.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _cells(name: str, line: str, number: int) -> list[Cell]:
    cells = []
    for column, symbol in enumerate((symbol for symbol in line if symbol not in INVISIBLE), 1):
        if symbol.upper() in LETTERS:
            cells.append(Cell(LETTERS[symbol.upper()], number, column))
        elif not symbol.isspace():
            raise UsageError(f"{name}, {Cell(symbol, number, column)}: unknown symbol {symbol!r}. {LEGEND}.")
    return cells


def _check_shape(name: str, rows: list[list[Cell]]) -> None:
    ((width, _),) = Counter(map(len, rows)).most_common(1)
    usual = next(row for row in rows if len(row) == width)
    for row in rows:
        if len(row) != width:
            fault = row[width] if len(row) > width else row[-1]._replace(column=row[-1].column + 1)
            raise UsageError(
                f"{name}, {fault}: this row has {len(row)} cells, but line {usual[0].line} has {width}. "
                "Make all rows equally long; a floor is a dot, and spaces do not count."
            )
    if max(len(rows), width) > MAX_SIDE:
        raise UsageError(f"{name} has {len(rows)} rows of {width} cells. The limit is {MAX_SIDE} a side.")


def _check_pieces(name: str, cells: list[Cell]) -> None:
    starts, goals = ([cell for cell in cells if cell.letter == letter] for letter in "SG")
    for found, piece, symbols in ((starts, "start", "S or 🤖"), (goals, "goal", "G or ❤")):
        if not found:
            raise UsageError(
                f"{name} has no {piece} from {cells[0]} to {cells[-1]}. Mark one with {symbols}."
            )
    if len(starts) > 1:
        raise UsageError(f"{name}, {starts[1]}: a second start, after the one at {starts[0]}. Keep one.")
    if len(goals) > MAX_GOALS:
        raise UsageError(f"{name}, {goals[MAX_GOALS]}: one goal too many. The limit is {MAX_GOALS}.")
