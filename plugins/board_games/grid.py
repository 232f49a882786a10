"""Board geometry: the shape of a board in Python, and steps, lines and groups in compiled code.

Cell (row, column) is number `row * columns + column`, and a1 is cell 0. Hexagonal boards lie on the same
grid, with one of its two diagonals and some cells left out.
"""

from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np

from framework.compiled import Array, Record, inline, layout, new_record, unsigned

from .bitboards import Bits, bitboard_layout, count, load
from .fans import AXES, Fan, load_fan, merge, pack_fan, spread

MAX_SIDE = 20
GO_LETTERS = ascii_lowercase.replace("i", "")

# The axes, and the (row, column) step that goes ahead along each.
ROW, ANTIDIAGONAL, COLUMN, DIAGONAL = range(AXES)
STEPS = ((0, 1), (1, -1), (1, 0), (1, 1))

Test = Callable[[int, int], bool]  # of a row and a column


class Grid:
    """A board whose cells touch, and form lines, along `axes`."""

    def __init__(
        self,
        rows: int,
        columns: int,
        axes: Sequence[int] = range(AXES),
        has_cell: Test = lambda row, column: True,
        letters: Sequence[str] = ascii_lowercase,
    ) -> None:
        self.rows, self.columns, self.axes, self.letters = rows, columns, axes, letters[:columns]
        self.size = rows * columns
        self.cells = [cell for cell in range(self.size) if has_cell(*divmod(cell, columns))]
        self.names = [f"{letter}{row + 1}" for row in range(rows) for letter in self.letters]
        self.bitboard = bitboard_layout(self.size)
        self.capacity = 8 * self.bitboard.itemsize

    def pack(self, cells: Iterable[int]) -> Record:
        """Cells as the value of a bitboard field."""
        bits = sum(1 << cell for cell in set(cells))
        words = [bits >> low & (2**64 - 1) for low in range(0, self.size, 64)]
        return new_record(self.bitboard, words=np.array(words, np.uint64))

    def unpack(self, board: Record) -> set[int]:
        bits = sum(word << 64 * index for index, word in enumerate(board["words"].tolist()))
        return {cell for cell in self.cells if bits >> cell & 1}

    def where(self, test: Test) -> Record:
        return self.pack(cell for cell in self.cells if test(*divmod(cell, self.columns)))

    def named(self, names: str) -> Record:
        return self.pack(map(self.names.index, names.split()))

    def move_name(self, origin: int, target: int) -> str:
        return f"{self.names[origin]}-{self.names[target]}"

    def having_neighbours(self, axis: int, *distances: int) -> Record:
        """The cells that have another at each of these distances ahead along the axis."""
        places = {divmod(cell, self.columns) for cell in self.cells if axis in self.axes}
        up, right = STEPS[axis]
        return self.where(
            lambda row, column: all((row + up * far, column + right * far) in places for far in distances)
        )

    def edge(self) -> Record:
        return self.where(lambda row, column: row in (0, self.rows - 1) or column in (0, self.columns - 1))

    def surroundings(self) -> Array:
        """For each cell, its neighbours."""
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
        """What the functions below read, and a game's own `fields`, typed after their values."""
        has_ahead = [self.having_neighbours(axis, 1) for axis in range(AXES)]
        strides = np.array([[max(1, up * self.columns + right)] for up, right in STEPS])
        values = {
            "columns": self.columns,
            "size": self.size,
            "board": self.pack(self.cells),
            "has_ahead": np.array(has_ahead),
            "links": pack_fan([board["words"] for board in has_ahead]),  # the same, as a fan
            "strides": pack_fan(strides),
            "double_strides": pack_fan(2 * strides),
            **fields,
            "alone": self.table(self.pack([cell]) for cell in range(self.size)),
        }
        arrays = {name: np.asarray(value) for name, value in values.items()}
        return new_record(layout(**{name: (own.dtype, own.shape) for name, own in arrays.items()}), **arrays)


@inline
def bit(setup: Record, cell: int) -> Bits:
    """The cell alone; nothing for the action that follows the last cell."""
    return load(setup.alone[unsigned(cell)])


@inline
def stride(setup: Record, axis: int) -> int:
    """What a step ahead adds to a cell's number."""
    return 1 if axis == ROW else setup.columns + axis - COLUMN


@inline
def ahead(setup: Record, cells: Bits, axis: int) -> Bits:
    """Each cell moved a step ahead. Those that leave the board are lost."""
    return (cells & load(setup.has_ahead[axis])) << stride(setup, axis)


@inline
def behind(setup: Record, cells: Bits, axis: int) -> Bits:
    return (cells >> stride(setup, axis)) & load(setup.has_ahead[axis])


@inline
def step(setup: Record, cells: Bits, axis: int, is_ahead: bool) -> Bits:
    return ahead(setup, cells, axis) if is_ahead else behind(setup, cells, axis)


@inline
def all_ahead(setup: Record, cells: Fan) -> Fan:
    return (cells & load_fan(setup.links)) << load_fan(setup.strides)


@inline
def all_behind(setup: Record, cells: Fan) -> Fan:
    return (cells >> load_fan(setup.strides)) & load_fan(setup.links)


@inline
def neighbours(setup: Record, cells: Bits) -> Bits:
    return merge(all_ahead(setup, spread(cells)) | all_behind(setup, spread(cells)))


@inline
def runs(setup: Record, stones: Bits, length: int) -> Fan:
    """The cells from which `length` stones, two or more, follow each other along an axis."""
    starts, covered = spread(stones) & all_behind(setup, spread(stones)), 2
    while covered < length:
        is_double = 3 <= covered <= length - 2  # the two runs must overlap, or they could wrap round an edge
        starts &= starts >> load_fan(setup.double_strides if is_double else setup.strides)
        covered += 1 + is_double
    return starts


@inline
def has_line(setup: Record, stones: Bits, length: int) -> bool:
    """Whether `length` or more stones are in a line."""
    return bool(runs(setup, stones, length))


@inline
def flood(touching: Callable[[Record, Bits], Bits], setup: Record, seeds: Bits, within: Bits) -> Bits:
    """The cells of `within` that are connected to a seed through it."""
    reached = seeds & within
    while True:
        grown = reached | (touching(setup, reached) & within)
        if grown == reached:
            return reached
        reached = grown


@inline
def territory_lead(setup: Record, own: Bits, other: Bits, unclaimed: Bits) -> int:
    """The unclaimed cells that `own` reaches before `other`, less those that it reaches after."""
    lead = 0
    while own | other:
        own, other = neighbours(setup, own) & unclaimed, neighbours(setup, other) & unclaimed
        unclaimed &= ~(own | other)
        lead += count(own) - count(other)
    return lead
