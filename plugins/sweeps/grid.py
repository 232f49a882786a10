"""A sweep over every combination of the listed values."""

from framework import UsageError, notify, storage
from framework.config import plain
from framework.running import NotRepeated, is_under, resumed

from .launch import Launcher
from .space import MAX_JOBS, combinations
from .sweep import FREE_KEYS, Plans, Sweep


def run_grid(sweep: Sweep, launcher: Launcher) -> None:
    sweep.lay_out(_stored_grid(sweep) if sweep.consent else _new_grid(sweep))
    waiting = [name for name in sweep.jobs if not sweep.has_finished(name)]
    notify(f"Running {len(waiting)} of {len(sweep.jobs)} jobs in {sweep.folder}")
    size = sweep.config.hydra.sweeper.max_batch_size or MAX_JOBS
    for start in range(0, len(waiting), size):
        launcher.launch(waiting[start : start + size])


def _new_grid(sweep: Sweep) -> Plans:
    jobs: Plans = {}
    for number, overrides in enumerate(combinations(sweep.parsed)):
        name, config = sweep.plan(number, overrides)
        if name in jobs:
            raise UsageError(f"Two jobs would share {sweep.folder / name}. Drop hydra.sweep.subdir.")
        jobs[name] = overrides, sweep.check(config).config
    return jobs


def _stored_grid(sweep: Sweep) -> Plans:
    """The jobs as they were laid out, whatever has happened to presets and defaults since."""
    changes = [
        str(override.input_line)
        for override in sweep.parsed
        if is_under(str(override.input_line), FREE_KEYS) and not override.is_sweep_override()
    ]
    changed = plain(sweep.composer.compose(changes))
    jobs: Plans = {}
    refusal = None
    for number, (name, overrides) in enumerate(sweep.jobs.items()):
        try:
            if not sweep.has(name, storage.CONFIG):  # deleted, to have it done again
                jobs[name] = overrides, sweep.check(sweep.plan(number, [*overrides, *changes])[1]).config
            elif not sweep.has_finished(name):
                config = resumed(storage.read_config(sweep.folder / name), changed, changes)
                sweep.check(config, sweep.folder / name)
                jobs[name] = overrides, config
        except NotRepeated as error:
            refusal = error  # the last one lists the options of all jobs
    if refusal:
        raise refusal
    return jobs
