"""Clobber: a stone moves onto an enemy beside it and removes it. A player without a move loses.

Two unlike neighbours give either player one move, so an action is such a pair: twice its first cell, plus 1
if it lies in a column.
"""

import numpy as np
from pydantic import Field

from framework import Action, Options, State
from framework.compiled import Functions, Pointer, Record, below, inline

from .. import (
    CHEQUERED,
    COLUMN,
    ROW,
    STEPS,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Side,
    behind,
    bit,
    count,
    end_game,
    end_turn,
    key_of_pieces,
    list_moves,
    load,
    lowest,
    nth_bit,
    observe_pieces,
    only_if,
    player,
    playout_by_moves,
    set_out_pieces,
)


@inline
def pairs(setup: Record, state: Record) -> tuple[Bits, Bits]:
    own, other = load(state.own), load(state.other)
    return (
        (own & behind(setup, other, ROW)) | (other & behind(setup, own, ROW)),
        (own & behind(setup, other, COLUMN)) | (other & behind(setup, own, COLUMN)),
    )


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    return list_moves(pairs(setup, state), actions)


@inline
def clobber(setup: Record, state: Record, in_row: Bits, in_column: Bits, rewards: Pointer) -> None:
    """Plays the one pair whose first cell the two bitboards hold."""
    pair = in_row | in_row << 1 | in_column | in_column << setup.columns
    end_turn(state, load(state.own) ^ pair, load(state.other) & ~pair)
    in_rows, in_columns = pairs(setup, state)
    if not in_rows | in_columns:
        end_game(state, rewards, WIN)


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    first, is_in_column = bit(setup, action // 2), action % 2 == 1
    clobber(setup, state, only_if(first, not is_in_column), only_if(first, is_in_column), rewards)


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    in_rows, in_columns = pairs(setup, state)
    rank = below(rng, count(in_rows) + count(in_columns))
    in_row, in_column = nth_bit(in_rows, rank), nth_bit(in_columns, rank - count(in_rows))
    clobber(setup, state, in_row, in_column, rewards)
    return 2 * lowest(in_row | in_column) + count(in_column)


playout = playout_by_moves(play_random)


class ClobberOptions(Options):
    rows: Side = Field(ge=1)
    columns: Side = Field(ge=2)


class Clobber(BoardGame):
    options: ClobberOptions
    functions = Functions(
        set_out_pieces, player, legal, apply, key=key_of_pieces, observe=observe_pieces, playout=playout
    )
    move_steps = (STEPS[ROW], STEPS[COLUMN])
    look = CHEQUERED

    def __init__(self, options: ClobberOptions) -> None:
        grid = Grid(options.rows, options.columns, (ROW, COLUMN))
        super().__init__(options, grid, 2 * grid.size)
        odd = grid.where(lambda row, column: (row + column) % 2 == 1)
        even = grid.where(lambda row, column: (row + column) % 2 == 0)
        self.setup = grid.setup(start=np.array([odd, even]))
        self.move_limit = grid.size

    def action_name(self, state: State, action: Action) -> str:
        first, is_in_column = divmod(action, 2)
        second = first + (self.grid.columns if is_in_column else 1)
        return self.grid.move_name(*((first, second) if self.is_own(state, first) else (second, first)))
