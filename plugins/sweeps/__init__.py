"""Sweeps over a grid or with Optuna, on one machine or on Slurm, which can be stopped and resumed."""

from typing import TYPE_CHECKING

from framework import hookimpl, lazy_exports
from framework.config import Composer

from .request import OBJECTIVES, SWEEP, asks_for_a_sweep, resumed_folder

if TYPE_CHECKING:
    from .running import Outcome, SweepResult, run_sweep
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["SWEEP", "Outcome", "SweepResult", "run_sweep"]


@hookimpl
def playout_settings() -> dict[str, None]:
    return dict.fromkeys(OBJECTIVES)


@hookimpl
def playout_sweep(composer: Composer, overrides: list[str], multirun: bool) -> bool | None:
    folder = resumed_folder(composer, overrides)
    if not ((folder / SWEEP).is_file() if folder else multirun or asks_for_a_sweep(composer, overrides)):
        return None
    from .running import carry_out
    from .sweep import Sweep

    return carry_out(Sweep(composer, overrides, folder)).has_finished
