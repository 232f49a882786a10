"""AlphaZero: a policy and value network that learns from the search that it guides."""

from framework import Factory, hookimpl


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {"alphazero": f"{__name__}.learner:AlphaZero"}
