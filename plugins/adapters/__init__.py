"""Bridges to other libraries, each installed as an extra."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .environment import WorldEnvironment
    from .from_gymnasium import GymnasiumEnvironment
    from .from_open_spiel import OpenSpielGame
    from .from_pettingzoo import PettingZooEnvironment
    from .worlds import World
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["GymnasiumEnvironment", "OpenSpielGame", "PettingZooEnvironment", "World", "WorldEnvironment"]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {
        "gymnasium": f"{__name__}.from_gymnasium:GymnasiumEnvironment",
        "open_spiel": f"{__name__}.from_open_spiel:OpenSpielGame",
        "pettingzoo": f"{__name__}.from_pettingzoo:PettingZooEnvironment",
    }
