"""Estimates with 95% intervals."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)
# What sums of the same numbers in another order may differ by: a share of their size, and where they cancel.
RELATIVE_ROUNDING, ABSOLUTE_ROUNDING = 1e-12, 1e-13
COULD_DIFFER = "_could_differ"


class Estimate(NamedTuple):
    """A value and its 95% interval. A bound that the data cannot give is infinite."""

    value: float
    low: float
    high: float

    def formatted(self) -> tuple[str, str]:
        """The value and the interval as text, to two significant digits of the interval's width."""
        width = self.high - self.low
        style = ".5g"
        if 0 < width < math.inf:
            decimals = 1 - math.floor(math.log10(width))
            digits = decimals + math.floor(math.log10(max(abs(self.low), abs(self.high))))
            style = f".{max(0, decimals)}f" if width > 1e-9 else f".{max(0, digits)}e"
        return f"{self.value:{style}}", f"[{self.low:{style}}, {self.high:{style}}]"

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """For a notebook, which also uses it inside a list or a dict."""
        printer.text(" ".join(self.formatted()))


class Unvaried(Estimate):
    """The value that every sample had. Others may lie anywhere, so it has no bounds unless it is exact."""

    could_differ = 1.0  # at most this share of all samples has another value, with 95% confidence
    unit = "samples"

    @classmethod
    def of(cls, value: float, could_differ: float, unit: str = "samples") -> "Unvaried":
        margin = math.inf if could_differ else 0.0
        estimate = cls(value, value - margin, value + margin)
        estimate.could_differ, estimate.unit = could_differ, unit
        return estimate

    def formatted(self) -> tuple[str, str]:
        value, interval = super().formatted()
        if not self.could_differ:
            return value, interval
        return value, f"(no variation seen; up to {100 * self.could_differ:.2g}% of {self.unit} could differ)"


def exact(value: float) -> Estimate:
    """A value that every further sample would repeat."""
    return Unvaried.of(value, 0.0)


def unvaried(value: float, count: int, unit: str = "samples") -> Estimate:
    """What `count` samples with one value tell. The first only names the value, and the others test it."""
    if count < 2:
        return Estimate(value, -math.inf, math.inf)
    return Unvaried.of(value, 1 - (2 * TAIL) ** (1 / (count - 1)), unit)


def varies(samples: ArrayLike) -> bool:
    """Whether the samples differ by more than rounding."""
    values = np.asarray(samples, float)
    return not (np.isfinite(values).all() and np.ptp(values) <= _rounding(values))


def mean(samples: ArrayLike, unit: str = "samples") -> Estimate:
    """The mean of independent samples, with Student's t interval. `unit` names them, as in "episodes"."""
    from scipy.special import stdtrit

    values = np.asarray(samples, float)
    count, centre = len(values), float(values.mean())
    if not varies(values):
        return unvaried(float(values[0]), count, unit)
    margin = stdtrit(count - 1, 1 - TAIL) * values.std(ddof=1) / math.sqrt(count) if count > 1 else math.inf
    return Estimate(centre, float(centre - margin), float(centre + margin))


def quantile(samples: ArrayLike, share: float, unit: str = "samples") -> Estimate:
    """The value with that `share` below it, between two order statistics that hold it in any distribution."""
    from scipy.special import bdtr

    values = np.sort(np.asarray(samples, float))
    count = len(values)
    low, high = np.searchsorted(bdtr(np.arange(count + 1), count, share), [TAIL, 1 - TAIL])
    ranked = [-math.inf, *values.tolist(), math.inf]
    return past_ties(Estimate(float(np.quantile(values, share)), ranked[low], ranked[high + 1]), values, unit)


def past_ties(estimate: Estimate, samples: ArrayLike, unit: str = "samples") -> Estimate:
    """Where tied samples have closed the interval, it is opened as far as the nearest other samples."""
    values = np.asarray(samples, float)
    if not varies(values):
        return unvaried(estimate.value, len(values), unit)
    if varies([estimate.low, estimate.high]):
        return estimate
    below = values[values < estimate.low - _rounding(values) / 2]
    above = values[values > estimate.high + _rounding(values) / 2]
    low, high = max(below, default=estimate.low), min(above, default=estimate.high)
    return Estimate(estimate.value, float(low), float(high))


def proportion(successes: float, trials: int) -> Estimate:
    """A share of successes, with Wilson's interval, which keeps a width at 0 and at 1."""
    share, spread = successes / trials, Z**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(share * (1 - share) * spread + spread**2 / 4) / (1 + spread)
    return Estimate(share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0)


def flatten(metrics: Mapping[str, float | Estimate]) -> dict[str, float]:
    """Plain numbers, an estimate `x` becoming `x`, `x_low`, `x_high` and, if unvaried, `x_could_differ`."""
    flat = {}
    for name, metric in metrics.items():
        numbers = metric if isinstance(metric, Estimate) else (metric,)
        for suffix, number in zip(("", "_low", "_high"), numbers, strict=False):
            flat[name + suffix] = np.asarray(number).item()
        if isinstance(metric, Unvaried):
            flat[name + COULD_DIFFER] = metric.could_differ
    return flat


def _rounding(values: NDArray[np.float64]) -> float:
    return max(ABSOLUTE_ROUNDING, RELATIVE_ROUNDING * float(np.abs(values).max()))
