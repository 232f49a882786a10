"""The scale of the returns, so that a search plays alike whatever unit the rewards come in.

Exploration, lower bounds and Gumbel's least spread are written for returns from -1 to 1. Each is multiplied
by a *unit*, which is 1 for that range. Unless the range is stated, it is that of the returns seen so far.
They are kept apart by depth, since an offset in the rewards adds less to a return the later it starts.
"""

import math
from typing import NamedTuple

import numpy as np

from framework.compiled import Array, Record, inline, layout, unsigned

WIN_OR_LOSE = (-1.0, 1.0)
LEARNED_UNIT = 0.75  # of the range seen: half of it, and a margin for returns that are yet to be seen
ROUNDING = 1e-14  # returns that differ by less than this share of their size are equal

EXTENT = layout(low=np.float64, high=np.float64)
SCALE = layout(
    low=np.float64,  # the lowest return and the highest
    high=np.float64,
    unit=np.float64,
    constant=np.float64,  # the planner's option `exploration`
    exploration=np.float64,  # that times the unit
)


class Scale(NamedTuple):
    known: tuple[float, float] | None  # the range, unless it is to be learned
    constant: float

    @property
    def precision(self) -> type[np.floating]:
        """Single precision is quicker, but would lose small differences between large returns."""
        return np.float32 if self.known == WIN_OR_LOSE else np.float64

    def fields(self) -> dict[str, float]:
        low, high = self.known or WIN_OR_LOSE
        unit = (high - low) / 2
        return {
            "low": low,
            "high": high,
            "unit": unit,
            "constant": self.constant,
            "exploration": self.constant * unit,
        }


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
def learn_scale(scale: Record, extents: Array, depth: int, player: int) -> None:
    """The range at this depth or, since deep nodes have seen little, that at the root if it is wider."""
    here, root = extents[unsigned(depth), unsigned(player)], extents[0, unsigned(player)]
    width = max(here.high - here.low, root.high - root.low)
    scale.low, scale.high = (here.low, here.high) if here.high >= here.low else (0.0, 0.0)
    # While all returns are equal, any unit that rounding does not swallow shares the visits evenly.
    scale.unit = LEARNED_UNIT * width if width > ROUNDING * abs(scale.high) else abs(scale.high) + 1.0
    scale.exploration = scale.constant * scale.unit
