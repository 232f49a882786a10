"""The maze's rules."""

import math

from framework import NOBODY
from framework.compiled import Pointer, Record, below, inline, mix, uniform, unsigned

from .grid import (
    COLUMN_STEP,
    FREE,
    LAST_VISIT,
    ROW_STEP,
    STUCK_MOVES,
    TERRAIN,
    UNSEEN,
    UNSEEN_SO_FAR,
    VISITS,
    is_unseen,
)
from .shaping import appraise, guidance

TARGET_COVERAGE = 0.99
WALL_BITS, MAX_STARTS = 2**48 - 1, 2**15  # the low bits of a seed fix the walls; all of them, the start


def seed_of_start(seed: int, start: int) -> int:
    """A seed that gives the walls of `seed`, and another start for each number."""
    return seed & WALL_BITS | start * (WALL_BITS + 1)


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    side, rim = setup.side, setup.sight
    seed, free = rng.state, 0
    rng.state = mix(seed & unsigned(WALL_BITS))
    for row in range(side):
        for column in range(side):
            is_inside = rim <= row < side - rim and rim <= column < side - rim
            is_wall = not is_inside or uniform(rng) < setup.wall_density
            state.cells[row * side + column, TERRAIN] = UNSEEN + is_wall
            state.cells[row * side + column, UNSEEN_SO_FAR] = column + 1
            free += not is_wall
    rng.state = mix(~seed)
    while True:
        state.row, state.column = rim + below(rng, side - 2 * rim), rim + below(rng, side - 2 * rim)
        start = state.cells[state.row * side + state.column]
        if start[TERRAIN] == UNSEEN + FREE or not free:  # a maze of nothing but walls gives up one
            start[TERRAIN] = UNSEEN + FREE
            break
    _arrive(setup, state)
    state.sealed = True
    for action in range(4):
        state.sealed &= not can_move(setup, state, action)


@inline
def player(setup: Record, state: Record) -> int:
    return NOBODY if state.sealed or state.known >= TARGET_COVERAGE * setup.side**2 else 0


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    count = 0
    for action in range(4):
        actions[count] = action
        count += can_move(setup, state, action)
    return count


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    state.potential += guidance(setup, state, action)
    state.row += ROW_STEP[action]
    state.column += COLUMN_STEP[action]
    state.moves += 1
    gain, shaping = appraise(setup, state.cells, state.row, state.column, action)
    state.potential += shaping
    rewards[0] += reward(gain)
    _arrive(setup, state)


@inline
def reward(gain: int) -> float:
    """The task's reward for a move that reveals `gain` cells."""
    return 1.3 + math.log10(gain) if gain else -0.7


@inline
def can_move(setup: Record, state: Record, action: int) -> bool:
    cell = (state.row + ROW_STEP[action]) * setup.side + state.column + COLUMN_STEP[action]
    return state.cells[cell, TERRAIN] == FREE


@inline
def _arrive(setup: Record, state: Record) -> None:
    """Marks the agent's cell as visited, and reveals what is in sight."""
    side, sight, cells = setup.side, setup.sight, state.cells
    here = state.row * side + state.column
    _remember(state, here)
    cells[here, VISITS] += 1
    if cells[here, VISITS] > 1:
        return
    gain = 0
    for row in range(state.row - sight, state.row + sight + 1):
        revealed = 0
        for column in range(state.column - sight, state.column + sight + 1):
            if is_unseen(cells, row * side + column):
                revealed += 1
                cells[unsigned(row * side + column), TERRAIN] -= UNSEEN
            cells[unsigned(row * side + column), UNSEEN_SO_FAR] -= revealed
        if revealed:
            for column in range(state.column + sight + 1, side):
                cells[unsigned(row * side + column), UNSEEN_SO_FAR] -= revealed
        gain += revealed
    state.known += gain
    if gain:
        state.last_gain = state.moves


@inline
def _remember(state: Record, here: int) -> None:
    """Dates the visit, and keeps the count of distinct cells as the oldest recent visit drops out."""
    now, slot = state.moves + 1, state.moves % STUCK_MOVES
    expired = max(now - STUCK_MOVES, 0)
    if expired and state.cells[state.recent[slot], LAST_VISIT] == expired:
        state.distinct -= 1
    if state.cells[here, LAST_VISIT] <= expired:
        state.distinct += 1
    state.cells[here, LAST_VISIT], state.recent[slot] = now, here
