"""Deep Q-networks: one, an ensemble, and a student distilled from an ensemble."""

from framework import Factory, hookimpl


@hookimpl
def playout_learners() -> dict[str, Factory]:
    dqn = f"{__name__}.learners:Dqn"
    return {"dqn": dqn, "dqn_ensemble": dqn, "distill": f"{__name__}.learners:Distill"}
