"""A sweep whose jobs Optuna chooses. Its sampler is seeded, so a resumed search asks for the same jobs."""

import logging
import math
import random
from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.utils import instantiate
from omegaconf import OmegaConf

from framework import UsageError, notify, storage, suggest
from framework.config import Job, Leaves, config_mistakes, key_of, leaves
from framework.registry import registry
from framework.running import NotRepeated, is_under
from framework.statistics import flatten

from ..reports import is_unbounded, read_run
from .launch import Launcher
from .space import combinations, sample_jobs, suggest_value
from .sweep import Sweep

if TYPE_CHECKING:
    from optuna import Study, Trial

BASIC_OPTIONS = {"_target_", "max_batch_size", "params"}

Points = dict[str, dict[str, Any]]  # the searched values of each job, by its folder's name


def wants_search(sweep: Sweep) -> bool:
    """Whether the sweeper has a sampler to choose jobs with. It must fit the objective and the values."""
    sweeper, objectives = sweep.config.hydra.sweeper, sweep.objectives
    has_sampler = "sampler" in sweeper
    if not has_sampler and not BASIC_OPTIONS.issuperset(sweeper):
        raise UsageError(f"{sweeper._target_} is not supported. Choose hydra/sweeper=basic or optuna.")
    if has_sampler and len(objectives) != 1:
        raise UsageError("Optuna needs one metric: set either maximize=METRIC or minimize=METRIC.")
    if not has_sampler and objectives:
        raise UsageError(f"{objectives[0]} needs hydra/sweeper=optuna.")
    if not has_sampler and any(override.is_interval_sweep() for override in sweep.parsed):
        raise UsageError(
            "A grid cannot list an interval. Add maximize=METRIC or minimize=METRIC to search it."
        )
    return bool(objectives)


