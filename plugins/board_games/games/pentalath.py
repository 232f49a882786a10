"""Pentalath: five or more stones in a line win, and groups without a liberty are captured."""

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, load
from ..game import BoardGame
from ..grid import COLUMN, DIAGONAL, ROW, Grid, has_line
from ..liberties import LIBERTY_PLANES, captives, legal, observe, place, random_placement
from ..turns import DRAW, TURN_LIMIT, WIN, end_game, key, play_to_the_end, player, start_empty
from ..windows import line_heuristic

LINE = 5
SIDE = 7  # of the trapezium's three short edges


@inline
def move(setup: Record, state: Record, cell: int, taken: Bits, rewards: Pointer) -> int:
    place(setup, state, cell, taken)
    if has_line(setup, load(state.other), LINE):
        end_game(state, rewards, WIN)
    elif state.turns == TURN_LIMIT:
        end_game(state, rewards, DRAW)
    return cell


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    move(setup, state, cell, captives(setup, state, cell), rewards)


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    return move(setup, state, *random_placement(setup, state, rng), rewards)


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return play_to_the_end(play_random, setup, state, rewards, rng, actions, movers)


class Pentalath(BoardGame):
    functions = Functions(
        start_empty, player, legal, apply, key=key, observe=observe, heuristic=line_heuristic, playout=playout
    )
    move_limit = TURN_LIMIT
    slant = -1
    own_planes = LIBERTY_PLANES

    def __init__(self, options: Options) -> None:
        grid = Grid(SIDE, 2 * SIDE - 1, (ROW, COLUMN, DIAGONAL), lambda row, column: column < SIDE + row)
        super().__init__(options, grid, grid.size + 1)
        self.setup = grid.setup(around=grid.surroundings(), line=LINE)
