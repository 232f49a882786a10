"""The m,n,k game: the first to have k or more stones in a line wins."""

from typing import Self

from pydantic import Field, model_validator

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from .. import (
    DRAW,
    PAPER,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Side,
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
    start_empty,
)


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    own = load(state.own) | bit(setup, cell)
    end_turn(state, own, load(state.other))
    if has_line(setup, own, setup.line):
        end_game(state, rewards, WIN)
    elif state.turns == setup.size:
        end_game(state, rewards, DRAW)


@inline
def may_be_over(setup: Record, state: Record, own: Bits, other: Bits) -> bool:
    return has_line(setup, own, setup.line) or has_line(setup, other, setup.line)


playout = playout_by_filling(apply, may_be_over)


class TicTacToeOptions(Options):
    rows: Side = Field(ge=1)
    columns: Side = Field(ge=1)
    k: Side = Field(ge=2)

    @model_validator(mode="after")
    def _line_fits(self) -> Self:
        if self.k > max(self.rows, self.columns):
            raise ValueError(
                f"No line of k={self.k} fits {self.rows} rows and {self.columns} columns. "
                "Lower k, or raise rows or columns"
            )
        return self


class TicTacToe(BoardGame):
    options: TicTacToeOptions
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
    look = PAPER

    def __init__(self, options: TicTacToeOptions) -> None:
        grid = Grid(options.rows, options.columns)
        super().__init__(options, grid, grid.size)
        self.setup = grid.setup(line=options.k)
        self.move_limit = grid.size
