"""The lookahead planner. It searches a map that holds only what the agent knows."""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from framework import Decision, Environment, Move, Options, Planner, State
from framework.compiled import Array, Batch, Record, compiled, inline, layout, unsigned, view

from .environment import MAZE, Maze
from .frontier import frontier_move, frontier_scratch
from .grid import COLUMN_STEP, FREE, ROW_STEP, STATE, TERRAIN, UNSEEN, far_line, is_unseen
from .shaping import appraise
from .world import reward

MAX_DEPTH = 12  # each further move takes about 2.5 times as long

# A cell on the path that is being searched.
NODE = layout(
    row=np.int64,
    column=np.int64,
    action=np.int64,  # the latest that was tried from here
    revealed=np.int64,  # cells, by the path up to here
    reward=np.float64,  # of the move to here
    best=np.float64,  # the best return from here so far
)


class LookaheadOptions(Options):
    depth: int = Field(ge=1, le=MAX_DEPTH)
    discount: float = Field(gt=0, le=1)


class Lookahead(Planner):
    """Plays the first move of the path with the best shaped return, taking unseen cells to be free.

    Where no path reveals anything, or the agent has revealed nothing for `depth` moves, `frontier` decides.
    """

    options: LookaheadOptions
    needs = (MAZE,)
    deterministic = True

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        states = env.rules.new_states(1)
        env.rules.store(state.position, states[0])
        actions, values = self._choose(env, states, np.ones(1, np.bool_))
        action = int(actions[0])
        moves = {
            own: Move(own, value=value) for own, value in enumerate(values[0].tolist()) if value > -math.inf
        }
        decision = Decision(action, {action: 1.0}, moves[action].value if moves else None)
        return decision.about(env, state, player, lambda: list(moves.values()))

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        return self._choose(batch.env, batch.states, batch.running)[0]

    def _choose(self, maze: Environment, states: Array, running: Array) -> tuple[Array, Array]:
        """An action for each state, and the values [states, actions], which are -inf where none was found."""
        assert isinstance(maze, Maze)
        depth, width = self.options.depth, 2 * maze.options.sight + 1
        actions, values = np.zeros(len(states), np.int64), np.full((len(states), maze.actions), -math.inf)
        rewards = np.array([reward(gain) for gain in range(width + 1)])
        known = np.empty((maze.side**2, 1), np.uint8)
        scratch = known, np.zeros(depth, NODE), np.empty(depth * width, np.int64), *frontier_scratch(maze)
        _choose_each(maze.setup, states, running, self.options.discount, rewards, *scratch, actions, values)
        return actions, values


@compiled
def _choose_each(
    setup: Record,
    states: Array,
    running: Array,
    discount: float,
    rewards: Array,
    known: Array,
    path: Array,
    revealed: Array,
    queue: Array,
    first_moves: Array,
    actions: Array,
    values: Array,
) -> None:
    depth = len(path)
    for slot in range(len(states)):
        if running[slot]:
            state = view(states[slot], STATE)
            _copy_known(setup, state, depth + setup.sight + 1, known)
            path[0].row, path[0].column = state.row, state.column
            has_stalled = state.moves - state.last_gain >= depth
            if not has_stalled and _search(setup, discount, rewards, known, path, revealed, values[slot]):
                actions[slot] = values[slot].argmax()
            else:
                values[slot] = -math.inf
                actions[slot] = frontier_move(setup, state, queue, first_moves)


@inline
def _copy_known(setup: Record, state: Record, reach: int, known: Array) -> None:
    """The terrain within reach, with every unseen cell free."""
    side = setup.side
    for row in range(max(state.row - reach, 0), min(state.row + reach + 1, side)):
        for column in range(max(state.column - reach, 0), min(state.column + reach + 1, side)):
            cell = unsigned(row * side + column)
            known[cell, TERRAIN] = min(state.cells[cell, TERRAIN], UNSEEN + FREE)


@inline
def _search(
    setup: Record, discount: float, rewards: Array, known: Array, path: Array, revealed: Array, values: Array
) -> bool:
    """Values each move from `path[0]`, depth first. Returns whether any path reveals something.

    `rewards` are the task's, by gain. `revealed` lists the cells that the path has changed in `known`.
    """
    depth, level, has_gain = len(path), 0, False
    path[0].action = -1
    while True:
        node = path[level]
        if node.action < 3:
            node.action += 1
            row, column = node.row + ROW_STEP[node.action], node.column + COLUMN_STEP[node.action]
            turns_back = level > 0 and node.action == path[level - 1].action ^ 1
            if turns_back or not _is_open(setup, known, row, column):
                continue
            gain, shaping = appraise(setup, known, row, column, node.action)
            has_gain |= gain > 0
            value = rewards[gain] + shaping
            if level + 1 < depth:
                level += 1
                child = path[level]
                child.row, child.column, child.action = row, column, -1
                child.reward, child.best = value, -math.inf
                child.revealed = _reveal(setup, known, row, column, node.action, revealed, node.revealed)
                continue
        elif level == 0:
            return has_gain
        else:
            if node.best == -math.inf:  # a dead end, in which the other moves are lost
                node.best = 0.0
                for _ in range(depth - level):
                    node.best = rewards[0] + discount * node.best
            value = node.reward + discount * node.best
            level -= 1
            for index in range(path[level].revealed, node.revealed):
                known[unsigned(revealed[index]), TERRAIN] = UNSEEN
        path[level].best = max(path[level].best, value)
        if level == 0:
            values[path[0].action] = value


@inline
def _is_open(setup: Record, known: Array, row: int, column: int) -> bool:
    """Whether a cell in sight can be entered. The rim is a wall, whether or not it has been seen."""
    side, rim = setup.side, setup.sight
    is_inside = rim <= row < side - rim and rim <= column < side - rim
    return is_inside and known[unsigned(row * side + column), TERRAIN] == FREE


@inline
def _reveal(
    setup: Record, known: Array, row: int, column: int, action: int, revealed: Array, count: int
) -> int:
    """Frees the cells that a move reveals, and lists them from `revealed[count]`. Returns the new count."""
    cell, along, _ = far_line(setup, row, column, action)
    for _ in range(2 * setup.sight + 1):
        revealed[unsigned(count)] = cell
        count += is_unseen(known, cell)
        known[unsigned(cell), TERRAIN] &= ~UNSEEN
        cell += along
    return count
