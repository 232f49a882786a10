"""The frontier planner. It reads known cells only."""

import numpy as np
from numpy.typing import NDArray

from framework import Decision, Environment, Planner, State
from framework.compiled import Array, Batch, Record, compiled, inline, view

from .environment import MAZE, Maze
from .grid import COLUMN_STEP, DOWN, FREE, LEFT, RIGHT, ROW_STEP, STATE, TERRAIN, UP, count_unseen

# Turning in a circle hugs what is known; left, right, up, down covers about 0.01 less.
SEARCH_ORDER = (LEFT, UP, RIGHT, DOWN)
UNREACHED = -1


class Frontier(Planner):
    """Heads for the nearest cell that reveals something; among equally near ones, for the largest gain."""

    needs = (MAZE,)
    deterministic = True

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        states = env.rules.new_states(1)
        env.rules.store(state.position, states[0])
        action = int(_choose(env, states, np.ones(1, np.bool_))[0])
        return Decision(action, {action: 1.0})

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        return _choose(batch.env, batch.states, batch.running)


def _choose(maze: Environment, states: Array, running: Array) -> NDArray[np.int64]:
    assert isinstance(maze, Maze)
    actions = np.zeros(len(states), np.int64)
    _choose_each(maze.setup, states, running, *frontier_scratch(maze), actions)
    return actions


def frontier_scratch(maze: Maze) -> tuple[Array, Array]:
    """The `queue` and `first_moves` of `frontier_move`."""
    return np.empty(maze.side**2, np.int32), np.empty(maze.side**2, np.int8)


@compiled
def _choose_each(
    setup: Record, states: Array, running: Array, queue: Array, first_moves: Array, actions: Array
) -> None:
    for slot in range(len(states)):
        if running[slot]:
            actions[slot] = frontier_move(setup, view(states[slot], STATE), queue, first_moves)


@inline
def frontier_move(setup: Record, state: Record, queue: Array, first_moves: Array) -> int:
    """Searches breadth first, one distance at a time. `first_moves` is how the path to each cell begins."""
    side, sight, width = setup.side, setup.sight, 2 * setup.sight + 1
    start = state.row * side + state.column
    first_moves[:] = UNREACHED
    queue[0], first_moves[start] = start, LEFT
    ring_start, size = 0, 1
    while ring_start < size:
        ring_end, best, best_gain = size, start, 0
        for cell in queue[ring_start:ring_end]:
            for action in SEARCH_ORDER:
                neighbour = cell + ROW_STEP[action] * side + COLUMN_STEP[action]
                if first_moves[neighbour] == UNREACHED and state.cells[neighbour, TERRAIN] == FREE:
                    first_moves[neighbour] = action if cell == start else first_moves[cell]
                    queue[size] = neighbour
                    size += 1
                    gain = count_unseen(
                        setup, state, neighbour // side - sight, neighbour % side - sight, width, width
                    )
                    if gain > best_gain:
                        best, best_gain = neighbour, gain
        if best_gain:
            return first_moves[best]
        ring_start = ring_end
    return first_moves[queue[1]]  # nothing is left to reveal, so any legal move does
