"""Sweeps over Hydra's launchers and its Optuna sweeper, which can be stopped and resumed."""

from pathlib import Path

from framework import hookimpl
from framework.composition import Composer


@hookimpl
def playout_sweep(composer: Composer, overrides: list[str], resumed: Path | None) -> bool:
    from .sweep import Sweep

    return (Sweep(composer, overrides) if resumed is None else Sweep.reopen(resumed, overrides)).run()
