"""The 3x3 shapes of MoGo (Gelly, Wang, Munos and Teytaud 2006), at whose centre a move is often good.

A cell's code has two bits for each cell of its `RING`: EMPTY, a colour plus 1, or OUTSIDE.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from framework.compiled import Array, Record, inline, signed, unsigned

from ..board_games import BLACK, WHITE, Bits, Grid, bit, empty_cells, load, lowest, only_if, store

EMPTY, OUTSIDE = 0, 3
# Steps as (rows, columns). Entry n and entry 7 - n are opposite.
RING = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
RING_CELLS = len(RING)


class Shape(NamedTuple):
    """X and O are the two colours, either way round. x is no X, o is no O, ? is any, and # is outside."""

    rows: str  # from the top; the move is *
    movers: str = "XO"  # for whom it is good


SHAPES = (
    Shape("XOX .*. ???"),  # the hanes
    Shape("XO. .*. ?.?"),
    Shape("XO? X*. ?.?"),
    Shape("XOO .*. ?.?", "X"),
    Shape("XO? O*X ???"),  # the cuts: of a diagonal that is not protected, and through a jump
    Shape("XO? O*? ?X?"),
    Shape("XO? O*. ?.?"),
    Shape("XO? O*O ?O?"),
    Shape("?X? O*O ooo"),
    Shape("X.? O*? ###"),  # at the edge
    Shape("?X? x*O ###"),
    Shape("?XO ?*? ###", "X"),
    Shape("?XO ?*x ###", "O"),
    Shape("?XO O*X ###", "O"),
)


def shape_table() -> Array:
    """By code, a bit for each colour whose move there makes one of the shapes, turned or mirrored."""
    table = np.zeros((4,) * RING_CELLS, np.uint8)
    for shape, (x, o) in product(SHAPES, ((BLACK, WHITE), (WHITE, BLACK))):
        allowed = {"X": [x + 1], "O": [o + 1], "x": [EMPTY, o + 1], "o": [EMPTY, x + 1]}
        allowed |= {".": [EMPTY], "#": [OUTSIDE], "?": [EMPTY, x + 1, o + 1]}
        movers = sum(1 << {"X": x, "O": o}[symbol] for symbol in shape.movers)
        picture = np.array([list(row) for row in shape.rows.split()])
        for side, turns in product((picture, picture.T), range(4)):
            turned = np.rot90(side, turns)
            table[np.ix_(*(allowed[turned[1 + up, 1 + right]] for up, right in RING[::-1]))] |= movers
    return table.ravel()


SHAPE_TABLE = shape_table()


def shape_fields(grid: Grid) -> dict[str, Array]:
    """The `codes` of a board with the stones that are `coded`, and each cell's `ring` and `square`."""
    ring = np.full((grid.capacity + 1, RING_CELLS), grid.capacity, np.uint16)  # a spare cell, for outside
    codes = np.zeros(grid.capacity + 1, np.uint16)
    for cell, (place, (up, right)) in product(grid.cells, enumerate(RING)):
        row, column = cell // grid.columns + up, cell % grid.columns + right
        if 0 <= row < grid.rows and 0 <= column < grid.columns:
            ring[cell, place] = row * grid.columns + column
        else:
            codes[cell] |= OUTSIDE << 2 * place
    squares = grid.table(grid.pack({cell, *ring[cell]} - {grid.capacity}) for cell in grid.cells)
    return {"ring": ring, "codes": codes, "square": squares, "coded": np.zeros(2, grid.bitboard)}


@inline
def update_codes(setup: Record, state: Record, guide: Record) -> None:
    """Brings the codes from whatever board they were of to that of `state`."""
    for side in range(2):
        colour, stones = signed(state.colour) ^ side, load(state.other if side else state.own)
        changed = stones ^ load(guide.coded[unsigned(colour)])
        store(guide.coded[unsigned(colour)], stones)
        while changed:
            cell = lowest(changed)
            changed ^= bit(setup, cell)
            for place in range(RING_CELLS):
                guide.codes[guide.ring[unsigned(cell), place]] ^= colour + 1 << 2 * (RING_CELLS - 1 - place)


@inline
def good_shapes(setup: Record, state: Record, guide: Record, cells: Bits) -> Bits:
    """Those of the `cells` where the mover makes one of the shapes."""
    update_codes(setup, state, guide)
    cells &= empty_cells(setup, state)
    found = only_if(cells, False)
    while cells:
        cell = lowest(cells)
        cells ^= bit(setup, cell)
        found |= only_if(bit(setup, cell), SHAPE_TABLE[guide.codes[unsigned(cell)]] >> state.colour & 1 != 0)
    return found
