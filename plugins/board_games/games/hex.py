"""Hex: the first colour links the first row to the last, and the second the first column to the last."""

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, load
from ..game import BoardGame, Side
from ..grid import ANTIDIAGONAL, COLUMN, ROW, Grid, ahead, behind, bit, flood
from ..placing import fill_at_random, legal, swap
from ..turns import WIN, end_game, end_turn, key, player, start_empty


@inline
def touching(setup: Record, cells: Bits) -> Bits:
    """The cells and their six neighbours, in four shifts: a pair in a row touches two cells of the next."""
    with_left, with_right = cells | behind(setup, cells, ROW), cells | ahead(setup, cells, ROW)
    return with_left | with_right | (with_left << setup.columns) | (with_right >> setup.columns)


@inline
def links(setup: Record, stones: Bits, colour: int) -> bool:
    reached = flood(touching, setup, load(setup.first_edge[colour]), stones)
    return bool(reached & load(setup.last_edge[colour]))


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    if cell == setup.size:
        swap(state)
        return
    own, colour = load(state.own) | bit(setup, cell), state.colour
    end_turn(state, own, load(state.other))
    if links(setup, own, colour):
        end_game(state, rewards, WIN)


@inline
def may_be_over(setup: Record, own: Bits, other: Bits, colour: int) -> bool:
    return links(setup, own, colour) or links(setup, other, 1 - colour)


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
    functions = Functions(start_empty, player, legal, apply, key=key, playout=playout)
    last_action = "swap"
    first_row_on_top = True
    slant = 1

    def __init__(self, options: HexOptions) -> None:
        side = options.size
        grid = Grid(side, side, (ROW, COLUMN, ANTIDIAGONAL))
        super().__init__(options, grid, grid.size + options.swap)
        self.setup = grid.setup(
            swap=options.swap,
            first_edge=np.array([grid.pack(grid.cells[:side]), grid.pack(grid.cells[::side])]),
            last_edge=np.array([grid.pack(grid.cells[-side:]), grid.pack(grid.cells[side - 1 :: side])]),
        )
        self.move_limit = self.actions
