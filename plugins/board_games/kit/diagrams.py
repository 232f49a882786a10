"""A board as text: writing it, and reading it however it was pasted."""

import re
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from framework import UsageError

from .grid import Grid

SYMBOLS = "XO"  # of the first and the second colour
EMPTY = "."
FENCE = re.compile(r"^\s*(```|~~~)\w*|```|\"\"\"|'''|\ufeff", re.MULTILINE)
WORD = re.compile(r"[^\W\dxo]{2}", re.IGNORECASE)

Pieces = dict[int, str]  # the symbol of each cell that is not empty


class Status(NamedTuple):
    """What the line under a board says."""

    colour: int | None = None  # that is to move, or has won
    player: int | None = None  # who has that colour
    task: str = "move"  # empty if the game is over


def write_board(grid: Grid, pieces: Pieces, first_row_on_top: bool) -> list[str]:
    texts = {divmod(cell, grid.columns): pieces.get(cell, EMPTY) for cell in grid.cells} | grid.labels()
    pitch = 1 + max(map(len, grid.letters))
    lines = [""] * (grid.rows + 1)
    for (row, column), text in sorted(texts.items()):
        end = pitch * (column + grid.rows + 2) + grid.slant * row
        lines[row + 1] += text.rjust(end - len(lines[row + 1]))
    return dedent("\n".join(lines if first_row_on_top else lines[::-1])).splitlines()


def read_status(text: str, names: Sequence[str]) -> tuple[Status, str]:
    """The status, and the text without it. A side goes by its symbol, or by one of the two `names`."""
    colours = {name.lower(): colour for own in (SYMBOLS, names) for colour, name in enumerate(own)}
    pattern = re.compile(
        rf"\b({'|'.join(map(re.escape, colours))})[^\S\n]*(?:\(player\s+(\d)\))?[^\S\n]+"
        r"(?:to\s+(\w[\w \t\xa0]*)|has\s+won[^\n/]*)\.?|\bdrawn?\b\.?",
        re.IGNORECASE,
    )
    text = FENCE.sub("", text)
    found = list(pattern.finditer(text))
    if len(found) > 1:
        raise UsageError(
            f"The text says both {found[0][0].strip()!r} and {found[1][0].strip()!r}. Give one board."
        )
    if not found:
        return Status(), text
    side, player, task = found[0].groups()
    task = " ".join((task or "").lower().split())
    status = Status(
        colours[side.lower()] if side else None,
        int(player) if player else None,
        "move" if task == "play" else task,
    )
    return status, pattern.sub("", text)


def read_board(grid: Grid, text: str, first_row_on_top: bool) -> Pieces:
    """The symbol of each cell that is not empty. Spaces never count, and coordinates may be left out."""
    rows: dict[int, list[int]] = {}
    for cell in grid.cells:
        rows.setdefault(cell // grid.columns, []).append(cell)
    labels = grid.labels()
    header = [label for (row, _), label in sorted(labels.items()) if row < min(rows)]
    lines = [line.strip() for line in text.replace("/", "\n").splitlines()]
    lines = [line for line in lines if line and not _is_header(line, header)]
    if len(lines) != len(rows):
        if prose := next((line for line in lines if WORD.search(line)), None):
            raise UsageError(f"{prose!r} is neither a row of the board nor a line such as 'X to move'.")
        raise UsageError(
            f"The text has {len(lines)} rows, and the board has {len(rows)}. Mend it, or the game's size."
        )
    pieces: Pieces = {}
    for row, line in zip(_row_order(lines, sorted(rows, reverse=not first_row_on_top)), lines, strict=True):
        symbols = re.sub(rf"^{row + 1}|{row + 1}$|\s", "", line)
        letters = "".join(
            label for (own, _), label in sorted(labels.items()) if own == row and label.isalpha()
        )
        if len(symbols) > len(rows[row]) and letters and symbols.lower().endswith(letters.lower()):
            symbols = symbols[: -len(letters)]  # a slanted column starts beside this row
        if len(symbols) != len(rows[row]):
            raise UsageError(
                f"Row {row + 1}, {line!r}, has {len(symbols)} cells, and needs {len(rows[row])}. "
                f"Write {EMPTY!r} for an empty cell."
            )
        pieces |= {cell: symbol for cell, symbol in zip(rows[row], symbols, strict=True) if symbol != EMPTY}
    return pieces


def _is_header(line: str, header: list[str]) -> bool:
    words, expected = line.lower().split(), [label.lower() for label in header]
    if "".join(words) == "".join(expected):
        return True
    if len(expected) > 1 and words[:2] == expected[:2]:
        raise UsageError(
            f"The columns are headed {' '.join(words)}, and the board's are {' '.join(header)}. "
            "Mend the text, or the game's size."
        )
    return False


def _row_order(lines: list[str], usual: list[int]) -> list[int]:
    """Rows that have numbers may come the other way up."""
    numbers = [re.match(r"\d*", line)[0] for line in lines]  # type: ignore[index]  # it always matches
    for order in (usual, usual[::-1]):
        if all(number in ("", str(row + 1)) for number, row in zip(numbers, order, strict=True)):
            return order
    given = " ".join(filter(None, numbers))
    raise UsageError(f"The rows are numbered {given}, and must run from {usual[0] + 1} to {usual[-1] + 1}.")
