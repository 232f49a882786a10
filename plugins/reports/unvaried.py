"""Stored values that never varied: an estimate `x` is read together with its `x_could_differ`."""

import math
import re
from collections.abc import Mapping
from typing import TypeGuard

from framework import Estimate
from framework.statistics import COULD_DIFFER, Unvaried, unvaried, varies

UNITS = ("episodes", "problems", "games")  # the metrics that count a run's samples


def is_unbounded(estimate: Estimate) -> TypeGuard[Unvaried]:
    """Whether it never varied, and yet is not exact."""
    return isinstance(estimate, Unvaried) and estimate.could_differ > 0


def joined(metrics: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """A run's metrics. A closed interval over its samples is exact only where the run says so."""
    unit = next((name for name in UNITS if name in metrics), "samples")

    def read(name: str, estimate: Estimate) -> Estimate:
        if share := metrics.get(name + COULD_DIFFER):
            return Unvaried.of(estimate.value, share.value, unit)
        if isinstance(estimate, Unvaried) or varies(estimate) or unit not in ("episodes", "problems"):
            return estimate  # among games, only the anchor's rating is closed
        if varies(metrics.get(re.sub(r"_p[19]0$", "", name), estimate)):  # a percentile among tied values
            return Estimate(estimate.value, -math.inf, math.inf)
        return unvaried(estimate.value, int(metrics[unit].value), unit)

    return {name: read(name, own) for name, own in metrics.items() if not name.endswith(COULD_DIFFER)}


def joined_curves(curves: Mapping[str, Mapping[float, Estimate]]) -> dict[str, dict[float, Estimate]]:
    """The same for a run's learning curves, each by step."""

    def read(curve: Mapping[float, Estimate], shares: Mapping[float, Estimate]) -> dict[float, Estimate]:
        return {
            step: Unvaried.of(point.value, shares[step].value) if step in shares else point
            for step, point in curve.items()
        }

    return {
        name: read(curve, curves.get(name + COULD_DIFFER, {}))
        for name, curve in curves.items()
        if not name.endswith(COULD_DIFFER)
    }
