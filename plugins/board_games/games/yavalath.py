"""Yavalath: four or more stones in a line win, but otherwise three in a line lose."""

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from .. import (
    DRAW,
    LOSS,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Look,
    bit,
    constant_plane,
    empty_cells,
    end_game,
    end_turn,
    has_line,
    key_of_pieces,
    legal_empty_cells,
    load,
    may_swap,
    player,
    playout_by_filling,
    start_empty,
    swap_colours,
    write_planes,
)

SIDE = 5
LOSING_LINE, WINNING_LINE = 3, 4


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    if cell == setup.size:
        swap_colours(state)
        return
    own = load(state.own) | bit(setup, cell)
    end_turn(state, own, load(state.other))
    if has_line(setup, own, LOSING_LINE):
        end_game(state, rewards, WIN if has_line(setup, own, WINNING_LINE) else LOSS)
    elif not empty_cells(setup, state):
        end_game(state, rewards, DRAW)


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    write_planes(setup, state, observer, out, (constant_plane(setup, may_swap(setup, state)),))


@inline
def may_be_over(setup: Record, state: Record, own: Bits, other: Bits) -> bool:
    return has_line(setup, own, LOSING_LINE) or has_line(setup, other, LOSING_LINE)


playout = playout_by_filling(apply, may_be_over)


class YavalathOptions(Options):
    swap: bool


class Yavalath(BoardGame):
    options: YavalathOptions
    functions = Functions(
        start_empty, player, legal_empty_cells, apply, key=key_of_pieces, observe=observe, playout=playout
    )
    last_action = "swap"
    own_planes = 1
    look = Look().white_first()

    def __init__(self, options: YavalathOptions) -> None:
        grid = Grid.hexagon(SIDE)
        super().__init__(options, grid, grid.size + options.swap)
        self.setup = grid.setup(swap=options.swap)
        self.move_limit = len(grid.cells) + options.swap
