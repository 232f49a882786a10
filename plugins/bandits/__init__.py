"""Multi-armed bandits, and the regret of the arm that a planner settles on."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .bandit import Bandit
    from .regret import Budgeted, Regret
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Bandit", "Budgeted", "Regret"]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"bandit": f"{__name__}.bandit:Bandit"}


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"regret": f"{__name__}.regret:Regret"}
