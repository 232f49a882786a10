"""A search plays alike in any unit of reward, and with any offset where episodes are equally long."""

from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import CHANCE, UsageError

from .worlds import PLANNERS, Graph, Move, plan, visits

every_search = pytest.mark.parametrize("name", [*PLANNERS, "puct", "gumbel"])


def returns(env, planner, episodes):
    for seed in range(episodes):
        state = env.initial_state(seed)
        while not env.is_over(state):
            state = env.step(state, planner.plan(env, state, state.seed).action)
        yield state.returns[0]


def layered(seed, scale=1.0, offset=0.0, discount=1.0, has_chance=False):
    """Four moves in every episode, through layers of three positions, with rewards all along."""
    rng, positions = np.random.default_rng(seed), {}
    for layer in range(4):
        for name in ["start"] if layer == 0 else [f"{layer}{letter}" for letter in "abc"]:
            targets = ["end" if layer == 3 else f"{layer + 1}{letter}" for letter in "abc"]
            moves = [Move((scale * rng.uniform(-1, 1) + offset,), then, 1 / 3) for then in targets]
            positions[name] = (CHANCE if has_chance and layer == 2 else 0, moves)
    return Graph(positions, discount=discount)


@every_search
@pytest.mark.parametrize("scale", [0.001, 1, 10, 1000])
def test_the_gridworlds_best_path_is_found_at_every_scale(name, scale):
    rewards = {"goal_reward": scale, "hazard_reward": -scale, "step_reward": -0.01 * scale}
    earned = returns(framework.make("env", "gridworld", **rewards), framework.make("planner", name), 100)
    assert list(earned) == pytest.approx([0.96 * scale] * 100)


@every_search
@pytest.mark.parametrize("offset", [0, 1e6, 1e8, -1e11])
def test_the_best_arm_is_found_at_every_offset(name, offset):
    means = [offset + mean for mean in (0, 0, 0, 0.5, 0, 0)]
    env, planner = framework.make("env", "bandit", means=means, noise=0.1), framework.make("planner", name)
    assert {planner.plan(env, env.initial_state(), seed).action for seed in range(100)} == {3}


@every_search
@given(st.integers(0, 10**6), st.integers(-60, 60), st.sampled_from([1, 0.8]), st.booleans())
def test_a_scale_that_rounds_nothing_changes_no_visit(name, seed, power, discount, has_chance):
    plain, scaled = (
        plan(name, layered(seed, scale, 0, discount, has_chance), iterations=100) for scale in (1, 2.0**power)
    )
    assert (scaled.action, scaled.policy) == (plain.action, plain.policy)
    assert scaled.value == plain.value * 2.0**power


@every_search
@pytest.mark.parametrize("discount", [1, 0.8])
@pytest.mark.parametrize(("scale", "offset"), [(3e-7, 0), (1, -1e8), (7e4, 3e9)])
def test_play_is_as_good_under_any_scale_and_offset(name, scale, offset, discount):
    planner = framework.make("planner", name, iterations=150)

    def regret(seed, *change):
        """Of a whole episode, which under `grave` goes through reused trees."""
        plain, env = layered(seed, discount=discount), layered(seed, *change, discount=discount)
        state, total = env.initial_state(), 0
        while not env.is_over(state):
            action = planner.plan(env, state, seed).action
            worths = [plain.worth(move) for move in plain.positions[state.position][1]]
            state, total = env.step(state, action), total + max(worths) - worths[action]
        return total

    changed, unchanged = ([regret(seed, *change) for seed in range(12)] for change in ((scale, offset), ()))
    assert fmean(changed) == pytest.approx(fmean(unchanged), abs=0.02)
    assert fmean(changed) < 0.15  # random play loses about 2


@pytest.mark.parametrize("name", ["uct", "grave", "puct"])
@pytest.mark.parametrize("reward", [0, 0.1, 1e11 / 3])
def test_equal_returns_share_the_visits_evenly(name, reward):
    decision = plan(name, framework.make("env", "bandit", means=[reward] * 4, noise=0), iterations=40)
    assert list(visits(decision).values()) == [10] * 4


def test_players_may_count_in_different_units():
    def reply(unit):
        gamble = [Move((1, 4 * unit), odds=0.5), Move((1, -2 * unit), odds=0.5)]
        positions = {
            "start": (0, [Move((0, 0), "reply")]),
            "reply": (1, [Move((0, 0), "gamble"), Move((0, 0))]),
            "gamble": (CHANCE, gamble),
        }
        return plan("uct", Graph(positions)).value

    assert reply(2.0**-20) == reply(1) == reply(2.0**20) > 0.7


def test_grave_finds_arms_nearly_as_well_as_uct(run):
    grave, uct = (run("env=bandit", f"planner={name}").metrics["simple_regret"] for name in ("grave", "uct"))
    assert grave <= 2 * uct < 0.01


@every_search
def test_a_stated_range_is_the_unit_of_every_constant(name):
    plain = plan(name, layered(0), iterations=200, return_range=[0, 4])
    scaled = plan(name, layered(0, 8), iterations=200, return_range=[0, 32])
    assert scaled.policy == plain.policy
    assert plan(name, layered(0, 8), iterations=200, return_range=[0, 1e4]).value != scaled.value


@pytest.mark.parametrize("ends", [[1, -1], [0, 0], [1], 3, [0, "x"]])
def test_a_range_is_two_rising_numbers(ends):
    with pytest.raises(UsageError, match=r"planner.return_range.*lowest and the highest"):
        framework.make("planner", "uct", return_range=ends)
