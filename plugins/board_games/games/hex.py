"""Hex: the first colour links the first row to the last, and the second the first column to the last."""

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, load, store
from ..game import BoardGame, Side
from ..grid import ANTIDIAGONAL, COLUMN, ROW, Grid, ahead, behind, bit, flood
from ..mirrors import Order
from ..placing import fill_at_random, legal, may_swap, swap
from ..planes import colour_of, flag, show
from ..turns import WIN, end_game, end_turn, key, player, start_empty


@inline
def touching(setup: Record, cells: Bits) -> Bits:
    """The cells and their six neighbours, in four shifts: a pair in a row touches two cells of the next."""
    with_left, with_right = cells | behind(setup, cells, ROW), cells | ahead(setup, cells, ROW)
    return with_left | with_right | (with_left << setup.columns) | (with_right >> setup.columns)


@inline
def anchored(setup: Record, stones: Bits, colour: int, known: Bits) -> Bits:
    """The stones linked to their colour's first edge, which those in `known` were before."""
    return flood(touching, setup, known | load(setup.first_edge[colour]), stones)


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    if cell == setup.size:
        swap(state)
        return
    own, colour = load(state.own) | bit(setup, cell), state.colour
    linked = anchored(setup, own, colour, load(state.anchored))
    store(state.anchored, load(state.anchored) | linked)
    end_turn(state, own, load(state.other))
    if linked & load(setup.last_edge[colour]):
        end_game(state, rewards, WIN)


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    colour = colour_of(state, observer)
    edges = load(setup.first_edge[colour]) | load(setup.last_edge[colour])
    show(setup, state, observer, out, (flag(setup, colour == 0), edges, flag(setup, may_swap(setup, state))))


@inline
def may_be_over(setup: Record, state: Record, own: Bits, other: Bits) -> bool:
    linked = load(state.anchored)
    for stones, colour in ((own, state.colour ^ 0), (other, state.colour ^ 1)):
        linked |= anchored(setup, stones, colour, linked)
        if linked & stones & load(setup.last_edge[colour]):
            return True
    store(state.anchored, linked)
    return False


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return fill_at_random(may_be_over, apply, setup, state, rewards, rng, actions, movers)


class HexOptions(Options):
    size: Side = Field(ge=2)
    swap: bool


class Hex(BoardGame):
    options: HexOptions
    functions = Functions(start_empty, player, legal, apply, key=key, observe=observe, playout=playout)
    last_action = "swap"
    first_row_on_top = True
    slant = 1
    own_planes = 3

    def __init__(self, options: HexOptions) -> None:
        side = options.size
        grid = Grid(side, side, (ROW, COLUMN, ANTIDIAGONAL))
        super().__init__(options, grid, grid.size + options.swap, anchored=grid.bitboard)
        self.setup = grid.setup(
            swap=options.swap,
            first_edge=np.array([grid.pack(grid.cells[:side]), grid.pack(grid.cells[::side])]),
            last_edge=np.array([grid.pack(grid.cells[-side:]), grid.pack(grid.cells[side - 1 :: side])]),
        )
        self.move_limit = self.actions

    def symmetries(self) -> list[tuple[Order, Order]]:
        """Rows stay rows, which the observation does not show on a board of two: it is all edge."""
        return [(cells, moves) for cells, moves in super().symmetries() if abs(cells[1] - cells[0]) == 1]
