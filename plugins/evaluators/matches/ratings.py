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
TOLERANCE = 1e-4  # in standard errors. A bound errs by about its square.

Floats = NDArray[np.float64]


class Ratings:
    """`points[i, j]` is what player i scored against player j, in games that count as independent."""

    def __init__(self, points: Floats) -> None:
        from scipy.optimize import minimize  # here, since choosing a default evaluator imports this file

        self._points = points
        self._games = points + points.T
        start = np.zeros(len(points))
        fit = minimize(self._cost, start, method="trust-exact", jac=True, hess=self._curvature, tol=1e-10)
        self._best, self._least_cost = fit.x, fit.fun
        # Along these axes the cost is nearly a round bowl, so that each bound takes only a few steps.
        self._axes = np.linalg.inv(np.linalg.cholesky(self._curvature(self._best))).T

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
        """The contrast's value at which even the likeliest ratings cost Z²/2 more than the best."""
        from scipy.optimize import minimize, root_scalar

        direction = contrast @ self._axes
        standard_error = float(np.linalg.norm(direction))
        direction /= standard_error
        along = self._axes @ direction
        across = self._axes - np.outer(along, direction)  # moves that leave the contrast as it is
        shift = np.zeros(len(contrast))

        def excess(distance: float) -> tuple[float, float]:
            """And its derivative. It is convex, so past its first step Newton's method nears from outside."""
            origin = self._best + distance * along

            def cost(shift: Floats) -> tuple[float, Floats]:
                value, gradient = self._cost(origin + across @ shift)
                return value - self._least_cost - Z**2 / 2, gradient @ across

            fit = minimize(cost, shift, method="L-BFGS-B", jac=True, options={"ftol": 0, "gtol": TOLERANCE})
            shift[:] = fit.x
            return fit.fun, float(self._cost(origin + across @ shift)[1] @ along)

        distance = root_scalar(excess, x0=Z, fprime=True, method="newton", xtol=TOLERANCE).root
        return float(contrast @ self._best + distance * standard_error)

    def _cost(self, ratings: Floats) -> tuple[float, Floats]:
        """Minus the log of the posterior density, and its gradient."""
        log_chances = _log_chances(ratings)
        value = PRIOR_PRECISION * ratings @ ratings / 2 - (self._points * log_chances).sum()
        surprise = self._points - self._games * np.exp(log_chances)
        return float(value), PRIOR_PRECISION * ratings - surprise.sum(axis=1)

    def _curvature(self, ratings: Floats) -> Floats:
        chances = np.exp(_log_chances(ratings))
        information = self._games * chances * chances.T
        return np.diag(information.sum(axis=1) + PRIOR_PRECISION) - information


def _log_chances(ratings: Floats) -> Floats:
    """The log of the score that each row's player expects against each column's."""
    return -np.logaddexp(0, ratings - ratings[:, None])
