"""Breakthrough: pawns step ahead and capture diagonally. Reaching the far row or taking every pawn wins.

An action is `3 * target + lane`, the lanes being the antidiagonal, the column and the diagonal.
"""

import numpy as np
from pydantic import Field

from framework import Action, Options, State
from framework.compiled import Functions, Pointer, Record, below, inline, signed

from .. import (
    ANTIDIAGONAL,
    CHEQUERED,
    COLUMN,
    DIAGONAL,
    PAWN,
    STEPS,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Side,
    bit,
    colour_of,
    constant_plane,
    count,
    end_game,
    end_turn,
    heuristic_value,
    key_of_pieces,
    list_moves,
    load,
    lowest,
    nth_bit,
    only_if,
    player,
    playout_by_moves,
    set_out_pieces,
    step,
    write_planes,
)

LANES = 3


@inline
def targets(setup: Record, state: Record) -> tuple[Bits, Bits, Bits]:
    own, is_upwards = load(state.own), state.colour == 0
    return (
        step(setup, own, ANTIDIAGONAL, is_upwards) & ~own,
        step(setup, own, COLUMN, is_upwards) & ~(own | load(state.other)),
        step(setup, own, DIAGONAL, is_upwards) & ~own,
    )


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    """There is always a move: nothing of its own side blocks the foremost pawn's diagonals."""
    return list_moves(targets(setup, state), actions)


@inline
def advance(setup: Record, state: Record, lanes: tuple[Bits, Bits, Bits], rewards: Pointer) -> None:
    """Moves a pawn to the one target that the three lanes hold."""
    own, is_upwards = load(state.own), state.colour == 0
    for lane, target in enumerate(lanes):
        own ^= target | step(setup, target, ANTIDIAGONAL + lane, not is_upwards)
    other = load(state.other) & ~own
    has_arrived = bool(own & load(setup.goal[state.colour]))
    end_turn(state, own, other)
    if has_arrived or not other:
        end_game(state, rewards, WIN)


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    target, lane = bit(setup, action // LANES), action % LANES
    advance(
        setup,
        state,
        (only_if(target, lane == 0), only_if(target, lane == 1), only_if(target, lane == 2)),
        rewards,
    )


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    write_planes(setup, state, observer, out, (constant_plane(setup, colour_of(state, observer) == 0),))


@inline
def strength(setup: Record, pawns: Bits, colour: int) -> float:
    """Pawns, worth more as they near their goal, and more while they guard the home row."""
    total = 0.3 * count(pawns) + 0.05 * count(pawns & load(setup.goal[1 - colour]))
    row = load(setup.goal[colour])
    for worth in (0.3, 0.1, 0.03):
        row = step(setup, row, COLUMN, colour == 1)
        total += worth * count(pawns & row)
    return total


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    colour = signed(state.colour)
    lead = strength(setup, load(state.own), colour) - strength(setup, load(state.other), 1 - colour)
    return heuristic_value(state, observer, lead)


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    first, second, third = targets(setup, state)
    rank = below(rng, count(first) + count(second) + count(third))
    first, second, third = (
        nth_bit(first, rank),
        nth_bit(second, rank - count(first)),
        nth_bit(third, rank - count(first) - count(second)),
    )
    advance(setup, state, (first, second, third), rewards)
    return LANES * lowest(first | second | third) + count(second) + 2 * count(third)


playout = playout_by_moves(play_random)


class BreakthroughOptions(Options):
    size: Side = Field(ge=4)


class Breakthrough(BoardGame):
    options: BreakthroughOptions
    functions = Functions(
        set_out_pieces,
        player,
        legal,
        apply,
        key=key_of_pieces,
        observe=observe,
        heuristic=heuristic,
        playout=playout,
    )
    own_planes = 1
    move_steps = STEPS[ANTIDIAGONAL:]
    look = CHEQUERED.shaped(PAWN)

    def __init__(self, options: BreakthroughOptions) -> None:
        side = options.size
        grid = Grid(side, side)
        super().__init__(options, grid, LANES * grid.size)
        self.setup = grid.setup(
            start=np.array([grid.pack(grid.cells[: 2 * side]), grid.pack(grid.cells[-2 * side :])]),
            goal=np.array([grid.pack(grid.cells[-side:]), grid.pack(grid.cells[:side])]),
        )
        self.move_limit = 4 * grid.size  # every pawn has fewer steps to go than the board has rows

    def action_name(self, state: State, action: Action) -> str:
        target, lane = divmod(action, LANES)
        distance = self.grid.columns - 1 + lane
        return self.grid.move_name(target + distance if state.mover else target - distance, target)

    def result(self, fields: Record) -> float | None:
        arrived = self.grid.unpack(fields["other"]) & self.grid.unpack(
            self.setup["goal"][1 - fields["colour"]]
        )
        return WIN if arrived or not self.grid.unpack(fields["own"]) else None
