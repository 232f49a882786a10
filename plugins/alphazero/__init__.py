"""AlphaZero: a policy and value network that learns from the search that it guides."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .agent import AlphaZeroAgent
    from .learner import AlphaZero
    from .module import AlphaZeroModule
    from .network import PolicyValueNetwork
    from .search import Guidable
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["AlphaZero", "AlphaZeroAgent", "AlphaZeroModule", "Guidable", "PolicyValueNetwork"]


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {"alphazero": f"{__name__}.learner:AlphaZero"}


@hookimpl
def playout_networks() -> dict[str, Factory]:
    return {"residual": f"{__name__}.recipes:Residual", "sparse": f"{__name__}.recipes:Sparse"}
