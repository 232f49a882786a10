"""The root policies, on arms without noise, against their definitions."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework

from .worlds import Graph, Move, every_planner, plan, visits

distinct_means = st.lists(st.integers(-64, 64).map(lambda k: k / 64), min_size=1, max_size=40, unique=True)


def arms(means):
    return framework.make("env", "bandit", means=list(means), noise=0)


def visits_by_rank(name, count, iterations):
    return list(visits(plan(name, arms(range(count, 0, -1)), iterations=iterations)).values())


def test_halving_deals_24_pulls_over_8_arms():
    assert visits_by_rank("sh", 8, 24) == [7, 7, 3, 3, 1, 1, 1, 1]


def test_halving_keeps_the_larger_half_and_spends_the_whole_budget():
    assert visits_by_rank("sh", 5, 90) == [31, 31, 16, 6, 6]


def test_halving_tries_every_arm_even_beyond_the_first_rounds_share():
    assert visits_by_rank("sh", 8, 16) == [4, 4, 2, 2, 1, 1, 1, 1]


@pytest.mark.parametrize("passes", [1, 3])
def test_a_pass_of_anytime_halving_doubles_the_quota_each_round(passes):
    one_pass = [15, 15, 7, 3, 3, 1, 1, 1, 1, 1]
    assert visits_by_rank("anytime_sh", 10, 48 * passes) == [passes * count for count in one_pass]


@given(distinct_means, st.integers(0, 500))
def test_continuous_halving_pulls_the_least_visits_times_rank(means, more):
    counts, ranks = np.ones(len(means), int), np.maximum(np.arange(1, len(means) + 1), 2)
    for _ in range(more):
        counts[np.argmin((counts + 1) * ranks)] += 1
    made = visits(plan("continuous_sh", arms(means), iterations=len(means) + more))
    assert [made[arm] for arm in np.argsort(means)[::-1]] == counts.tolist()


@given(distinct_means, st.integers(0, 500), st.sampled_from([0.5, 1, 3]))
def test_uct_on_a_bandit_is_ucb1(means, more, exploration):
    counts = np.ones(len(means), int)
    for _ in range(more):
        counts[np.argmax(means + exploration * np.sqrt(2 * math.log(counts.sum()) / counts))] += 1
    options = {"exploration": exploration, "return_range": [-1, 1]}
    made = visits(plan("uct", arms(means), iterations=len(means) + more, **options))
    assert list(made.values()) == pytest.approx(
        counts.tolist(), abs=1
    )  # single precision may flip a near tie


@given(distinct_means, st.integers(0, 100), st.sampled_from(["uct", "sh", "anytime_sh", "continuous_sh"]))
def test_the_best_arm_is_recommended_once_all_were_tried(means, more, name):
    options = {} if name == "sh" else {"recommend": "best_mean"}
    decision = plan(name, arms(means), iterations=len(means) + more, **options)
    assert (decision.action, decision.value) == (np.argmax(means), max(means))


class Scripted(Graph):
    """Arm 0 always pays 0.5. Arm 1 pays 0 at first, and then enough to lead."""

    def __init__(self):
        super().__init__({"start": (0, [Move((0.5,)), Move((0,)), Move((0.25,))])})
        self.payments = iter([0, 1.5])

    def apply(self, position, action, seed):
        return ("end", (next(self.payments),)) if action == 1 else super().apply(position, action, seed)


@pytest.mark.parametrize(("recommend", "arm"), [("best_mean", 1), ("lower_bound", 0), ("most_visited", 0)])
def test_a_lucky_arm_beats_a_tested_one_only_by_best_mean(recommend, arm):
    # A pass over three arms is 3x1 and 2x2. After 10 pulls they have had 4, 2 and 4.
    assert plan("anytime_sh", Scripted(), iterations=10, recommend=recommend).action == arm


@every_planner
def test_ties_are_broken_at_random(name):
    equal, planner = arms([0] * 5), framework.make("planner", name, iterations=37)
    chosen = [planner.plan(equal, equal.initial_state(), seed).action for seed in range(2000)]
    assert np.bincount(chosen).tolist() == pytest.approx([400] * 5, abs=65)
