"""Tells a sweep's command line from a single run's. Every run asks, so this file imports little."""

from pathlib import Path

from hydra.types import RunMode

from framework.config import Composer, key_of

SWEEP = "sweep.json"  # the file that marks a sweep's folder
OBJECTIVES = ("maximize", "minimize")  # each takes a metric, for Optuna to search the swept values by


def asks_for_a_sweep(composer: Composer, overrides: list[str]) -> bool:
    """Whether the overrides, or the preset that they name, ask for one without `-m`."""
    keys = set(map(key_of, overrides))
    if keys & {*OBJECTIVES} or not keys & {"experiment", "hydra.mode"}:
        return bool(keys & {*OBJECTIVES})
    config = composer.compose(overrides, RunMode.MULTIRUN)
    return config.hydra.mode == RunMode.MULTIRUN or any(map(config.get, OBJECTIVES))


def resumed_folder(composer: Composer, overrides: list[str]) -> Path | None:
    named = [override for override in overrides if key_of(override) == "resume"]
    folder = composer.compose(named).get("resume") if named else None
    return None if folder is None else Path(str(folder)).expanduser()
