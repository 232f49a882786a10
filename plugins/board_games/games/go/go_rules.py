"""The compiled functions from which Go's rules are made, for code that plays Go by itself.

Each takes `env.setup` first. A state has the bitboards `own`, `other` and `atari` (see groups.py).
"""

from .groups import beside, captures, eyes, groups_at, joined, placements, reach_at
from .rules import areas, last_action, try_move, with_komi

__all__ = [
    "areas",
    "beside",
    "captures",
    "eyes",
    "groups_at",
    "joined",
    "last_action",
    "placements",
    "reach_at",
    "try_move",
    "with_komi",
]
