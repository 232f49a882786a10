"""Deep Q-networks: one, an ensemble, and a student distilled from an ensemble."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .agent import QAgent
    from .learners import Distill, Dqn
    from .shaping import ShapesRewards
    from .upright import StandsUpright
    from .values import QNetwork
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Distill", "Dqn", "QAgent", "QNetwork", "ShapesRewards", "StandsUpright"]


@hookimpl
def playout_learners() -> dict[str, Factory]:
    dqn = f"{__name__}.learners:Dqn"
    return {"dqn": dqn, "dqn_ensemble": dqn, "distill": f"{__name__}.learners:Distill"}
