"""Elo ratings that fit all of a tournament's results at once (Bradley and Terry 1952)."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from framework import Estimate
from framework.statistics import Z

ELO = 400 / math.log(10)  # per unit of log-odds, in which the fit works
PRIOR_SPREAD = 1000  # Elo. It keeps a perfect score's rating finite, and hardly moves any other.
PRIOR_PRECISION = (ELO / PRIOR_SPREAD) ** 2
TOLERANCE = 1e-6

Floats = NDArray[np.float64]


class Ratings:
    """`points[i, j]` is what player i scored against player j, in games that count as independent."""

    def __init__(self, points: Floats) -> None:
        self._points = points
        self._games = points + points.T
        self._best = self._climb(np.zeros(len(points)))

    @cached_property
    def order(self) -> list[int]:
        """The players, best first."""
        return np.argsort(-self._best.round(6), kind="stable").tolist()

    def difference(self, player: int, other: int | None) -> Estimate:
        """The player's lead in Elo over another, or over the mean, with a profile likelihood interval.

        Unlike a standard error it follows the likelihood's skew, so a one-sided result has a sharp bound
        on one side and the prior's on the other.
        """
        if player == other:
            return Estimate(0.0, 0.0, 0.0)
        each = np.eye(len(self._best))
        contrast = each[player] - (each.mean(axis=0) if other is None else each[other])
        value = round(ELO * float(contrast @ self._best), 6) + 0.0  # so that no tie shows as -0
        return Estimate(value, -ELO * self._upper_bound(-contrast), ELO * self._upper_bound(contrast))

    def _upper_bound(self, contrast: Floats) -> float:
        """Newton's method on the profile, which is concave: past the first step it nears from outside."""
        floor = self._log_density(self._best) - Z**2 / 2
        path = np.linalg.solve(self._curvature(self._best), contrast)
        ratings, distance = self._best, Z * math.sqrt(contrast @ path)
        while abs(distance) > TOLERANCE:
            path = np.linalg.solve(self._curvature(ratings), contrast)
            ratings = self._climb(ratings + distance * path / (contrast @ path), keeping=contrast)
            slope = float(self._gradient(ratings) @ path / (contrast @ path))
            distance = (floor - self._log_density(ratings)) / slope
        return float(contrast @ ratings)

    def _climb(self, ratings: Floats, keeping: Floats | None = None) -> Floats:
        """The likeliest ratings, of all or of those that agree with `ratings` on one contrast."""
        while True:
            curvature = self._curvature(ratings)
            step = np.linalg.solve(curvature, self._gradient(ratings))
            if keeping is not None:
                path = np.linalg.solve(curvature, keeping)
                step -= path * (keeping @ step) / (keeping @ path)
            density = self._log_density(ratings)
            while abs(step).max() > TOLERANCE and self._log_density(ratings + step) <= density:
                step /= 2
            ratings = ratings + step
            if abs(step).max() <= TOLERANCE:
                return ratings

    def _log_density(self, ratings: Floats) -> float:
        return float((self._points * _log_chances(ratings)).sum() - PRIOR_PRECISION * ratings @ ratings / 2)

    def _gradient(self, ratings: Floats) -> Floats:
        surprise = self._points - self._games * np.exp(_log_chances(ratings))
        return surprise.sum(axis=1) - PRIOR_PRECISION * ratings

    def _curvature(self, ratings: Floats) -> Floats:
        chances = np.exp(_log_chances(ratings))
        information = self._games * chances * chances.T
        return np.diag(information.sum(axis=1) + PRIOR_PRECISION) - information


def _log_chances(ratings: Floats) -> Floats:
    """The log of the score that each row's player expects against each column's."""
    return -np.logaddexp(0, ratings - ratings[:, None])
