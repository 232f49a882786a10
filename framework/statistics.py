"""Estimates with 95% intervals."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)


class Estimate(NamedTuple):
    """A value and its 95% interval. A bound that the data cannot give is infinite."""

    value: float
    low: float
    high: float

    def formatted(self) -> tuple[str, str]:
        """The value and the interval as text, to two significant digits of the interval's width."""
        width = self.high - self.low
        meaningful = math.isfinite(width) and width > 1e-9
        style = f".{max(0, 1 - math.floor(math.log10(width)))}f" if meaningful else ".5g"
        return f"{self.value:{style}}", f"[{self.low:{style}}, {self.high:{style}}]"


def mean(samples: ArrayLike) -> Estimate:
    """The mean of independent samples, with Student's t interval."""
    from scipy.special import stdtrit

    values = np.asarray(samples, float)
    count, centre = len(values), float(values.mean())
    margin = stdtrit(count - 1, 1 - TAIL) * values.std(ddof=1) / math.sqrt(count) if count > 1 else math.inf
    return Estimate(centre, float(centre - margin), float(centre + margin))


def quantile(samples: ArrayLike, share: float) -> Estimate:
    """A quantile, between the two order statistics that hold it whatever the distribution."""
    from scipy.special import bdtr

    values = np.sort(np.asarray(samples, float))
    count = len(values)
    low, high = np.searchsorted(bdtr(np.arange(count + 1), count, share), [TAIL, 1 - TAIL])
    ranked = [-math.inf, *values.tolist(), math.inf]
    return Estimate(float(np.quantile(values, share)), ranked[low], ranked[high + 1])


def proportion(successes: float, trials: int) -> Estimate:
    """A share of successes, with Wilson's interval, which keeps a width at 0 and at 1."""
    share, spread = successes / trials, Z**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(share * (1 - share) * spread + spread**2 / 4) / (1 + spread)
    return Estimate(share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0)


def flatten(metrics: Mapping[str, float | Estimate]) -> dict[str, float]:
    """Plain numbers, an estimate `x` becoming `x`, `x_low` and `x_high`."""
    flat = {}
    for name, metric in metrics.items():
        numbers = metric if isinstance(metric, Estimate) else (metric,)
        for suffix, number in zip(("", "_low", "_high"), numbers, strict=False):
            flat[name + suffix] = np.asarray(number).item()
    return flat
