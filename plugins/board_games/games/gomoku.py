"""Gomoku: exactly five stones in a line win, and six or more do nothing."""

from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from .. import (
    DRAW,
    GOBAN,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Side,
    all_ahead,
    bit,
    end_game,
    end_turn,
    has_line,
    key_of_pieces,
    legal_empty_cells,
    line_heuristic,
    load,
    observe_pieces,
    player,
    playout_by_filling,
    runs,
    start_empty,
)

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


playout = playout_by_filling(apply, may_be_over)


class GomokuOptions(Options):
    size: Side = Field(ge=LINE)


class Gomoku(BoardGame):
    options: GomokuOptions
    functions = Functions(
        start_empty,
        player,
        legal_empty_cells,
        apply,
        key=key_of_pieces,
        observe=observe_pieces,
        heuristic=line_heuristic,
        playout=playout,
    )
    look = GOBAN

    def __init__(self, options: GomokuOptions) -> None:
        grid = Grid(options.size, options.size)
        super().__init__(options, grid, grid.size)
        self.setup = grid.setup(line=LINE)
        self.move_limit = grid.size
