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
    all_ahead,
    all_behind,
    broadcast,
    count,
    empty_cells,
    end_game,
    end_turn,
    has_line,
    key_of_pieces,
    line_heuristic,
    list_cells,
    load,
    lowest,
    on_any_axis,
    player,
    playout_by_moves,
    random_bit,
    start_empty,
    write_planes,
)

LINE = 4
WINS, BLOCKS, GIVES_A_WIN = 10_000.0, 5_000.0, -5_000.0  # priorities, beyond any count of threats


@inline
def landing_cells(setup: Record, state: Record) -> Bits:
    empty = empty_cells(setup, state)
    return empty & ~ahead(setup, empty, COLUMN)


@inline
def landing_cell(setup: Record, state: Record, column: int) -> Bits:
    return landing_cells(setup, state) & load(setup.column_cells[unsigned(column)])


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
    drop(setup, state, landing_cell(setup, state, column), rewards)


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    write_planes(setup, state, observer, out, (landing_cells(setup, state),))


@inline
def threats(setup: Record, discs: Bits) -> Bits:
    """The cells, empty or not, that make a line with three of the discs."""
    own = broadcast(discs)
    after_one, before_one = all_ahead(setup, own), all_behind(setup, own)
    after_two, before_two = all_ahead(setup, own & after_one), all_behind(setup, own & before_one)
    after_three, before_three = all_ahead(setup, own & after_two), all_behind(setup, own & before_two)
    return on_any_axis(after_three | (after_two & before_one) | (after_one & before_two) | before_three)


@inline
def move_priority(setup: Record, state: Record, column: int) -> float:
    """A win, a block, then by the threats that the disc leaves, and last by nearness to the centre."""
    disc = landing_cell(setup, state, column)
    own, theirs = threats(setup, load(state.own) | disc), threats(setup, load(state.other))
    if disc & own:
        return WINS
    if disc & theirs:
        return BLOCKS
    if ahead(setup, disc, COLUMN) & theirs:
        return GIVES_A_WIN
    return count(own & empty_cells(setup, state)) - abs(2 * column + 1 - setup.columns) / 64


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
        move_priority=move_priority,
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
