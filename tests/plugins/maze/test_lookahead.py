from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework.compiled import Batch
from framework.plugins.maze import grid

from .test_world import cells_of, wander

DISCOUNT = 0.8


def as_imagined(maze, state):
    """The state with every unseen cell inside the rim free."""
    fields, rim = maze.view(state.position), maze.options.sight
    terrain = cells_of(maze, fields)[rim:-rim, rim:-rim, grid.TERRAIN]
    terrain[terrain >= grid.UNSEEN] = grid.UNSEEN + grid.FREE
    return replace(state, position=maze.position_of(fields))


def value_by_the_rules(maze, state, action, depth):
    """The best return that training would give for a path that begins so and never turns back."""
    after = maze.step(state, action)
    shaping = maze.view(after.position)["potential"] - maze.view(state.position)["potential"]
    value = after.returns[0] - state.returns[0] + shaping
    if depth == 1:
        return value
    onwards = [
        value_by_the_rules(maze, after, own, depth - 1)
        for own in maze.legal_actions(after)
        if own != action ^ 1
    ]
    return value + DISCOUNT * max(onwards, default=-0.7 * sum(DISCOUNT**move for move in range(depth - 1)))


@given(st.integers(0, 1000), st.integers(1, 5), st.integers(1, 3))
def test_each_move_has_the_value_that_the_rules_give_its_best_path(seed, depth, sight):
    maze = framework.make("env", "maze", size=18, sight=sight, approach_bonus=0, revisit_cost=0)
    state = wander(maze, seed, moves=seed % 30)
    if maze.is_over(state):
        return
    decision = framework.make("planner", "lookahead", depth=depth, discount=DISCOUNT).plan(maze, state)
    if decision.value is None:
        assert decision.action == framework.make("planner", "frontier").plan(maze, state).action
        return
    imagined = as_imagined(maze, state)
    values = {own: value_by_the_rules(maze, imagined, own, depth) for own in maze.legal_actions(state)}
    assert {move.action: move.value for move in decision.moves} == pytest.approx(values, abs=1e-3)
    assert decision.value == pytest.approx(max(values.values()), abs=1e-3)


def test_a_batch_gets_the_moves_of_single_plans():
    maze, planner = framework.make("env", "maze", size=14), framework.make("planner", "lookahead", depth=4)
    batch = Batch(maze, range(4))
    while batch.running.any():
        actions = planner.act(batch, 0)
        for slot in np.flatnonzero(batch.running):
            assert planner.plan(maze, batch.state(slot)).action == actions[slot]
        batch.step(actions)


def test_it_finishes_most_mazes_where_frontier_finishes_few(run):
    rival = "+planner@evaluator.rivals.bar=frontier"
    metrics = run("env=maze", "planner=lookahead", "planner.depth=5", "evaluator.episodes=40", rival).metrics
    assert metrics["finished_low"] > 0.55 > 0.2 > metrics["bar/finished_high"]
    assert metrics["length"] < 945
