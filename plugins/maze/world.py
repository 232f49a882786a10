"""The maze's rules."""

import math

import numpy as np

from framework import NOBODY
from framework.compiled import Pointer, Record, below, inline, layout, mix, signed, uniform, unsigned

MAX_SIZE, MAX_SIGHT, MAX_MOVES = 256, 15, 65_000
MAX_SIDE = MAX_SIZE + 2 * MAX_SIGHT
TARGET_COVERAGE = 0.99
WALL_BITS, MAX_STARTS = 2**48 - 1, 2**15  # the low bits of a seed fix the walls; all of them, the start
STUCK_MOVES, STUCK_CELLS = 32, 9  # stuck is at most this many distinct cells in that many moves

LEFT, RIGHT, UP, DOWN = range(4)
ROW_STEP, COLUMN_STEP = (0, 0, -1, 1), (-1, 1, 0, 0)

# Each cell keeps four numbers. LAST_VISIT counts from 1, so that 0 is never. UNSEEN_SO_FAR counts the
# unseen cells of the row up to this one, so that any stretch of a row is counted in two reads.
TERRAIN, LAST_VISIT, VISITS, UNSEEN_SO_FAR = range(4)
FREE, WALL, UNSEEN = 0, 1, 2  # UNSEEN is added to the terrain until the cell is revealed

COUNTERS = layout(
    row=np.int32,
    column=np.int32,
    moves=np.int32,
    known=np.int32,
    last_gain=np.int32,  # the last move that revealed something
    sealed=np.int32,
    edge=np.int32,  # the perimeter of the unseen area
    distinct=np.int32,  # cells among the recent ones
)
STATE = layout(
    **dict.fromkeys(COUNTERS.names or (), np.int32),
    recent=(np.int32, STUCK_MOVES),  # a ring of the latest cells
    cells=(np.uint16, (MAX_SIDE**2, 4)),
)
SETUP = layout(
    side=np.int64,
    sight=np.int64,
    window=np.int64,
    wall_density=np.float64,
)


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
    state.edge = 4 * side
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
    state.row += ROW_STEP[action]
    state.column += COLUMN_STEP[action]
    state.moves += 1
    gain = _arrive(setup, state)
    rewards[0] += 1.3 + math.log10(gain) if gain else -0.7


@inline
def can_move(setup: Record, state: Record, action: int) -> bool:
    cell = (state.row + ROW_STEP[action]) * setup.side + state.column + COLUMN_STEP[action]
    return state.cells[cell, TERRAIN] == FREE


@inline
def count_unseen(setup: Record, state: Record, top: int, left: int, width: int) -> int:
    """Unseen cells in a square. What lies off the grid counts as seen."""
    side = setup.side
    first, last = max(left, 0), min(left + width, side) - 1
    count = 0
    if first <= last:
        for row in range(max(top, 0), min(top + width, side)):
            count += signed(state.cells[unsigned(row * side + last), UNSEEN_SO_FAR])
            if first > 0:
                count -= signed(state.cells[unsigned(row * side + first - 1), UNSEEN_SO_FAR])
    return count


@inline
def _arrive(setup: Record, state: Record) -> int:
    """Marks the agent's cell as visited and reveals what is in sight. Returns how many cells were new."""
    side, sight, cells = setup.side, setup.sight, state.cells
    here = state.row * side + state.column
    _remember(state, here)
    cells[here, VISITS] += 1
    if cells[here, VISITS] > 1:
        return 0
    gain = 0
    for row in range(state.row - sight, state.row + sight + 1):
        revealed = 0
        for column in range(state.column - sight, state.column + sight + 1):
            if cells[unsigned(row * side + column), TERRAIN] >= UNSEEN:
                revealed += 1
                _reveal(setup, state, row, column)
            cells[unsigned(row * side + column), UNSEEN_SO_FAR] -= revealed
        if revealed:
            for column in range(state.column + sight + 1, side):
                cells[unsigned(row * side + column), UNSEEN_SO_FAR] -= revealed
        gain += revealed
    state.known += gain
    if gain:
        state.last_gain = state.moves
    return gain


@inline
def _reveal(setup: Record, state: Record, row: int, column: int) -> None:
    state.cells[row * setup.side + column, TERRAIN] -= UNSEEN
    for action in range(4):  # each side of the cell joins the edge, or leaves it
        state.edge += (
            1 if _is_unseen(setup, state, row + ROW_STEP[action], column + COLUMN_STEP[action]) else -1
        )


@inline
def _is_unseen(setup: Record, state: Record, row: int, column: int) -> bool:
    on_grid = 0 <= row < setup.side and 0 <= column < setup.side
    return on_grid and state.cells[unsigned(row * setup.side + column), TERRAIN] >= UNSEEN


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
