"""Intervals for losses that are mostly zero and now and then large, where Student's would reach below zero."""

import math

import numpy as np
from numpy.typing import NDArray

from framework import Estimate
from framework.statistics import TAIL


def mean_loss(losses: NDArray[np.float64], unseen: float = 0.0) -> Estimate:
    """The mean with a gamma interval, after Fay and Feuer (1997).

    The upper bound allows for one more loss like the largest, or of size `unseen` if there was none.
    """
    count, mean = len(losses), float(losses.mean())
    if count == 1:
        return Estimate(mean, 0.0, math.inf)
    variance, one_more = float(losses.var(ddof=1)) / count, (float(losses.max()) or unseen) / count
    low = _gamma_quantile(mean, variance, TAIL)
    return Estimate(mean, low, _gamma_quantile(mean + one_more, variance + one_more**2, 1 - TAIL))


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    from scipy.special import gammaincinv

    return float(gammaincinv(mean**2 / variance, share) * variance / mean) if variance > 0 else mean
