import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize
from scipy.special import log_expit
from scipy.stats import chi2

from framework.plugins.evaluators.matches.ratings import ELO, PRIOR_SPREAD, Ratings

results = st.integers(2, 5).flatmap(
    lambda count: arrays(float, (count, count), elements=st.sampled_from([0, 0, 0.5, 3, 40, 100_000]))
)


def without_diagonal(points):
    return points * (1 - np.eye(len(points)))


def test_a_score_of_three_quarters_is_a_lead_of_191():
    ratings = Ratings(np.array([[0, 750.0], [250, 0]]))
    assert ratings.difference(0, 1).value == pytest.approx(190.8, abs=0.1)
    assert ratings.difference(1, None).value == pytest.approx(-95.4, abs=0.1)


def test_expected_scores_give_back_their_ratings():
    truth = np.array([0, 300, -150, 40])
    ratings = Ratings(without_diagonal(10_000 / (1 + 10 ** ((truth - truth[:, None]) / 400))))
    assert [ratings.difference(player, 0).value for player in range(4)] == pytest.approx(truth, abs=0.05)
    assert ratings.order == [1, 3, 0, 2]


def test_bounds_lie_where_scipy_finds_the_likelihood_fallen_by_its_quantile():
    points = np.array([[0, 7, 10], [3, 0, 10], [0, 0, 0.0]])

    def deviance(lead):
        def cost(rest):
            elo = np.array([rest[0] + lead, rest[1], rest[0]]) * 100
            return (elo @ elo) / PRIOR_SPREAD**2 - 2 * (points * log_expit((elo[:, None] - elo) / ELO)).sum()

        return minimize(cost, [0, 0]).fun

    best, low, high = (deviance(lead / 100) for lead in Ratings(points).difference(0, 2))
    assert [low - best, high - best] == pytest.approx([chi2.ppf(0.95, 1)] * 2, abs=1e-3)


def test_a_perfect_score_has_a_firm_lower_bound_and_a_far_upper_one():
    few, many = (Ratings(np.array([[0, wins], [0, 0.0]])).difference(0, 1) for wins in (10, 1000))
    assert 166 < few.low < 300  # Wilson's bound is 166, and the likelihood's alone 270
    assert many.low > 1000
    assert min(few.high, many.high) > 2500


@given(results)
def test_any_results_give_finite_ordered_and_mirrored_intervals(points):
    ratings = Ratings(without_diagonal(points))
    value, low, high = ratings.difference(0, 1)
    assert -math.inf < low < value < high < math.inf
    assert ratings.difference(1, 0) == pytest.approx((-value, -high, -low), abs=0.05)
    assert sum(ratings.difference(player, None).value for player in range(len(points))) == pytest.approx(
        0, abs=0.05
    )


@pytest.mark.parametrize("truth", [[0, 30, 100, 200], [0, 1000, 1100, 1900]], ids=["close", "far apart"])
def test_intervals_cover_the_true_ratings(truth):
    rng, truth, covered = np.random.default_rng(0), np.array(truth), []
    for _ in range(100):
        won = np.triu(rng.binomial(20, 1 / (1 + 10 ** ((truth - truth[:, None]) / 400))), 1)
        ratings = Ratings((won + np.triu(20 - won, 1).T).astype(float))
        for player, elo in enumerate(truth - truth.mean()):
            _, low, high = ratings.difference(player, None)
            covered.append(low <= elo <= high)
    assert np.mean(covered) > 0.92
