"""Gomoku: exactly five stones in a line win, and six or more do nothing."""

from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, load
from ..game import BoardGame, Side
from ..grid import Grid, all_ahead, bit, has_line, runs
from ..placing import fill_at_random, legal
from ..planes import observe
from ..turns import DRAW, WIN, end_game, end_turn, key, player, start_empty
from ..windows import line_heuristic

LINE = 5


@inline
def has_exact_line(setup: Record, stones: Bits) -> bool:
    too_long = runs(setup, stones, LINE + 1)
    return bool(runs(setup, stones, LINE) & ~(too_long | all_ahead(setup, too_long)))


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    own = load(state.own) | bit(setup, cell)
    end_turn(state, own, load(state.other))
    if has_line(setup, own, LINE) and has_exact_line(setup, own):
        end_game(state, rewards, WIN)
    elif state.turns == setup.size:
        end_game(state, rewards, DRAW)


@inline
def may_be_over(setup: Record, state: Record, own: Bits, other: Bits) -> bool:
    """Six in a line count too, since they may have been five on the way."""
    return has_line(setup, own, LINE) or has_line(setup, other, LINE)


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return fill_at_random(may_be_over, apply, setup, state, rewards, rng, actions, movers)


class GomokuOptions(Options):
    size: Side = Field(ge=LINE)


class Gomoku(BoardGame):
    options: GomokuOptions
    functions = Functions(
        start_empty, player, legal, apply, key=key, observe=observe, heuristic=line_heuristic, playout=playout
    )

    def __init__(self, options: GomokuOptions) -> None:
        grid = Grid(options.size, options.size)
        super().__init__(options, grid, grid.size)
        self.setup = grid.setup(line=LINE, swap=False)
        self.move_limit = grid.size
