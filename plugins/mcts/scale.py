"""The scale of the returns, so that a search plays alike whatever unit the rewards come in.

Exploration, lower bounds and Gumbel's least spread are written for returns from -1 to 1. Each is multiplied
by a *unit*, which is 1 for that range. Unless the range is stated, it is that of the returns seen so far.
They are kept apart by depth, since an offset in the rewards adds less to a return the later it starts.
"""

import math
from typing import NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import Array, inline, layout, unsigned

WIN_OR_LOSE = (-1.0, 1.0)
LEARNED_UNIT = 0.75  # of the range seen: half of it, and a margin for returns that are yet to be seen
ROUNDING = 1e-14  # returns that differ by less than this share of their size are equal

EXTENT = layout(low=np.float64, high=np.float64)


class Scale(NamedTuple):
    precision: type[np.floating]  # of the means that selection compares
    unit: float | None  # None if it is to be learned


def scale_of(env: Environment, stated: tuple[float, float] | None) -> Scale:
    """Single precision is quicker, but would lose small differences between large returns."""
    known = stated or (WIN_OR_LOSE if env.win_lose_draw else None)
    return Scale(np.float32 if known == WIN_OR_LOSE else np.float64, known and (known[1] - known[0]) / 2)


@inline
def forget_extents(extents: Array) -> None:
    for extent in extents.flat:
        extent.low, extent.high = math.inf, -math.inf


@inline
def extend(extents: Array, depth: int, player: int, value: float) -> None:
    """Notes a return of the player, counted from this depth."""
    extent = extents[unsigned(depth), unsigned(player)]
    extent.low, extent.high = min(extent.low, value), max(extent.high, value)


@inline
def learned_unit(extents: Array, depth: int, player: int) -> float:
    """The range at this depth or, since deep nodes have seen little, that at the root if it is wider."""
    here, root = extents[unsigned(depth), unsigned(player)], extents[0, unsigned(player)]
    width = max(here.high - here.low, root.high - root.low)
    size = abs(here.high) if here.high >= here.low else 0.0
    # While all returns are equal, any unit that rounding does not swallow shares the visits evenly.
    return LEARNED_UNIT * width if width > ROUNDING * size else size + 1.0
