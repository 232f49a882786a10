"""Proximal policy optimisation, with masks of the legal actions. See docs/ppo.md."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .agent import PpoAgent
    from .learner import Ppo, PpoOptions
    from .module import PpoModule
    from .rollout import Samples
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Ppo", "PpoAgent", "PpoModule", "PpoOptions", "Samples"]


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {"ppo": f"{__name__}.learner:Ppo"}
