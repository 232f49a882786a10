"""A sweep whose jobs Optuna chooses. Its sampler is seeded, so a resumed search asks for the same jobs."""

import math
import random
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import reduce
from itertools import islice
from typing import TYPE_CHECKING, Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus, configure_log
from omegaconf import OmegaConf

from framework import UsageError, notify, storage, suggest
from framework.config import Job, Leaves, config_mistakes, key_of, leaves
from framework.registry import registry
from framework.running import NotRepeated, is_under
from framework.statistics import flatten

from ..reports.survey import read_run
from .launch import Launch

if TYPE_CHECKING:
    from .sweep import Sweep

SAMPLES = 50  # of a long range, checked before the search


def wants_search(sweep: "Sweep") -> bool:
    sweeper = sweep.config.hydra.sweeper._target_.rpartition(".")[2]
    objectives = sweep.objectives
    if sweeper not in ("BasicSweeper", "OptunaSweeper"):
        raise UsageError(f"{sweeper} is not supported. Choose hydra/sweeper=basic or hydra/sweeper=optuna.")
    if sweeper == "OptunaSweeper" and len(objectives) != 1:
        raise UsageError("Optuna needs one metric: set either maximize=METRIC or minimize=METRIC.")
    if sweeper == "BasicSweeper" and objectives:
        raise UsageError(f"{objectives[0]} needs hydra/sweeper=optuna.")
    if sweeper == "BasicSweeper" and any(override.is_interval_sweep() for override in sweep.parsed):
        raise UsageError(
            "A grid cannot list an interval. Add maximize=METRIC or minimize=METRIC to search it."
        )
    return bool(objectives)


