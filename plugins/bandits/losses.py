"""Intervals for losses that are mostly zero and sometimes large, where Student's would reach below zero."""

import math

import numpy as np
from numpy.typing import NDArray

from framework import Estimate
from framework.statistics import TAIL, unvaried, varies

ENOUGH_LOSSES = 10


def mean_loss(losses: NDArray[np.float64], unseen: float = 0.0) -> Estimate:
    """The mean with a gamma interval, after Fay and Feuer (1997).

    The upper bound allows for one more loss like the largest. Few losses say little of their size, so
    `unseen`, a loss that could well occur, stands in for the largest until there are enough.
    """
    count, mean = len(losses), float(losses.mean())
    if count == 1:
        return Estimate(mean, 0.0, math.inf)
    if not varies(losses) and (varies([mean, 0.0]) or not varies([unseen, 0.0])):
        return unvaried(mean, count, "problems")  # nothing says how far another loss would lie
    variance = float(losses.var(ddof=1)) / count
    one_more = max(float(losses.max()), unseen if np.count_nonzero(losses) < ENOUGH_LOSSES else 0.0) / count
    low = _gamma_quantile(mean, variance, TAIL)
    return Estimate(mean, low, _gamma_quantile(mean + one_more, variance + one_more**2, 1 - TAIL))


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    from scipy.special import gammaincinv

    return float(gammaincinv(mean**2 / variance, share) * variance / mean) if variance > 0 else mean
