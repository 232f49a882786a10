import math
import random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from framework import Estimate
from framework.plugins.evaluators.matches.games import Game
from framework.plugins.evaluators.matches.scores import elo, score, seconds_per_move


def distinct_games(scores):
    return [
        Game(number, ("a", "b"), 0, 0, 0, (str(number),), (own, 1 - own), (1, 2), (number, 1))
        for number, own in enumerate(scores)
    ]


def pairing(paired):
    return SimpleNamespace(
        env=SimpleNamespace(chance=False, noisy=False), paired=paired, deterministic=paired
    )


def test_24_wins_of_40_have_wilsons_interval():
    estimate = score(distinct_games([1] * 24 + [0] * 16), pairing(False))
    assert estimate == pytest.approx((0.6, 0.446, 0.737), abs=5e-4)


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_independent_games_agree_with_scipy(wins):
    expected = binomtest(sum(wins), len(wins)).proportion_ci(method="wilson")
    assert score(distinct_games(map(int, wins)), pairing(False))[1:] == pytest.approx(tuple(expected))


@given(st.lists(st.sampled_from([0, 0.5, 1]), min_size=1, max_size=60), st.booleans())
def test_an_interval_holds_its_score_and_is_never_narrower_than_for_independent_games(scores, paired):
    estimate, independent = (score(distinct_games(scores), pairing(flag)) for flag in (paired, False))
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert estimate.high - estimate.low >= independent.high - independent.low > 0
    assert elo(estimate).low < elo(estimate).high


def test_pairs_that_always_agree_count_as_one_game_each():
    doubled = score(distinct_games([1] * 48 + [0] * 32), pairing(True))
    assert doubled == pytest.approx((0.6, 0.446, 0.737), abs=5e-4)


@pytest.mark.parametrize("link", [0, 0.5, 1])
@pytest.mark.parametrize("truth", [0.5, 0.85])
def test_intervals_over_linked_pairs_cover_the_truth(link, truth):
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        scores = []
        for _ in range(25):
            first = int(rng.random() < truth)
            scores += [first, first if rng.random() < link else int(rng.random() < truth)]
        estimate = score(distinct_games(scores), pairing(True))
        covered += estimate.low <= truth <= estimate.high
    assert covered >= 930


def test_a_score_of_three_quarters_is_191_elo():
    assert elo(Estimate(0.75, 0, 1)) == pytest.approx((190.8, -math.inf, math.inf), abs=0.05)


def test_time_per_move_is_all_the_time_over_all_the_moves():
    games = distinct_games([1] * 5)
    own = seconds_per_move(games)
    assert own.low < own.value == 2 < own.high
    assert seconds_per_move([game.for_opponent() for game in games]).value == 0.5
