"""Clobber: a stone moves onto an enemy beside it and removes it. A player without a move loses.

Two unlike neighbours give either player one move, so an action is such a pair: twice its first cell, plus 1
if it lies in a column.
"""

import numpy as np
from pydantic import Field

from framework import Action, Options, State
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, list_moves, load, random_move
from ..game import BoardGame, Side
from ..grid import COLUMN, ROW, Grid, behind, bit
from ..turns import WIN, end_game, end_turn, key, play_to_the_end, player, set_out_pieces


@inline
def pairs(setup: Record, state: Record) -> tuple[Bits, Bits]:
    own, other = load(state.own), load(state.other)
    return (
        (own & behind(setup, other, ROW)) | (other & behind(setup, own, ROW)),
        (own & behind(setup, other, COLUMN)) | (other & behind(setup, own, COLUMN)),
    )


@inline
def cells_of(columns: int, action: int) -> tuple[int, int]:
    first = action >> 1
    return first, first + 1 + (action & 1) * (columns - 1)


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    return list_moves(pairs(setup, state), actions)


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    first, second = cells_of(setup.columns, action)
    pair = bit(setup, first) | bit(setup, second)
    end_turn(state, load(state.own) ^ pair, load(state.other) & ~pair)
    in_rows, in_columns = pairs(setup, state)
    if not in_rows | in_columns:
        end_game(state, rewards, WIN)


@inline
def random_action(setup: Record, state: Record, rng: Record) -> int:
    return random_move(rng, pairs(setup, state))


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return play_to_the_end(random_action, apply, setup, state, rewards, rng, actions, movers)


class ClobberOptions(Options):
    rows: Side = Field(ge=1)
    columns: Side = Field(ge=2)


class Clobber(BoardGame):
    options: ClobberOptions
    functions = Functions(set_out_pieces, player, legal, apply, key=key, playout=playout)

    def __init__(self, options: ClobberOptions) -> None:
        grid = Grid(options.rows, options.columns, (ROW, COLUMN))
        super().__init__(options, grid, 2 * grid.size)
        odd = grid.where(lambda row, column: (row + column) % 2 == 1)
        even = grid.where(lambda row, column: (row + column) % 2 == 0)
        self.setup = grid.setup(start=np.array([odd, even]))
        self.move_limit = grid.size

    def action_name(self, state: State, action: Action) -> str:
        first, second = cells_of(self.grid.columns, action)
        is_first_own = first in self.grid.unpack(self.view(state.position)["own"])
        return self.grid.move_name(first, second) if is_first_own else self.grid.move_name(second, first)