class Search:
    """Asks Optuna for a batch of trials, runs them as jobs, and tells it their values."""

    def __init__(self, sweep: Sweep, launcher: Launcher) -> None:
        self._sweep, self._launcher = sweep, launcher
        self._direction = sweep.objectives[0]
        self._metric = str(sweep.config[self._direction])
        self._values: dict[str, float] = {}
        self._first: tuple[Leaves, Leaves] = ({}, {})  # the first job's config: as of today, and as stored

    def run(self) -> str | None:
        """The name of the best job, if any gave the metric."""
        sweep, settings = self._sweep, self._sweep.config.hydra.sweeper
        if not any(override.is_sweep_override() for override in sweep.parsed):
            raise UsageError("There is nothing to search. Give a key a range, as in 'KEY=interval(0.1,2)'.")
        if min(settings.n_trials, settings.n_jobs) < 1:
            raise UsageError("hydra.sweeper.n_trials and hydra.sweeper.n_jobs must be at least 1.")
        if settings.storage is not None:
            raise UsageError(
                "Drop hydra.sweeper.storage. A search is stored in its folder, and resume= replays it "
                "from there, so a database would get each trial twice."
            )
        if settings.search_space is not None:
            raise UsageError("Drop hydra.sweeper.search_space, and list the ranges in hydra.sweeper.params.")
        self._check_metric([sweep.check(sweep.plan(0, own)[1]) for own in sample_jobs(sweep.parsed)])
        # Hydra leaves the grid sampler unbuilt, since that one must be handed the values.
        points = self._try_the_grid() if settings.sampler.get("_partial_") else self._ask_optuna()
        if not self._values:
            notify(f"No job gave a finite {self._metric}.")
            return None
        best = (max if self._direction == "maximize" else min)(self._values, key=self._values.__getitem__)
        record = {"name": "optuna", "best_params": points[best], "best_value": self._values[best]}
        storage.write_text(sweep.folder / "optimization_results.yaml", OmegaConf.to_yaml(record))
        print(f"\nBest {self._metric}: {self._values[best]:.4g}, in {sweep.label(best)}")
        print("The best of many noisy results flatters: measure these values again with another seed.")
        return best

    def _ask_optuna(self) -> Points:
        from optuna.trial import TrialState

        sweep, settings = self._sweep, self._sweep.config.hydra.sweeper
        study, points = self._new_study(), {}
        fixed = combinations([override for override in sweep.parsed if not override.is_sweep_override()])[0]
        notify(f"Searching with {settings.n_trials} jobs in {sweep.folder}")
        for start in range(0, settings.n_trials, settings.n_jobs):
            trials = [study.ask() for _ in range(min(settings.n_jobs, settings.n_trials - start))]
            names = self._run_batch([[*self._draw(trial), *fixed] for trial in trials], start)
            for name, trial in zip(names, trials, strict=True):
                points[name], value = trial.params, self._values.get(name)
                study.tell(trial, value, TrialState.FAIL if value is None else TrialState.COMPLETE)
        return points

    def _new_study(self) -> "Study":
        import optuna

        settings = self._sweep.config.hydra.sweeper
        if settings.sampler.get("seed", 0) is None:
            settings.sampler.seed = 0
        with config_mistakes():
            sampler = instantiate(settings.sampler)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(logging.WARNING)  # or it announces a study "in memory"
        study = optuna.create_study(
            sampler=sampler, study_name=settings.study_name, direction=self._direction
        )
        optuna.logging.set_verbosity(verbosity)
        return study

    def _draw(self, trial: "Trial") -> list[str]:
        """The overrides of the values that Optuna suggests."""
        for override in self._sweep.parsed:
            if override.is_sweep_override():
                suggest_value(trial, override)
        if function := self._sweep.config.hydra.sweeper.custom_search_space:
            with config_mistakes():
                extend = instantiate({"_target_": function, "_partial_": True})
            extend(self._sweep.config, trial)
        return [f"{key}={value}" for key, value in trial.params.items()]

    def _try_the_grid(self) -> Points:
        """As Optuna's grid sampler would. That one takes no seed, so a resume could not replay it."""
        sweep, settings = self._sweep, self._sweep.config.hydra.sweeper
        if any(override.is_interval_sweep() for override in sweep.parsed):
            raise UsageError("The grid sampler cannot list an interval. Give a list or a range(a,b,step).")
        grid = combinations(sweep.parsed)
        random.Random(0).shuffle(grid)
        begun = list(sweep.jobs.values())
        points = list({self._point(own): own for own in [*begun, *grid]}.values())[: settings.n_trials]
        notify(f"Searching with {len(points)} jobs in {sweep.folder}")
        for start in range(0, len(points), settings.n_jobs):
            self._run_batch(points[start : start + settings.n_jobs], start)
        parse = OverridesParser.create().parse_overrides
        return {
            name: {own.get_key_element(): own.value() for own in parse(sorted(self._point(sweep.jobs[name])))}
            for name in self._values
        }

    def _point(self, overrides: Sequence[str]) -> frozenset[str]:
        return frozenset(override for override in overrides if key_of(override) in self._sweep.swept_keys)

    def _plan(self, number: int, overrides: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """A trial's folder and config. A resumed search keeps the presets and defaults that it began with."""
        sweep = self._sweep
        name, config = sweep.plan(number, overrides)
        if (checked := self._filled_in(config)) is None:
            return name, config
        config = checked
        if sweep.consent and sweep.has(name, storage.CONFIG) and not any(self._first):
            self._first = leaves(config), leaves(storage.read_config(sweep.folder / name))
        (today, stored), own = self._first, [*sweep.swept_keys, *registry().free_keys()]
        for key, value in leaves(config).items():
            if key in today and value == today[key] and not is_under(".".join(key), own):
                _put_back(config, key, stored)
        return name, (today != stored and self._filled_in(config)) or config

    def _filled_in(self, config: dict[str, Any]) -> dict[str, Any] | None:
        """With every choice and default. None for values that do not go together: they fail their own job."""
        try:
            return deepcopy(self._sweep.check(config).config)
        except NotRepeated:
            raise
        except UsageError:
            return None

    def _run_batch(self, trials: Sequence[Sequence[str]], first: int) -> list[str]:
        """Run the jobs with these overrides, numbered from `first`, and give their names."""
        sweep, jobs = self._sweep, {}
        for number, overrides in enumerate(trials, first):
            name, config = self._plan(number, overrides)
            jobs[name] = overrides, config
        sweep.lay_out(jobs)
        # A failed job stays failed, since the later ones were chosen without its value.
        waiting = [name for name in jobs if not sweep.has_ended(name)]
        for batch in [[name] for name in waiting] if self._launcher.is_serial else filter(None, [waiting]):
            self._launcher.launch(batch)
            self._read_value(batch[0])  # the first result shows a mistake that `_check_metric` could not
        for name in jobs:
            self._read_value(name)
        return list(jobs)

    def _check_metric(self, jobs: list[Job]) -> None:
        offers = [job.evaluator.metric_names(job.env) for job in jobs]
        names = sorted({name for offer in offers for name in offer})
        asked = self._metric.rpartition("/")[2]
        if all(offers) and not {asked, asked.removesuffix("_low"), asked.removesuffix("_high")} & {*names}:
            raise UsageError(
                f"{self._direction}={self._metric}: {jobs[0].evaluator.name} gives no such metric. "
                + suggest(asked, names)
            )

    def _read_value(self, name: str) -> None:
        if (run := read_run(self._sweep.folder / name)).problem:
            return
        metrics = flatten(run.metrics)
        for own, estimate in run.metrics.items():
            if is_unbounded(estimate):  # else a job that succeeds every time would be dropped
                metrics[f"{own}_low"] = metrics[f"{own}_high"] = estimate.value
        if self._metric not in metrics and not self._values:
            raise UsageError(
                f"{self._direction}={self._metric}: the jobs have no such metric. "
                f"{suggest(self._metric, metrics)}\n"
                f"Carry on with: {self._sweep.resume_command()} {self._direction}=METRIC"
            )
        if math.isfinite(value := metrics.get(self._metric, math.nan)):
            self._values[name] = value


def _put_back(config: dict[str, Any], key: tuple[str, ...], stored: Leaves) -> None:
    """Gives the `key` its `stored` value. A newer option is dropped, and so reads as in the stored config."""
    for depth, name in enumerate(key, 1):
        if key[:depth] in stored:
            config[name] = stored[key[:depth]]
            return
        if not any(former[:depth] == key[:depth] for former in stored):
            config.pop(name, None)
            return
        config = config[name]
