"""Estimates with 95% intervals."""

from .estimates import (
    ABSOLUTE_ROUNDING,
    COULD_DIFFER,
    RELATIVE_ROUNDING,
    TAIL,
    Estimate,
    Unvaried,
    Z,
    exact,
    flatten,
    mean,
    past_ties,
    proportion,
    quantile,
    unvaried,
    varies,
)

__all__ = [
    "ABSOLUTE_ROUNDING",
    "COULD_DIFFER",
    "RELATIVE_ROUNDING",
    "TAIL",
    "Estimate",
    "Unvaried",
    "Z",
    "exact",
    "flatten",
    "mean",
    "past_ties",
    "proportion",
    "quantile",
    "unvaried",
    "varies",
]
