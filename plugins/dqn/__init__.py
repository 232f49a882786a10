"""Deep Q-networks: one, an ensemble, and a student distilled from an ensemble."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .agent import QAgent
    from .distillation import DistillModule
    from .learners import Distill, Dqn
    from .module import DqnModule
    from .networks import Ensemble, QNetwork
    from .options import DistillOptions, DqnOptions
    from .replay import Transitions
    from .values import value_of
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "Distill",
    "DistillModule",
    "DistillOptions",
    "Dqn",
    "DqnModule",
    "DqnOptions",
    "Ensemble",
    "QAgent",
    "QNetwork",
    "Transitions",
    "value_of",
]


@hookimpl
def playout_learners() -> dict[str, Factory]:
    dqn = f"{__name__}.learners:Dqn"
    return {"dqn": dqn, "dqn_ensemble": dqn, "distill": f"{__name__}.learners:Distill"}
