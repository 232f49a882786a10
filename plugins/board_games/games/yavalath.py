"""Yavalath: four or more stones in a line win, but otherwise three in a line lose."""

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, load
from ..game import BoardGame
from ..grid import COLUMN, DIAGONAL, ROW, Grid, bit, has_line
from ..placing import fill_at_random, legal, may_swap, swap
from ..planes import flag, show
from ..turns import DRAW, LOSS, WIN, empty_cells, end_game, end_turn, key, player, start_empty

RADIUS = 4
LOSING_LINE, WINNING_LINE = 3, 4


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    if cell == setup.size:
        swap(state)
        return
    own = load(state.own) | bit(setup, cell)
    end_turn(state, own, load(state.other))
    if has_line(setup, own, LOSING_LINE):
        end_game(state, rewards, WIN if has_line(setup, own, WINNING_LINE) else LOSS)
    elif not empty_cells(setup, state):
        end_game(state, rewards, DRAW)


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    show(setup, state, observer, out, (flag(setup, may_swap(setup, state)),))


@inline
def may_be_over(setup: Record, state: Record, own: Bits, other: Bits) -> bool:
    return has_line(setup, own, LOSING_LINE) or has_line(setup, other, LOSING_LINE)


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return fill_at_random(may_be_over, apply, setup, state, rewards, rng, actions, movers)


class YavalathOptions(Options):
    swap: bool


class Yavalath(BoardGame):
    options: YavalathOptions
    functions = Functions(start_empty, player, legal, apply, key=key, observe=observe, playout=playout)
    last_action = "swap"
    slant = -1
    own_planes = 1

    def __init__(self, options: YavalathOptions) -> None:
        side = 2 * RADIUS + 1
        grid = Grid(side, side, (ROW, COLUMN, DIAGONAL), lambda row, column: abs(row - column) <= RADIUS)
        super().__init__(options, grid, grid.size + options.swap)
        self.setup = grid.setup(swap=options.swap)
        self.move_limit = len(grid.cells) + options.swap
