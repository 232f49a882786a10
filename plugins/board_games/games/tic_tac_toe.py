"""The m,n,k game: the first to have k or more stones in a line wins."""

from typing import Self

from pydantic import Field, model_validator

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, load
from ..game import BoardGame, Side
from ..grid import Grid, bit, has_line
from ..placing import fill_at_random, legal
from ..planes import observe
from ..turns import DRAW, WIN, end_game, end_turn, key, player, start_empty
from ..windows import line_heuristic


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


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return fill_at_random(may_be_over, apply, setup, state, rewards, rng, actions, movers)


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
        start_empty, player, legal, apply, key=key, observe=observe, heuristic=line_heuristic, playout=playout
    )

    def __init__(self, options: TicTacToeOptions) -> None:
        grid = Grid(options.rows, options.columns)
        super().__init__(options, grid, grid.size)
        self.setup = grid.setup(line=options.k, swap=False)
        self.move_limit = grid.size
