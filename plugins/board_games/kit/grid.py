"""The shape of a board, and the record of it that compiled code reads.

Cell (row, column) is number `row * columns + column`, and a1 is cell 0. Hexagonal boards lie on the same
grid, with one of its two diagonals and some cells left out.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np

from framework import RulesError
from framework.compiled import Array, Record, layout, new_record

from ..vectors.bits import bitboard_layout
from ..vectors.quads import AXES, pack_quad

MAX_SIDE = 20
NO_CELL = -1
GO_LETTERS = ascii_lowercase.replace("i", "")

# The axes, and the (row, column) step that goes ahead along each.
ROW, ANTIDIAGONAL, COLUMN, DIAGONAL = range(AXES)
STEPS = ((0, 1), (1, -1), (1, 0), (1, 1))

Test = Callable[[int, int], bool]  # of a row and a column


class Grid:
    """A board of `rows` by `columns`, whose cells touch, and form lines, along `axes`.

    `has_cell(row, column)` says which cells exist, and `letters` names the columns.
    """

    def __init__(
        self,
        rows: int,
        columns: int,
        axes: Sequence[int] = range(AXES),
        has_cell: Test = lambda row, column: True,
        letters: Sequence[str] = ascii_lowercase,
    ) -> None:
        if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
            raise RulesError(f"A Grid has 1 to {MAX_SIDE} rows and columns, not {rows} by {columns}.")
        self.rows, self.columns, self.axes, self.letters = rows, columns, axes, letters[:columns]
        self.size = rows * columns
        self.cells = [cell for cell in range(self.size) if has_cell(*divmod(cell, columns))]
        self.names = [f"{letter}{row + 1}" for row in range(rows) for letter in self.letters]
        self._numbers = {self.names[cell].lower(): cell for cell in self.cells}
        self.bitboard = bitboard_layout(self.size)
        self.capacity = 8 * self.bitboard.itemsize
        self.slant = (ANTIDIAGONAL in axes) - (
            DIAGONAL in axes
        )  # half cells that a row is drawn further right

    @classmethod
    def hexagon(cls, side: int) -> "Grid":
        """A hexagon of hexagonal cells, with `side` of them along each edge."""
        width = 2 * side - 1
        return cls(width, width, (ROW, COLUMN, DIAGONAL), lambda row, column: abs(row - column) < side)

    def pack(self, cells: Iterable[int]) -> Record:
        """Cell numbers as the value of a bitboard field."""
        bits = sum(1 << int(cell) for cell in set(cells))
        words = [bits >> low & (2**64 - 1) for low in range(0, self.size, 64)]
        return new_record(self.bitboard, words=np.array(words, np.uint64))

    def unpack(self, board: Record) -> set[int]:
        """The cell numbers in the value of a bitboard field."""
        bits = sum(word << 64 * index for index, word in enumerate(board["words"].tolist()))
        return {cell for cell in self.cells if bits >> cell & 1}

    def where(self, test: Test) -> Record:
        """The bitboard of the cells for which `test(row, column)` holds."""
        return self.pack(cell for cell in self.cells if test(*divmod(cell, self.columns)))

    def named(self, names: str) -> Record:
        """The bitboard of the cells with these names, as in "a1 c3"."""
        cells = {self.names[cell]: cell for cell in self.cells}
        if unknown := [name for name in names.split() if name not in cells]:
            raise RulesError(f"{unknown[0]} is no cell of this board of {self.rows} by {self.columns}.")
        return self.pack(cells[name] for name in names.split())

    def move_name(self, origin: int, target: int) -> str:
        """The name of a move between two cell numbers, as in "a2-a3"."""
        return f"{self.names[origin]}-{self.names[target]}"

    def cells_in(self, name: str) -> tuple[int, ...]:
        """The cell numbers that the name of a move mentions, in order."""
        mentioned = re.findall(r"[a-zA-Z]\d+", name)
        return tuple(self._numbers[own.lower()] for own in mentioned if own.lower() in self._numbers)

    def labels(self) -> dict[tuple[int, int], str]:
        """The coordinates by (row, column). On a slanted board each stands one step before its first cell."""
        numbers: dict[int, tuple[int, int]] = {}
        letters: dict[int, tuple[int, int]] = {}
        for row, column in (divmod(cell, self.columns) for cell in self.cells):
            numbers.setdefault(row, (row, column - 1 if self.slant else -1))
            letters.setdefault(column, (row - 1 if self.slant else -1, column))
        labels = {place: self.letters[column] for column, place in letters.items()}
        return labels | {place: str(row + 1) for row, place in numbers.items()}

    def having_neighbours(self, axis: int, *distances: int) -> Record:
        """The cells that have another at each of these distances ahead along the axis."""
        places = {divmod(cell, self.columns) for cell in self.cells if axis in self.axes}
        up, right = STEPS[axis]
        return self.where(
            lambda row, column: all((row + up * far, column + right * far) in places for far in distances)
        )

    def edge(self) -> Record:
        """The bitboard of the cells that lack a neighbour along some axis."""
        inner = [self.unpack(self.having_neighbours(axis, 1, -1)) for axis in self.axes]
        return self.pack(set(self.cells) - set.intersection(*inner))

    def neighbour_table(self) -> Array:
        """For each cell, the bitboard of its neighbours."""
        places = {divmod(cell, self.columns): cell for cell in self.cells}
        steps = [(sign * STEPS[axis][0], sign * STEPS[axis][1]) for axis in self.axes for sign in (1, -1)]
        return self.table(
            self.pack(places[near] for up, right in steps if (near := (row + up, column + right)) in places)
            for row, column in np.ndindex(self.rows, self.columns)
        )

    def table(self, boards: Iterable[Record]) -> Array:
        """Bitboards by cell, padded with empty ones so that boards of one width share compiled rules."""
        listed = np.array(list(boards))
        return np.concatenate([listed, np.zeros(self.capacity + 1 - len(listed), self.bitboard)])

    def setup(self, **fields: Any) -> Record:
        """The record that the kit's functions read, with a game's own `fields`, typed after their values.

        A field is a number, a bitboard, or a list or an array of those.
        """
        has_ahead = [self.having_neighbours(axis, 1) for axis in range(AXES)]
        strides = np.array([[max(1, up * self.columns + right)] for up, right in STEPS])
        values = {
            "columns": self.columns,
            "size": self.size,
            "board": self.pack(self.cells),
            "has_ahead": np.array(has_ahead),
            "links": pack_quad([board["words"] for board in has_ahead]),  # the same, as a quad
            "strides": pack_quad(strides),
            "double_strides": pack_quad(2 * strides),
            "before_last_column": self.pack(cell for cell in range(self.size) if (cell + 1) % self.columns),
        }
        last = {
            "alone": self.table(self.pack([cell]) for cell in range(self.size))
        }  # large, so out of the way
        if taken := sorted(fields.keys() & (values | last).keys()):
            raise RulesError(f"The kit itself fills `setup.{taken[0]}`. Give your field another name.")
        values |= {"swap": False} | fields | last
        arrays = {name: np.asarray(value) for name, value in values.items()}
        return new_record(layout(**{name: (own.dtype, own.shape) for name, own in arrays.items()}), **arrays)
