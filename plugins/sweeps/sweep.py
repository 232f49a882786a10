"""A sweep: every job is checked and given a folder with its config, then a launcher runs the folders.

The folders are the whole state, so a stopped sweep carries on by launching those without a result.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import HydraContext, RunMode
from omegaconf import OmegaConf

from framework import UsageError, notify, storage
from framework.config import (
    Callbacks,
    Composer,
    Job,
    as_hydra_config,
    build_job,
    config_mistakes,
    key_of,
    leaves,
    plain,
)
from framework.registry import registry
from framework.running import FAILURE, Consent, as_overrides, job_in, provenance, resume_command, sole_user

from .record import Record, last_of_each
from .request import OBJECTIVES, SWEEP

FOLDER_KEY = "hydra.sweep.dir"
FREE_KEYS = registry().free_keys()

Plans = dict[str, tuple[Sequence[str], dict[str, Any]]]  # the overrides and config of jobs, by folder name


class Sweep:
    def __init__(self, composer: Composer, overrides: list[str], folder: Path | None = None) -> None:
        """A new sweep, or else the one in `folder`, with the overrides that cannot change its results."""
        self.record, self.consent, self._typed = Record(overrides, composer.config_dir), None, overrides
        if folder is not None:
            self.record = Record.read(folder)
            self.record.resume_with(folder, composer, overrides)
            self.consent = Consent(folder, overrides, [*self.record.repeat, *self.record.hydra_repeat()])
        self.composer, overrides = composer, self.record.overrides
        keys = set(map(key_of, overrides))
        if keys & {*OBJECTIVES} and "hydra/sweeper" not in keys:
            overrides = ["hydra/sweeper=optuna", *overrides]
        self.config = composer.compose(overrides, RunMode.MULTIRUN)
        self.config.hydra.mode = RunMode.MULTIRUN
        self.objectives = [key for key in OBJECTIVES if self.config.get(key) is not None]
        with config_mistakes(), as_hydra_config(self.config):
            self.folder = (folder or Path(self.config.hydra.sweep.dir)).resolve()
            self.config.hydra.sweep.dir = str(self.folder)
            preset = [
                f"{key}={values}" for key, values in (self.config.hydra.sweeper.get("params") or {}).items()
            ]
            # Unresolved, so that ${planner.iterations} is each job's own.
            typed: Any = OmegaConf.to_container(self.config.hydra.overrides.task, resolve=False)
            self.arguments = last_of_each([*preset, *typed])
            self.parsed: list[Override] = OverridesParser.create(composer.loader).parse_overrides(
                self.arguments
            )
            self.context = HydraContext(composer.loader, Callbacks(self.config))
        self.swept_keys = {key_of(str(own.input_line)) for own in self.parsed if own.is_sweep_override()}
        self._inputs: set[Path] = set()  # of the jobs that have been checked
        self._held = ExitStack()
        self._is_open = False

    @property
    def jobs(self) -> dict[str, list[str]]:
        return self.record.jobs

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """The folder is locked from the first job's layout to the end of this block."""
        if not (self.folder / SWEEP).exists():
            storage.check_vacant(self.folder, FOLDER_KEY)
        try:
            with self._held:
                yield
        except (KeyboardInterrupt, OSError):
            if self._is_open:
                notify(f"Stopped. {self.tally()}. Carry on with: {self.resume_command()}")
            raise

    def plan(self, number: int, overrides: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """The name of a job's folder, and its config, which is yet to be checked."""
        with config_mistakes():
            composed = self.composer.loader.load_sweep_config(self.config, list(overrides))
            composed.hydra.job.num, composed.hydra.job.id = number, str(number)
            composed.hydra.mode, composed.hydra.sweep.dir = RunMode.MULTIRUN, str(self.folder)
            with as_hydra_config(composed):
                name = str(composed.hydra.sweep.subdir)
            composed.hydra.runtime.output_dir = str(self.folder / name)
            config = plain(composed)
        if isinstance(config.get("wandb"), dict) and config["wandb"].get("group") is None:
            config["wandb"]["group"] = self.folder.name
        return name, config

    def check(self, config: dict[str, Any], folder: Path | None = None) -> Job:
        """Build a job to find its mistakes. Give the `folder` if the config is the one stored there."""
        job = job_in(folder, config, self.consent) if folder else build_job(config, self.consent)
        with closing(job.env):
            self._inputs.update(path for paths in job.inputs.values() for path in paths)
            self.record.repeat = list(dict.fromkeys([*self.record.repeat, *as_overrides(job.reaching)]))
            if folder:
                provenance.check(job, folder, self.accepts_changes)
        return job

    @property
    def accepts_changes(self) -> bool:
        return self.consent is not None and self.consent.accepts_changes

    def lay_out(self, jobs: Plans) -> None:
        """Give each job its folder, unless one of those belongs to another config."""
        if self.consent:
            self.record.refuse_changes(self._typed)
        configs = {name: _config_for(self.folder / name, *plan) for name, plan in jobs.items()}
        self._open()
        self._check_inputs()
        self.jobs.update({name: list(overrides) for name, (overrides, _) in jobs.items()})
        self.record.write(self.folder)  # first, so that a resume can make the folders that are missing
        for name, config in configs.items():
            if not self.has_finished(name):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
                storage.write_config(self.folder / name, config)

    def resume_command(self) -> str:
        return resume_command(self.folder, [*self.record.repeat, *self.record.hydra_repeat()])

    def has(self, name: str, file: str) -> bool:
        return (self.folder / name / file).exists()

    def has_finished(self, name: str) -> bool:
        return storage.has_finished(self.folder / name)

    def has_ended(self, name: str) -> bool:
        return self.has_finished(name) or self.has(name, FAILURE)

    def swept(self, name: str) -> dict[str, str]:
        """The values that set a job apart, by key: planner.playout, and not playout@planner.playout."""
        values = {key_of(override): override.partition("=")[2] for override in self.jobs[name]}
        return {key.rpartition("@")[2]: value for key, value in values.items() if key in self.swept_keys}

    def label(self, name: str) -> str:
        values = " ".join(f"{key}={value}" for key, value in self.swept(name).items())
        return f"Job {name} ({values})" if values else f"Job {name}"

    def tally(self) -> str:
        finished = sum(self.has_finished(name) for name in self.jobs)
        return f"{finished} of {len(self.jobs)} jobs have finished"

    def _open(self) -> None:
        if not self._is_open:
            storage.make_folder(self.folder, FOLDER_KEY)
            self._held.enter_context(sole_user(self.folder))
            if (self.folder / SWEEP).exists():
                earlier = Record.read(self.folder)
                self.record.jobs, self.record.inputs = earlier.jobs, earlier.inputs
            self._is_open = True

    def _check_inputs(self) -> None:
        """A job that has yet to start must read what the finished ones did."""
        now = {str(path): provenance.digest([path], but=self.folder) for path in sorted(self._inputs)}
        changed = [path for path, old in self.record.inputs.items() if old and now.get(path, old) != old]
        if changed and not self.accepts_changes and any(map(self.has_finished, self.jobs)):
            raise provenance.blending(self.folder, [f"{path} has other content" for path in changed])
        self.record.inputs |= now


def _config_for(folder: Path, overrides: Sequence[str], config: dict[str, Any]) -> dict[str, Any]:
    """What the folder is to store. If it has a config, that must be the same job's, and stays."""
    if not (folder / storage.CONFIG).exists():
        storage.check_vacant(folder, FOLDER_KEY)
        return config
    stored = storage.read_config(folder)
    then, now, typed = leaves(stored), leaves(config), [*map(key_of, overrides)]

    def is_new_option(key: tuple[str, ...]) -> bool:
        """One that a later release has added to a component, or a key within such an option."""
        options = (key[:depth] for depth in range(2, len(key) + 1) if (*key[: depth - 1], "name") in then)
        is_new = any(all(former[: len(own)] != own for former in then) for own in options)
        return is_new and ".".join(key) not in typed

    differing = [
        key for key in then | now if then.get(key, ...) != now.get(key, ...) and not is_new_option(key)
    ]
    if changed := [top for top in dict.fromkeys(key[0] for key in differing) if top not in FREE_KEYS]:
        raise UsageError(
            f"{folder} holds a job with another {' and '.join(changed)}. "
            "Set another hydra.sweep.dir, or carry on the sweep that is there with resume= alone."
        )
    kept = {key: value for key, value in stored.items() if key not in FREE_KEYS}
    return kept | {key: value for key, value in config.items() if key in FREE_KEYS}
