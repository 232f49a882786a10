"""Atari Go: the first capture wins."""

from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from ..bitboards import Bits, count, load, lowest
from ..game import BoardGame, Side
from ..grid import COLUMN, GO_LETTERS, ROW, Grid, bit, flood, neighbours
from ..liberties import LIBERTY_PLANES, captives, legal, observe, place, random_placement
from ..turns import WIN, empty_cells, end_game, guess, key, play_to_the_end, player, start_empty


@inline
def move(setup: Record, state: Record, cell: int, taken: Bits, rewards: Pointer) -> int:
    place(setup, state, cell, taken)
    if taken:
        end_game(state, rewards, WIN)
    return cell


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    move(setup, state, cell, captives(setup, state, cell), rewards)


@inline
def danger(setup: Record, stones: Bits, empty: Bits) -> float:
    """Grows with each group, and steeply as its liberties run out."""
    total = 0.0
    while stones:
        group = flood(neighbours, setup, bit(setup, lowest(stones)), stones)
        total += 1.0 / count(neighbours(setup, group) & empty) ** 2
        stones ^= group
    return total


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    empty = empty_cells(setup, state)
    return guess(
        state, observer, danger(setup, load(state.other), empty) - danger(setup, load(state.own), empty)
    )


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    return move(setup, state, *random_placement(setup, state, rng), rewards)


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return play_to_the_end(play_random, setup, state, rewards, rng, actions, movers)


class AtariGoOptions(Options):
    size: Side = Field(ge=2)


class AtariGo(BoardGame):
    options: AtariGoOptions
    functions = Functions(
        start_empty, player, legal, apply, key=key, observe=observe, heuristic=heuristic, playout=playout
    )
    own_planes = LIBERTY_PLANES

    def __init__(self, options: AtariGoOptions) -> None:
        grid = Grid(options.size, options.size, (ROW, COLUMN), letters=GO_LETTERS)
        super().__init__(options, grid, grid.size + 1)
        self.setup = grid.setup(
            around=grid.surroundings(),
        )
        self.move_limit = 2 * grid.size
