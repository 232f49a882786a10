"""How a maze is stored, and how its cells are read."""

import math

import numpy as np

from framework.compiled import Array, Record, inline, layout, signed, unsigned

MAX_SIZE, MAX_SIGHT, MAX_MOVES = 256, 15, 65_000
MAX_SIDE = MAX_SIZE + 2 * MAX_SIGHT
SPOTS_SIDE = 7  # of the cells around the agent whose gains it observes
MAX_SUMS_SIDE = SPOTS_SIDE + 2 * MAX_SIGHT + 3
LOST_MOVES = 3  # in a row that reveal nothing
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
    potential=np.float32,  # the shaping so far. Only its changes count, so it may start anywhere.
    distinct=np.int32,  # cells among the recent ones
)
STATE = layout(
    **{name: COUNTERS[name] for name in COUNTERS.names or ()},
    recent=(np.int32, STUCK_MOVES),  # a ring of the latest cells
    cells=(np.uint16, (MAX_SIDE**2, 4)),
)
SETUP = layout(
    side=np.int64,
    sight=np.int64,
    window=np.int64,
    wall_density=np.float64,
    edge_cost=np.float64,
    island_cost=np.float64,
    outer_bonus=np.float64,
    approach_bonus=np.float64,
    revisit_cost=np.float64,
    sums=(np.int16, (MAX_SUMS_SIDE, MAX_SUMS_SIDE, 3)),  # scratch space of the observation `gains`
)


@inline
def is_unseen(cells: Array, cell: int) -> bool:
    return cells[unsigned(cell), TERRAIN] >= UNSEEN


@inline
def count_unseen(setup: Record, state: Record, top: int, left: int, height: int, width: int) -> int:
    """Unseen cells in a rectangle. What lies off the grid counts as seen."""
    side = setup.side
    first, last = max(left, 0), min(left + width, side) - 1
    count = 0
    if first <= last:
        for row in range(max(top, 0), min(top + height, side)):
            count += signed(state.cells[unsigned(row * side + last), UNSEEN_SO_FAR])
            if first > 0:
                count -= signed(state.cells[unsigned(row * side + first - 1), UNSEEN_SO_FAR])
    return count


@inline
def is_lost(state: Record) -> bool:
    return state.moves - state.last_gain >= LOST_MOVES


@inline
def pull(setup: Record, state: Record) -> tuple[float, float]:
    """Which way the unseen cells lie from an agent that is lost, as (down, right). Otherwise it is zero.

    It adds up the imbalance of the squares around the agent, each twice as wide as the last and counting half
    as much. The larger part of the result is 1 or -1. Walls play no part in it.
    """
    if not is_lost(state):
        return 0.0, 0.0
    row, column, near = state.row, state.column, setup.sight + 1
    down, right, reach = 0, 0, near
    while reach < setup.side:
        reach *= 2
        top, left, width, half = row - reach, column - reach, 2 * reach + 1, reach - near + 1
        down = 2 * down + count_unseen(setup, state, row + near, left, half, width)
        down -= count_unseen(setup, state, top, left, half, width)
        right = 2 * right + count_unseen(setup, state, top, column + near, width, half)
        right -= count_unseen(setup, state, top, left, width, half)
    larger = max(abs(down), abs(right), 1)
    return down / larger, right / larger


@inline
def from_centre(setup: Record, row: float, column: float) -> float:
    """A place's distance from the centre of the grid, in halves of its side."""
    return math.sqrt((2 * row + 1 - setup.side) ** 2 + (2 * column + 1 - setup.side) ** 2) / setup.side


@inline
def far_line(setup: Record, row: int, column: int, action: int) -> tuple[int, int, int]:
    """The only cells that can be new when `action` arrives on a cell: the far side of the square in sight.

    Returns the first of them, the stride to the next, and the stride of the move.
    """
    side = setup.side
    along, stride = (side, 1) if action <= RIGHT else (1, side)
    stride *= 2 * (action & 1) - 1
    return row * side + column + setup.sight * (stride - along), along, stride
