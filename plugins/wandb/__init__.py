"""Weights & Biases: each job gets a run of its own, offline unless `wandb.mode` says otherwise."""

from framework import Factory, hookimpl


@hookimpl
def playout_trackers() -> dict[str, Factory]:
    return {"wandb": f"{__name__}.tracker:Wandb"}
