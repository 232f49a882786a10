"""Weights & Biases: each job gets a run of its own, offline unless `wandb.mode` says otherwise."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .tracker import Wandb
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Wandb"]


@hookimpl
def playout_trackers() -> dict[str, Factory]:
    return {"wandb": f"{__name__}.tracker:Wandb"}
