"""Multi-armed bandits, and the regret of the arm that a planner settles on."""

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"bandit": f"{__name__}.bandit:Bandit"}


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"regret": f"{__name__}.regret:Regret"}
