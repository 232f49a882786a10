"""Runs, grouped so that those in a row differ by seed alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from framework import Estimate, UsageError, suggest
from framework.registry import registry
from framework.statistics import Unvaried

from .factors import Factor, find_factors, independent, is_number, is_of_env, varied_keys
from .over_seeds import UNKNOWN, iqm_over_seeds, mean_over_seeds
from .survey import Setting, Settings, StoredRun, has_interval

MEASURED = "measured"  # whose numbers a row holds, where runs measure others beside their agent
HEADLINES = 3
SHARES = ("score", "coverage", "accuracy", "any_correct", "error_rate")


@dataclass(frozen=True)
class Row:
    settings: Settings
    runs: Sequence[StoredRun]
    prefix: str = ""  # of the metrics that are this row's, such as "teacher/"

    @cached_property
    def metrics(self) -> list[str]:
        parts = (name.rpartition("/") for run in self.runs for name in run.metrics)
        return list(dict.fromkeys(name for who, slash, name in parts if who + slash == self.prefix))

    @cached_property
    def is_trained(self) -> bool:
        """Whether each seed may have trained an agent, as it has unless every seat is a known planner."""
        seats = {self.settings.get(key) for key in ("agent", "opponent")} - {None}
        return bool(self.prefix) or not seats <= set(registry().offers["planner"])

    def seeds(self, metric: str) -> list[Estimate]:
        return [run.metrics.get(self.prefix + metric, UNKNOWN) for run in self.runs]

    def mean(self, metric: str) -> Estimate:
        return self.bounded(metric, mean_over_seeds(self.seeds(metric), self.is_trained))

    def iqm(self, metric: str) -> Estimate:
        return self.bounded(metric, iqm_over_seeds(self.seeds(metric), self.is_trained))

    def is_share(self, metric: str) -> bool:
        return metric.startswith(SHARES) and all(0 <= run.value <= 1 for run in self.seeds(metric))

    def bounded(self, metric: str, estimate: Estimate) -> Estimate:
        """An interval over a few seeds would claim shares below 0 or above 1."""
        if not self.is_share(metric) or isinstance(estimate, Unvaried):
            return estimate
        return Estimate(*np.clip(estimate, 0, 1).tolist())


class Study:
    def __init__(self, runs: Sequence[StoredRun]) -> None:
        self.left_out: dict[Path, str] = {run.folder: run.problem for run in runs if run.problem}
        by_config: dict[frozenset[tuple[str, Setting]], dict[int, StoredRun]] = defaultdict(dict)
        for run in runs:
            if not run.problem:
                first = by_config[frozenset(run.settings.items())].setdefault(run.seed, run)
                if first is not run:  # it is no new evidence
                    self.left_out[run.folder] = f"repeats the config and seed of {first.folder}"
        cells = [[seeds[seed] for seed in sorted(seeds)] for seeds in by_config.values()]
        self.cells = [Row(runs[0].settings, runs) for runs in cells]
        configs = [cell.settings for cell in self.cells]
        self.varied = varied_keys(configs)
        self.factors, self.notes = find_factors(configs)
        self.cells.sort(key=lambda cell: [_rank(factor.of(cell.settings)) for factor in self.factors])
        self.rows = [row for cell in self.cells for row in _split(cell)]
        self.independent = independent(self.factors, configs)
        self.measured = [Factor((MEASURED,))] if any(row.prefix for row in self.rows) else []
        # What tells settings apart, whatever their game.
        self.choices = [own for own in (*self.independent, *self.measured) if not is_of_env(own.keys[0])]

    @property
    def common(self) -> Settings:
        return {key: value for key, value in self.cells[0].settings.items() if key not in self.varied}

    def is_share(self, metric: str) -> bool:
        return all(row.is_share(metric) for row in self.rows if metric in row.metrics)

    def choose_metrics(self, asked: Sequence[str]) -> list[str]:
        """Those asked for, or else each row's first few."""
        known = {row.prefix + name: name for row in self.rows for name in row.metrics}
        known |= {name: name for name in known.values()}
        for name in asked:
            if name not in known:
                raise UsageError(f"No run has the metric {name}. {suggest(name, known)}")
        names = (
            (known[name] for name in asked)
            if asked
            else (name for row in self.rows for name in _headlines(row))
        )
        return list(dict.fromkeys(names))


def _split(cell: Row) -> Iterable[Row]:
    """A row for the agent, and one for each other that was measured beside it."""
    for who in dict.fromkeys(name.rpartition("/")[0] for run in cell.runs for name in run.metrics):
        yield Row(cell.settings | {MEASURED: who or cell.settings.get("agent")}, cell.runs, who and f"{who}/")


def _headlines(row: Row) -> list[str]:
    """Estimates before counts, and `score` before its variants such as `score_as_first`."""
    names = [name for name in row.metrics if has_interval(row.seeds(name)[0])] or row.metrics
    if "score" in names and "elo" in names:  # the same number on another scale
        names.remove("elo")
    return sorted(names, key=lambda name: any(name.startswith(f"{other}_") for other in names))[:HEADLINES]


def _rank(value: Setting) -> tuple[bool, Setting]:
    return (False, value) if is_number(value) else (True, str(value))
