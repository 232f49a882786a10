import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from framework.compiled import below, compiled, draw, new_stream, normal, uniform
from framework.statistics import Estimate, flatten, mean, proportion, quantile


@given(st.lists(st.integers(-100, 100), min_size=2, max_size=50, unique=True))
def test_a_means_interval_is_scipys(samples):
    assert mean(samples)[1:] == pytest.approx(tuple(stats.ttest_1samp(samples, 0).confidence_interval()))


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("count", [50, 333, 1000])
def test_a_quantiles_interval_is_scipys(count, share):
    samples = np.random.default_rng(count).normal(size=count)
    assert quantile(samples, share)[1:] == tuple(stats.quantile_test(samples, p=share).confidence_interval())


def test_a_proportion_has_wilsons_interval():
    assert proportion(10, 10) == pytest.approx((1, 0.722, 1), abs=5e-4)
    assert proportion(24, 40) == pytest.approx((0.6, 0.446, 0.737), abs=5e-4)


def test_one_sample_bounds_nothing():
    assert mean([3]) == quantile([3], 0.1) == (3, -math.inf, math.inf)


@pytest.mark.parametrize("samples", [[0.96] * 5, [0.1 + 0.2, *[0.3] * 4], [1e-16, -7e-16, 0, 0, 0]])
def test_samples_that_differ_at_most_by_rounding_have_no_bounds(samples):
    for estimate in (mean(samples, "seeds"), pickle.loads(pickle.dumps(quantile(samples, 0.5, "seeds")))):
        assert estimate == pytest.approx((samples[0], -math.inf, math.inf))
        assert estimate.formatted()[1] == "(no variation seen; up to 53% of seeds could differ)"
        assert flatten({"x": estimate})["x_could_differ"] == pytest.approx(0.527, abs=1e-3)


@pytest.mark.parametrize("count", [2, 5, 30])
@pytest.mark.parametrize("odds", [[0.98, 0.02], [0.89, 0.11], [0.47, 0.47, 0.06], [0.04] * 25])
def test_the_share_that_could_differ_is_too_small_at_most_5_times_in_100(count, odds):
    share = mean([1] * count).could_differ
    assert sum(chance**count for chance in odds if 1 - chance > share) <= 0.05


@given(
    st.lists(st.sampled_from([0, 0, 0, 0, 1, 5]), min_size=1, max_size=200), st.sampled_from([1e-9, 1, 1e9])
)
def test_no_sample_closes_an_interval(samples, scale):
    values = scale * np.array(samples)
    for value, low, high in (mean(values), quantile(values, 0.1), quantile(values, 0.9)):
        assert low <= value <= high and low < high


def test_a_narrow_interval_is_not_printed_as_closed():
    assert Estimate(1, 1 - 2e-11, 1 + 2e-11).formatted()[1] == "[9.999999999800e-01, 1.000000000020e+00]"


@compiled
def fill(rng, bits, uniforms, normals, dice):
    for index in range(len(bits)):
        bits[index] = draw(rng)
    for index in range(len(dice)):
        uniforms[index], normals[index], dice[index] = uniform(rng), normal(rng), below(rng, 6)


def test_streams_are_splitmix64_with_the_right_distributions():
    bits, (uniforms, normals), dice = np.empty(2, np.uint64), np.empty((2, 20_000)), np.empty(20_000, int)
    fill(new_stream(1234567), bits, uniforms, normals, dice)
    assert bits.tolist() == [
        6457827717110365317,
        3203168211198807973,
    ]  # the generator's published test vector
    assert stats.kstest(uniforms, "uniform").pvalue > 0.001
    assert stats.kstest(normals, "norm").pvalue > 0.001
    assert stats.chisquare(np.bincount(dice, minlength=6)).pvalue > 0.001
