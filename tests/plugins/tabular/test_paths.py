from fractions import Fraction
from itertools import accumulate, permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from framework import CHANCE, UsageError, make
from framework.plugins.tabular import exploitability, value_iteration
from tests.plugins.tabular.helpers import (
    END,
    Graph,
    empty_map,
    exploit,
    fewest_moves,
    first_decision,
    learner,
    random_map,
    walked,
    winding_map,
)

SEEDS = st.integers(0, 10**6)
DISCOUNTS = st.sampled_from([1e-300, 0.01, 0.5, 0.9, 0.999, 1 - 1e-9, 1 - 2**-53, 1])
SCALES = st.sampled_from([1e-200, 1e-9, 1, 1e9])


def solve(env):
    return learner("value_iteration").train(env)


def world(rows, scale=1, step=-0.01, **options):
    """A hazard costs more than any walk."""
    rewards = {"goal_reward": scale, "hazard_reward": -1000 * scale, "step_reward": step * scale}
    return make("env", "gridworld", map=rows, **rewards | options)


@settings(max_examples=100)
@given(SEEDS, st.integers(2, 40), DISCOUNTS, SCALES, st.sampled_from([-0.01, 0, -1e-20]))
def test_the_path_to_one_goal_is_that_of_breadth_first_search(seed, side, discount, scale, step):
    assume(fewest := fewest_moves(rows := random_map(seed, side, goals=1)))
    env = world(rows, scale, step, discount=discount)
    assert walked(env, solve(env)) == (fewest, True)


@given(SEEDS, st.integers(3, 12), st.integers(2, 5), SCALES, st.sampled_from([-0.01, 0]))
def test_without_discount_the_tour_of_several_goals_is_the_shortest(seed, side, goals, scale, step):
    assume(fewest := fewest_moves(rows := random_map(seed, side, goals)))
    env = world(rows, scale, step, discount=1)
    assert walked(env, solve(env)) == (fewest, True)


@given(st.sets(st.sampled_from([-120, -90, -60, -30, 30, 60, 90, 120]), min_size=2, max_size=4))
def test_later_goals_decide_among_equally_near_ones_however_little_they_weigh(goals):
    discount = Fraction(1, 1024)
    env = world(
        ["".join("G" if x in goals else "." if x else "S" for x in range(-120, 121))], discount=1 / 1024
    )

    def arrivals(order):
        return list(accumulate(abs(b - a) for a, b in zip((0, *order), order, strict=False)))

    best = max(map(arrivals, permutations(goals)), key=lambda times: sum(discount**time for time in times))
    assert walked(env, solve(env)) == (best[-1], True)


@pytest.mark.parametrize(
    ("rows", "moves"), [(winding_map(2, 170), 340), (empty_map(160), 318), (winding_map(128, 256), 32_894)]
)
def test_far_goals_are_reached_under_the_default_options(rows, moves):
    env = make("env", "gridworld", map=rows)
    assert walked(env, solve(env)) == (moves, True)


@given(
    SEEDS, st.sampled_from([0.5, 0.9]), st.lists(st.sampled_from([-1, -0.1, 0, 1]), min_size=3, max_size=3)
)
def test_values_and_gains_are_those_of_sweeps_whatever_the_rewards(seed, discount, rewards):
    options = dict(zip(("goal_reward", "hazard_reward", "step_reward"), rewards, strict=True))
    env = make("env", "gridworld", map=random_map(seed, 6), discount=discount, **options)
    agents = make("planner", "random"), learner("q_learning", steps=200).train(env), solve(env)

    def figures():
        values = solve(env).table.entries["value"]
        return [*values, *(number for agent in agents for number in exploit(env, agent).values())]

    by_paths = figures()
    with pytest.MonkeyPatch.context() as patch:
        for module in (exploitability, value_iteration):
            patch.setattr(module, "best_paths", lambda model: None)
        assert by_paths == pytest.approx(figures(), abs=1e-9)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
def test_a_loop_is_exploitable_though_the_goal_is_worth_less_than_rounding(scale):
    env = world(winding_map(2, 170), scale)
    gain = exploit(env, make("planner", "fixed", policy="up"))["exploitability"]
    assert gain == pytest.approx(1.09 * 0.9**339 * scale, rel=1e-9, abs=0)
    assert exploit(env, solve(env))["exploitability_worst_state"] == 0


def test_a_random_walk_without_discount_has_its_known_length():
    env = make("env", "gridworld", map=["S" + "." * 199 + "G"], discount=1)
    assert exploit(env, make("planner", "random"))["value_player_0"] == pytest.approx(1 - 0.02 * 200 * 201)
    with pytest.raises(UsageError, match="infinite under this policy"):
        exploit(env, make("planner", "fixed", policy="up"))


@pytest.mark.parametrize("scale", [1e-12, 1e9])
def test_gains_in_a_game_follow_the_scale_of_its_rewards(scale):
    env = make(
        "env", "matrix_game", payoffs=(scale * np.array([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])).tolist()
    )
    assert exploit(env, make("planner", "random"))["exploitability"] / scale == pytest.approx(0.75)


def test_a_far_goal_is_found_though_chance_holds_the_player_back():
    length = 500
    nodes = {
        cell: (0, {0: (max(cell - 1, 0), [-0.01]), 1: (length + cell, [-0.01])}) for cell in range(length)
    }
    for cell in range(length):
        onward = (cell + 1, [0], 0.7) if cell + 1 < length else (END, [1], 0.7)
        nodes[length + cell] = (CHANCE, {0: onward, 1: (cell, [0], 0.3)})
    env = Graph(nodes, discount=0.9)
    agent = solve(env)
    assert agent.table.entries["policy"][1::2].all()
    assert first_decision(env, agent).value == pytest.approx(-0.1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("[S......G]", "a goal is 7 moves away, which env.move_limit cannot hold"),
        ("[G..S..G]", "The best path takes 9 moves, but the move limit is 6"),
        ("['S.#G']", "a goal cannot be reached"),
    ],
)
def test_a_path_that_the_move_limit_cannot_hold_is_said_to_be_so(run, rows, message):
    assert message in str(
        run("env=gridworld", f"env.map={rows}", "env.move_limit=6", "learner=value_iteration")
    )
