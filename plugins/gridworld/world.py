"""The gridworld's rules."""

import numpy as np

from framework import NOBODY
from framework.compiled import Pointer, Record, inline, layout

# A key holds the cell in its low 16 bits, and above them a bit for each goal that is left.
MAX_SIDE, CELL_BITS, MAX_GOALS = 256, 16, 47

MOVES = ("down", "left", "right", "up")
ROW_STEP, COLUMN_STEP = (1, 0, 0, -1), (0, -1, 1, 0)
FLOOR, WALL, HAZARD, GOAL = range(4)  # on the board, goal number n is GOAL + n
ROBOT_PLANE, PLANES = FLOOR, 4  # each other kind of cell has the plane of its number

STATE = layout(
    goals=np.int64,  # a bit for each that is left
    cell=np.int32,
    last_cell=np.int32,  # these two serve drawings only
    last_move=np.int32,
)
SETUP = layout(
    rows=np.int64,
    columns=np.int64,
    start=np.int64,
    goals=np.int64,
    visible_goals=np.int64,
    goal_reward=np.float64,
    hazard_reward=np.float64,
    step_reward=np.float64,
    board=(np.int8, MAX_SIDE**2),
)


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    state.cell = state.last_cell = setup.start
    state.goals = setup.goals


@inline
def player(setup: Record, state: Record) -> int:
    return NOBODY if state.goals == 0 or setup.board[state.cell] == HAZARD else 0


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    for action in range(len(MOVES)):
        actions[action] = action
    return len(MOVES)


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    state.last_cell, state.last_move = state.cell, action
    row = state.cell // setup.columns + ROW_STEP[action]
    column = state.cell % setup.columns + COLUMN_STEP[action]
    target = row * setup.columns + column
    if 0 <= row < setup.rows and 0 <= column < setup.columns and setup.board[target] != WALL:
        state.cell = target
    found = content(setup, state.goals, state.cell)
    rewards[0] += setup.step_reward
    if found == HAZARD:
        rewards[0] += setup.hazard_reward
    elif found == GOAL:
        rewards[0] += setup.goal_reward
        state.goals ^= 1 << (setup.board[state.cell] - GOAL)


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return (state.goals & setup.visible_goals) << CELL_BITS | state.cell


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """Planes of the robot, the walls, the hazards and the goals that are left."""
    area = setup.rows * setup.columns
    for cell in range(area):
        found = content(setup, state.goals & setup.visible_goals, cell)
        for plane in range(PLANES):
            out[plane * area + cell] = cell == state.cell if plane == ROBOT_PLANE else found == plane


@inline
def content(setup: Record, goals: int, cell: int) -> int:
    kind = setup.board[cell]
    if kind < GOAL:
        return kind
    return GOAL if goals >> (kind - GOAL) & 1 else FLOOR
