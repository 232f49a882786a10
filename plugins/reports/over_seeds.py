"""One estimate from the runs of several seeds."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from framework import Estimate
from framework.statistics import TAIL, exact, mean, past_ties, unvaried, varies

RESAMPLES = 2000
QUARTER = 0.25
SEEDS_FOR_IQM = 4  # with fewer, no quarter can be cut from each end
SEEDS_FOR_IQM_INTERVAL = 6  # with fewer, even their whole range misses the centre more than 5% of the time
UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def mean_over_seeds(runs: Sequence[Estimate], is_trained: bool = False) -> Estimate:
    """The interval holds the bootstrap's and Student's, since a bootstrap of few values is far too narrow.

    `is_trained` says that each seed trained an agent of its own.
    """
    if len(runs) == 1:
        return runs[0]
    values = np.array([run.value for run in runs])
    if not np.isfinite(values).all():  # leaving out a seed for its value would bias the rest
        return UNKNOWN
    if not varies(values):
        return _of_equal_seeds(runs, is_trained)
    student = mean(values)
    resampled = values[_resamples(len(values))].mean(axis=1)
    return _widened(student, np.quantile(resampled, [TAIL, 1 - TAIL]).tolist(), runs)


def iqm_over_seeds(runs: Sequence[Estimate], is_trained: bool = False) -> Estimate:
    """The mean of the middle half, with Hesterberg's expanded percentile bootstrap."""
    values, count = np.array([run.value for run in runs]), len(runs)
    if count < SEEDS_FOR_IQM or not np.isfinite(values).all():
        return UNKNOWN
    from scipy.special import stdtrit
    from scipy.stats import trim_mean  # a second to import, which a report on fewer seeds is spared

    centre = float(trim_mean(values, QUARTER))
    if count < SEEDS_FOR_IQM_INTERVAL:
        return UNKNOWN._replace(value=centre)
    if not varies(values):
        return _of_equal_seeds(runs, is_trained)
    tail = NormalDist().cdf(math.sqrt(count / (count - 1)) * stdtrit(count - 1, TAIL))
    bounds = np.quantile(trim_mean(values[_resamples(count)], QUARTER, axis=1), [tail, 1 - tail])
    return _widened(past_ties(Estimate(centre, *bounds.tolist()), values), (centre, centre), runs)


def _of_equal_seeds(runs: Sequence[Estimate], is_trained: bool) -> Estimate:
    """A run's own interval is of one agent, so it says nothing of the agents that other seeds would train."""
    value = runs[0].value
    if is_trained or not np.isfinite(runs).all():
        return unvaried(value, len(runs), "seeds")
    pooled = _widened(Estimate(value, value, value), (value, value), runs)
    return pooled if varies(pooled) else exact(value)


def _widened(estimate: Estimate, bounds: Sequence[float], runs: Sequence[Estimate]) -> Estimate:
    """Seeds that agree by luck, or all win 10 to 0, still leave the error of each run's own measurement."""

    def pooled(margins: list[float]) -> float:
        return math.hypot(*filter(math.isfinite, margins)) / len(runs)

    low = estimate.value - pooled([run.value - run.low for run in runs])
    high = estimate.value + pooled([run.high - run.value for run in runs])
    return Estimate(estimate.value, min(estimate.low, bounds[0], low), max(estimate.high, bounds[1], high))


@cache
def _resamples(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