class Search:
    """Stands in for the launcher of Hydra's Optuna sweeper."""

    def __init__(self, sweep: "Sweep") -> None:
        self._sweep, self._launch = sweep, Launch(sweep)
        self._direction = sweep.objectives[0]
        self._metric = str(sweep.config[self._direction])
        self._values: dict[str, float] = {}
        self._trials = 0
        self._first: tuple[Leaves, Leaves] = ({}, {})  # the first job's config: as of today, and as stored

    def run(self) -> None:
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
        self._check_metric([sweep.check(sweep.plan(0, own)[1]) for own in sample_jobs(sweep.parsed)])
        if settings.sampler._target_.endswith("GridSampler"):
            self._try_the_grid()
        else:
            self._ask_optuna()
        if not self._values:
            notify(f"No job gave a finite {self._metric}.")
            return
        best = self._best()
        print(f"\nBest {self._metric}: {self._values[best]:.4g}, in {sweep.label(best)}")
        print("The best of many noisy results flatters: measure these values again with another seed.")

    def _ask_optuna(self) -> None:
        sweep, settings = self._sweep, self._sweep.config.hydra.sweeper
        settings.direction, settings.params = self._direction, None
        settings.max_failure_rate = 1.0  # a failed job loses no other
        if settings.sampler.get("seed", 0) is None:
            settings.sampler.seed = 0
        with config_mistakes():
            sweeper: Any = Plugins.instance().instantiate_sweeper(
                hydra_context=sweep.context, task_function=print, config=sweep.config
            )
        sweeper.sweeper.launcher = self
        configure_log(sweep.config.hydra.hydra_logging, sweep.config.hydra.verbose)
        notify(f"Searching with {settings.n_trials} jobs in {sweep.folder}")
        try:
            sweeper.sweep(sweep.arguments)
        except ValueError:  # how Optuna says that it has no best trial
            if self._values or self._trials < settings.n_trials:
                raise

    def _try_the_grid(self) -> None:
        """As Optuna's grid sampler would. That one takes no seed, so a resume could not replay it."""
        sweep, settings = self._sweep, self._sweep.config.hydra.sweeper
        if any(override.is_interval_sweep() for override in sweep.parsed):
            raise UsageError("The grid sampler cannot list an interval. Give a list or a range(a,b,step).")
        grid = sweep.combinations()
        random.Random(0).shuffle(grid)
        begun = list(sweep.jobs.values())
        points = list({self._point(own): own for own in [*begun, *grid]}.values())[: settings.n_trials]
        notify(f"Searching with {len(points)} jobs in {sweep.folder}")
        for start in range(0, len(points), settings.n_jobs):
            self.launch(points[start : start + settings.n_jobs], start)
        if self._values:
            best = self._best()
            chosen = OverridesParser.create().parse_overrides(sorted(self._point(sweep.jobs[best])))
            values = {override.get_key_element(): override.value() for override in chosen}
            record = {"name": "optuna", "best_params": values, "best_value": self._values[best]}
            storage.write_text(sweep.folder / "optimization_results.yaml", OmegaConf.to_yaml(record))

    def _point(self, overrides: Sequence[str]) -> frozenset[str]:
        return frozenset(override for override in overrides if key_of(override) in self._sweep.swept_keys)

    def _best(self) -> str:
        return (max if self._direction == "maximize" else min)(self._values, key=self._values.__getitem__)

    def _plan(self, number: int, overrides: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """A trial's folder and config. A resumed search keeps the presets and defaults that it began with."""
        sweep = self._sweep
        name, config = sweep.plan(number, overrides)
        try:
            config = deepcopy(sweep.check(config).config)
        except NotRepeated:
            raise
        except UsageError:  # values that do not go together fail their own job
            return name, config
        if sweep.consent and sweep.has(name, storage.CONFIG) and not any(self._first):
            self._first = leaves(config), leaves(storage.read_config(sweep.folder / name))
        (today, stored), own = self._first, [*sweep.swept_keys, *registry().free_keys()]
        for key, value in leaves(config).items():
            if value == today.get(key) != stored.get(key, value) and not is_under(".".join(key), own):
                reduce(dict.__getitem__, key[:-1], config)[key[-1]] = stored[key]
        return name, config

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        sweep, jobs = self._sweep, {}
        for number, overrides in enumerate(job_overrides, initial_job_idx):
            name, config = self._plan(number, overrides)
            jobs[name] = overrides, config
        sweep.lay_out(jobs)
        self._trials += len(jobs)
        # A failed job stays failed, since the later ones were chosen without its value.
        waiting = [name for name in jobs if not sweep.has_ended(name)]
        for batch in [[name] for name in waiting] if self._launch.is_serial else filter(None, [waiting]):
            self._launch(batch)
            self._value(batch[0])  # the first result shows a mistake that `_check_metric` could not
        return [JobReturn(status=JobStatus.COMPLETED, _return_value=self._value(name)) for name in jobs]

    def _check_metric(self, jobs: list[Job]) -> None:
        offers = [job.evaluator.metric_names(job.env) for job in jobs]
        names = sorted({name for offer in offers for name in offer})
        asked = self._metric.rpartition("/")[2]
        if all(offers) and not {asked, asked.removesuffix("_low"), asked.removesuffix("_high")} & {*names}:
            raise UsageError(
                f"{self._direction}={self._metric}: {jobs[0].evaluator.name} gives no such metric. "
                + suggest(asked, names)
            )

    def _value(self, name: str) -> float | None:
        if (run := read_run(self._sweep.folder / name)).problem:
            return None
        metrics = flatten(run.metrics)
        if self._metric not in metrics and not self._values:
            raise UsageError(
                f"{self._direction}={self._metric}: the jobs have no such metric. "
                f"{suggest(self._metric, metrics)}\n"
                f"Carry on with: {self._sweep.resume_command()} {self._direction}=METRIC"
            )
        if math.isfinite(value := metrics.get(self._metric, math.nan)):
            self._values[name] = value
        return self._values.get(name)


def sample_jobs(overrides: list[Override]) -> Iterator[list[str]]:
    """A few jobs that hold each listed value, and the ends and an inner point of each interval."""
    choices = []
    for override in overrides:
        values: list[Any]
        if isinstance(interval := override.value(), IntervalSweep):
            values = [interval.start, interval.end]
            if isinstance(interval.start, float) and interval.end is not None:
                values.append(interval.start + (interval.end - interval.start) / math.pi)
        elif override.is_sweep_override():
            values = list(
                islice(override.sweep_string_iterator(), SAMPLES if override.is_range_sweep() else None)
            )
        else:
            values = [override.get_value_element_as_str()]
        choices.append([f"{override.get_key_element()}={value}" for value in values])
    for index in range(max(map(len, choices))):
        yield [values[index % len(values)] for values in choices]
