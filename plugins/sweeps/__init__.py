"""Sweeps over Hydra's launchers and its Optuna sweeper, which can be stopped and resumed."""

from pathlib import Path

from hydra.types import RunMode

from framework import hookimpl
from framework.config import OBJECTIVES, Composer, key_of

SWEEP = "sweep.json"


@hookimpl
def playout_sweep(composer: Composer, overrides: list[str], multirun: bool) -> bool | None:
    folder = _resumed_folder(composer, overrides)
    if not ((folder / SWEEP).is_file() if folder else multirun or _asks_for_a_sweep(composer, overrides)):
        return None
    from .sweep import Sweep

    return Sweep(composer, overrides, folder).run()


def _asks_for_a_sweep(composer: Composer, overrides: list[str]) -> bool:
    keys = set(map(key_of, overrides))
    if keys & {*OBJECTIVES} or not keys & {"experiment", "hydra.mode"}:
        return bool(keys & {*OBJECTIVES})
    config = composer.compose(overrides, RunMode.MULTIRUN)
    return config.hydra.mode == RunMode.MULTIRUN or any(map(config.get, OBJECTIVES))


def _resumed_folder(composer: Composer, overrides: list[str]) -> Path | None:
    named = [override for override in overrides if key_of(override) == "resume"]
    folder = composer.compose(named).get("resume") if named else None
    return None if folder is None else Path(str(folder)).expanduser()
