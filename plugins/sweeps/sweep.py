"""A sweep: every job is checked and given a folder with its config, then Hydra's launcher runs the folders.

The folders are the whole state, so a stopped sweep carries on by launching those without a result.
"""

import json
import math
import shlex
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, Self

from hydra._internal.callbacks import Callbacks
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import HydraContext, RunMode
from omegaconf import OmegaConf

from framework import storage
from framework.checkpoints import on_stop_signal
from framework.composition import OBJECTIVES, Composer, config_mistakes, key_of, plain
from framework.errors import UsageError, notify
from framework.job import build_job
from framework.pipeline import FAILURE, job_in, resume_command, resumed, sole_user, write_config
from framework.registry import registry

from ..reports.survey import read_run
from . import SWEEP
from .launch import Launch
from .search import Search, wants_search

MAX_JOBS = 10_000
LAUNCHER = ("hydra/launcher", "hydra.launcher")
FREE_KEYS = registry().free_keys()
FREE_IN_A_SWEEP = (*FREE_KEYS, *LAUNCHER, *OBJECTIVES, "hydra.sweeper.n_trials")

Plans = dict[str, tuple[Sequence[str], dict[str, Any]]]  # the overrides and config of jobs, by folder name


class Sweep:
    def __init__(self, composer: Composer, overrides: list[str], folder: Path | None = None) -> None:
        self.composer, self.overrides = composer, overrides
        keys = set(map(key_of, overrides))
        if keys & {*OBJECTIVES} and "hydra/sweeper" not in keys:
            overrides = ["hydra/sweeper=optuna", *overrides]
        self.config = composer.compose(overrides, RunMode.MULTIRUN)
        self.config.hydra.mode = RunMode.MULTIRUN
        self.objectives = [key for key in OBJECTIVES if self.config.get(key) is not None]
        self.is_resumed = folder is not None
        with config_mistakes():
            self.folder = (folder or Path(self.config.hydra.sweep.dir)).resolve()
            self.config.hydra.sweep.dir = str(self.folder)
            preset = [
                f"{key}={values}" for key, values in (self.config.hydra.sweeper.get("params") or {}).items()
            ]
            # Unresolved, so that ${planner.iterations} is each job's own.
            typed: Any = OmegaConf.to_container(self.config.hydra.overrides.task, resolve=False)
            self.arguments = _last_of_each([*preset, *typed])
            self.parsed: list[Override] = OverridesParser.create(composer.loader).parse_overrides(
                self.arguments
            )
        self.context = HydraContext(composer.loader, Callbacks(self.config))
        self.jobs: dict[str, list[str]] = {}  # the overrides of each job, by its folder's name
        self._held = ExitStack()
        self._is_open = False

    @classmethod
    def reopen(cls, folder: Path, overrides: list[str]) -> Self:
        """A stopped sweep, with those overrides that cannot change its results."""
        record = _read_record(folder)
        changes = [override for override in overrides if key_of(override) != "resume"]
        for change in changes:
            if not _is_under(change, FREE_IN_A_SWEEP):
                raise UsageError(
                    f"A resumed sweep keeps its config, so drop {key_of(change)}. "
                    f"Only {', '.join(FREE_IN_A_SWEEP)} may change."
                )
        keys, kept = set(map(key_of, changes)), record["overrides"]
        for choice, outdated in (({"hydra/launcher"}, LAUNCHER), ({*OBJECTIVES}, OBJECTIVES)):
            if keys & choice:
                kept = [override for override in kept if not _is_under(override, outdated)]
        return cls(Composer(record["config_dir"]), _last_of_each([*kept, *changes]), folder)

    def run(self) -> bool:
        """Whether every job has finished."""
        try:
            with on_stop_signal(signal.default_int_handler), self._held:
                self.context.callbacks.on_multirun_start(config=self.config, config_name="config")
                if wants_search(self):
                    Search(self).run()
                else:
                    self._run_grid()
                self.context.callbacks.on_multirun_end(config=self.config, config_name="config")
        except KeyboardInterrupt:
            if self._is_open:
                notify(f"Stopped. {self._tally()}. Carry on with: {resume_command(self.folder)}")
            raise
        return self._conclude()

    def plan(self, number: int, overrides: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """The name of a job's folder, and its config, which is yet to be checked."""
        with config_mistakes():
            composed = self.composer.loader.load_sweep_config(self.config, list(overrides))
            composed.hydra.job.num, composed.hydra.job.id = number, str(number)
            name, config = str(composed.hydra.sweep.subdir), plain(composed)
        if isinstance(config.get("wandb"), dict) and config["wandb"].get("group") is None:
            config["wandb"]["group"] = self.folder.name
        return name, config

    def lay_out(self, jobs: Plans) -> None:
        """Give each job its folder, unless one of those belongs to another config."""
        for name, (_, config) in jobs.items():
            _check_same_job(self.folder / name, config)
        self._open()
        for name, (overrides, config) in jobs.items():
            self.jobs[name] = list(overrides)
            if not self.has(name, storage.RESULT):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
                write_config(self.folder / name, config)
        record = {"overrides": self.overrides, "config_dir": self.composer.config_dir, "jobs": self.jobs}
        storage.write_text(self.folder / SWEEP, storage.to_json(record, indent=2))

    def has(self, name: str, file: str) -> bool:
        return (self.folder / name / file).exists()

    def has_ended(self, name: str) -> bool:
        return self.has(name, storage.RESULT) or self.has(name, FAILURE)

    def label(self, name: str) -> str:
        """A job's name, with the values that set it apart."""
        swept = {key_of(str(override.input_line)) for override in self.parsed if override.is_sweep_override()}
        values = [override.lstrip("+") for override in self.jobs[name] if key_of(override) in swept]
        return f"Job {name} ({' '.join(values)})" if values else f"Job {name}"

    def _run_grid(self) -> None:
        launch = Launch(self)
        self.lay_out(self._stored_grid() if self.is_resumed else self._new_grid())
        waiting = [name for name in self.jobs if not self.has(name, storage.RESULT)]
        notify(f"Running {len(waiting)} of {len(self.jobs)} jobs in {self.folder}")
        size = self.config.hydra.sweeper.max_batch_size or MAX_JOBS
        for start in range(0, len(waiting), size):
            launch(waiting[start : start + size])

    def _new_grid(self) -> Plans:
        sweeps = [
            override.sweep_string_iterator() for override in self.parsed if override.is_sweep_override()
        ]
        count = math.prod(len(list(islice(values, MAX_JOBS + 1))) for values in sweeps)
        if not 0 < count <= MAX_JOBS:
            raise UsageError(f"A sweep has from 1 to {MAX_JOBS:,} jobs. Change its lists of values.")
        jobs: Plans = {}
        for number, overrides in enumerate(BasicSweeper.split_arguments(self.parsed, None)[0]):
            name, config = self.plan(number, overrides)
            if name in jobs:
                raise UsageError(f"Two jobs would share {self.folder / name}. Drop hydra.sweep.subdir.")
            jobs[name] = overrides, build_job(config).config
        return jobs

    def _stored_grid(self) -> Plans:
        """The jobs as they were laid out, whatever has happened to presets and defaults since."""
        changes = [
            str(override.input_line)
            for override in self.parsed
            if _is_under(str(override.input_line), FREE_KEYS) and not override.is_sweep_override()
        ]
        changed = plain(self.composer.compose(changes))
        jobs: Plans = {}
        for number, (name, overrides) in enumerate(_read_record(self.folder)["jobs"].items()):
            if self.has(name, storage.RESULT):
                continue
            if self.has(name, storage.CONFIG):
                config = resumed(storage.stopped_config(self.folder / name), changed, changes)
            else:  # deleted, to have it done again
                config = self.plan(number, [*overrides, *changes])[1]
            jobs[name] = overrides, job_in(self.folder / name, config).config
        return jobs

    def _open(self) -> None:
        if not self._is_open:
            try:
                storage.claim(self.folder)
            except UsageError as error:
                raise UsageError(str(error).replace("hydra.run.dir", "hydra.sweep.dir")) from None
            self._held.enter_context(sole_user(self.folder))
            if (self.folder / SWEEP).exists():
                self.jobs = _read_record(self.folder)["jobs"]
            self._is_open = True

    def _tally(self) -> str:
        finished = sum(self.has(name, storage.RESULT) for name in self.jobs)
        return f"{finished} of {len(self.jobs)} jobs have finished"

    def _conclude(self) -> bool:
        unfinished = [name for name in self.jobs if not self.has(name, storage.RESULT)]
        if unfinished:
            notify(
                "".join(f"\n{self.label(name)} {read_run(self.folder / name).problem}" for name in unfinished)
            )
            if self.has(unfinished[0], FAILURE):
                notify(f"Each failed job's folder has the details in {FAILURE}.")
        print(f"\n{self._tally()}, in {self.folder}")
        print(f"Compare them with: python -m framework report {shlex.quote(str(self.folder))}")
        if unfinished and not self.objectives:
            print(f"Try the others again with: {resume_command(self.folder)}")
        return not unfinished


def _last_of_each(overrides: list[str]) -> list[str]:
    """One override to a key, since Hydra would take seed=0,1 and ++seed=2,3 for two sweeps."""
    return list(
        {
            (key_of(override), "={" in override, override[0] == "~"): override for override in overrides
        }.values()
    )


def _is_under(override: str, keys: Sequence[str]) -> bool:
    return any(f"{key_of(override)}.".startswith(f"{key}.") for key in keys)


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / SWEEP).read_bytes())
        storage.check_format(record["format"], storage.FORMAT, folder / SWEEP)
        return {key: record[key] for key in ("overrides", "config_dir", "jobs")}
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder / SWEEP} is damaged: {error!r}") from None


def _check_same_job(folder: Path, config: dict[str, Any]) -> None:
    if not (folder / storage.CONFIG).exists():
        if folder.exists():
            storage.claim(folder)
        return
    stored = storage.read_config(folder)
    if changed := [
        key for key in stored | config if key not in FREE_KEYS and stored.get(key) != config.get(key)
    ]:
        raise UsageError(
            f"{folder} holds a job with another {' and '.join(changed)}. "
            "Set another hydra.sweep.dir, or carry on the sweep that is there with resume= alone."
        )
