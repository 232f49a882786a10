import numpy as np
import pytest
from scipy import stats

import framework
from framework import UsageError


def rewards(env, arm):
    return np.array([env.step(env.initial_state(seed), arm).returns[0] for seed in range(2000)])


@pytest.mark.parametrize(("distribution", "law"), [("gaussian", "norm"), ("bernoulli", "uniform")])
def test_each_problem_draws_its_own_means(distribution, law):
    env = framework.make("env", "bandit", distribution=distribution)
    means = np.concatenate([env.means(env.initial_state(seed)) for seed in range(200)])
    assert len(set(means)) == 2000
    assert stats.kstest(means, law).pvalue > 0.01


def test_gaussian_rewards_scatter_round_the_mean():
    env = framework.make("env", "bandit", means=[0, 3], noise=2)
    assert stats.kstest(rewards(env, 1), stats.norm(3, 2).cdf).pvalue > 0.01


def test_bernoulli_rewards_are_ones_and_zeros():
    paid = rewards(framework.make("env", "bandit", means=[0.2, 0.9], distribution="bernoulli"), 0)
    assert set(paid) == {0, 1}
    assert paid.mean() == pytest.approx(0.2, abs=0.03)


def test_given_means_set_the_number_of_arms():
    env = framework.make("env", "bandit", means=[1, 2, 3])
    assert env.legal_actions(env.initial_state()) == [0, 1, 2]
    assert env.config()["arms"] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distribution": "bernoulli", "means": [0.5, 2]}, "from 0 to 1"),
        ({"means": []}, "env.means"),
        ({"arms": 10_001}, "env.arms"),
    ],
)
def test_impossible_arms_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        framework.make("env", "bandit", **options)
