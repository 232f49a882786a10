"""Hex: the first colour links the first row to the last, and the second the first column to the last."""

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from .. import (
    ANTIDIAGONAL,
    COLUMN,
    ROW,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Look,
    Piece,
    Side,
    ahead,
    behind,
    bit,
    colour_of,
    constant_plane,
    end_game,
    end_turn,
    flood_fill,
    key_of_pieces,
    legal_empty_cells,
    load,
    may_swap,
    player,
    playout_by_filling,
    start_empty,
    store,
    swap_colours,
    write_planes,
)

RED, BLUE = Piece("Red", "#d8433c", "#8f211c", radius=15.5), Piece("Blue", "#2f6fd0", "#19427f", radius=15.5)


@inline
def touching(setup: Record, cells: Bits) -> Bits:
    """The cells and their six neighbours, in four shifts: a pair in a row touches two cells of the next."""
    with_left, with_right = cells | behind(setup, cells, ROW), cells | ahead(setup, cells, ROW)
    return with_left | with_right | (with_left << setup.columns) | (with_right >> setup.columns)


@inline
def anchored(setup: Record, stones: Bits, colour: int, known: Bits) -> Bits:
    """The stones linked to their colour's first edge, which those in `known` were before."""
    return flood_fill(touching, setup, known | load(setup.first_edge[colour]), stones)


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    if cell == setup.size:
        swap_colours(state)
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
    write_planes(
        setup,
        state,
        observer,
        out,
        (constant_plane(setup, colour == 0), edges, constant_plane(setup, may_swap(setup, state))),
    )


@inline
def may_be_over(setup: Record, state: Record, own: Bits, other: Bits) -> bool:
    linked = load(state.anchored)
    for stones, colour in ((own, state.colour ^ 0), (other, state.colour ^ 1)):
        linked |= anchored(setup, stones, colour, linked)
        if linked & stones & load(setup.last_edge[colour]):
            return True
    store(state.anchored, linked)
    return False


playout = playout_by_filling(apply, may_be_over)


class HexOptions(Options):
    size: Side = Field(ge=2)
    swap: bool


class Hex(BoardGame):
    options: HexOptions
    functions = Functions(
        start_empty, player, legal_empty_cells, apply, key=key_of_pieces, observe=observe, playout=playout
    )
    last_action = "swap"
    first_row_on_top = True
    own_planes = 3
    look = Look(
        board="#f4efe3",
        lines="#8d877a",
        ink="#fff",
        edges=(RED.fill, BLUE.fill),
        pieces={"X": RED, "O": BLUE},
    )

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

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        """`anchored` only saves work, and may start empty."""
        return fields
