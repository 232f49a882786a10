"""Weights & Biases: each job gets a run of its own, offline unless `wandb.mode` says otherwise."""

from typing import TYPE_CHECKING, Any

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .tracker import Wandb
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Wandb"]


@hookimpl
def playout_trackers() -> dict[str, Factory]:
    return {"wandb": f"{__name__}.tracker:Wandb"}


@hookimpl
def playout_settings() -> dict[str, Any]:
    return {
        "wandb": {
            "mode": None,  # offline, online or disabled; None is WANDB_MODE, or else offline
            "project": "${oc.env:WANDB_PROJECT,playout}",
            "entity": "${oc.env:WANDB_ENTITY,null}",
            "group": "${oc.env:WANDB_RUN_GROUP,null}",  # None groups a sweep's jobs under the sweep's name
            "run_name": "${oc.env:WANDB_NAME,null}",  # None is the job's title
            "tags": "${oc.env:WANDB_TAGS,''}",  # a list, or text with commas
        }
    }
