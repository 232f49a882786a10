"""Connect Four: discs drop down a column, and four in a line wins. An action is a column."""

import numpy as np
from pydantic import Field

from framework import Action, Options, State
from framework.compiled import Functions, Pointer, Record, inline, unsigned

from .. import (
    COLUMN,
    DRAW,
    FRAME,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Permutation,
    Side,
    ahead,
    empty_cells,
    end_game,
    end_turn,
    has_line,
    key_of_pieces,
    line_heuristic,
    list_cells,
    load,
    lowest,
    player,
    playout_by_moves,
    random_bit,
    start_empty,
    write_planes,
)

LINE = 4


@inline
def landing_cells(setup: Record, state: Record) -> Bits:
    empty = empty_cells(setup, state)
    return empty & ~ahead(setup, empty, COLUMN)


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    open_tops = empty_cells(setup, state) & ~load(setup.has_ahead[COLUMN])
    return list_cells(open_tops, 1, setup.columns - setup.size, actions, 0)


@inline
def drop(setup: Record, state: Record, disc: Bits, rewards: Pointer) -> None:
    own = load(state.own) | disc
    end_turn(state, own, load(state.other))
    if has_line(setup, own, LINE):
        end_game(state, rewards, WIN)
    elif state.turns == setup.size:
        end_game(state, rewards, DRAW)


@inline
def apply(setup: Record, state: Record, column: int, rewards: Pointer, rng: Record) -> None:
    drop(setup, state, landing_cells(setup, state) & load(setup.column_cells[unsigned(column)]), rewards)


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    write_planes(setup, state, observer, out, (landing_cells(setup, state),))


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    disc = random_bit(rng, landing_cells(setup, state))
    drop(setup, state, disc, rewards)
    return setup.column_of[unsigned(lowest(disc))]


playout = playout_by_moves(play_random)


class ConnectFourOptions(Options):
    rows: Side = Field(ge=LINE)
    columns: Side = Field(ge=LINE)


class ConnectFour(BoardGame):
    options: ConnectFourOptions
    functions = Functions(
        start_empty,
        player,
        legal,
        apply,
        key=key_of_pieces,
        observe=observe,
        heuristic=line_heuristic,
        playout=playout,
    )
    own_planes = 1
    look = FRAME
    pieces_fall = True

    def __init__(self, options: ConnectFourOptions) -> None:
        columns = range(options.columns)
        grid = Grid(options.rows, options.columns, letters=[str(column + 1) for column in columns])
        super().__init__(options, grid, grid.columns)
        self.setup = grid.setup(
            line=LINE,
            column_cells=grid.table(grid.pack(grid.cells[column :: grid.columns]) for column in columns),
            column_of=np.resize(np.array(columns, np.uint8), grid.capacity),
        )
        self.move_limit = grid.size

    def move_cells(self) -> tuple[Permutation, Permutation]:
        """Where a disc lands depends on the position, so a move has all the cells of its column."""
        return np.zeros(self.actions, np.intp), np.arange(self.grid.size).reshape(-1, self.actions).T

    def action_name(self, state: State, action: Action) -> str:
        return self.grid.letters[action]
