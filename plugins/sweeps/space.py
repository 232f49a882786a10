"""The values that a sweep's overrides allow: as a grid, as Optuna's draws, and as a few to check."""

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import TYPE_CHECKING, Any

from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep, Transformer

from framework import UsageError

if TYPE_CHECKING:
    from optuna import Trial

MAX_JOBS = 10_000
SAMPLES = 50  # of a long range, checked before a search


def combinations(overrides: list[Override]) -> list[list[str]]:
    """The overrides of each job of the grid. The last key changes fastest."""
    choices = [_spelt(override, _listed(override, MAX_JOBS + 1)) for override in overrides]
    if not 0 < math.prod(map(len, choices)) <= MAX_JOBS:
        raise UsageError(f"A sweep has from 1 to {MAX_JOBS:,} jobs. Change its lists of values.")
    return [list(job) for job in product(*choices)]


def sample_jobs(overrides: list[Override]) -> Iterator[list[str]]:
    """A few jobs that hold each listed value, and the ends and an inner point of each interval."""
    choices = []
    for override in overrides:
        values: list[Any]
        if isinstance(interval := override.value(), IntervalSweep):
            values = [interval.start, interval.end]
            if isinstance(interval.start, float) and interval.end is not None:
                values.append(interval.start + (interval.end - interval.start) / math.pi)
        else:
            values = _listed(override, SAMPLES if override.is_range_sweep() else None)
        choices.append(_spelt(override, values))
    for index in range(max(map(len, choices))):
        yield [values[index % len(values)] for values in choices]


def suggest_value(trial: "Trial", override: Override) -> Any:
    """The trial's value for a swept key, drawn as Hydra documents for its Optuna sweeper."""
    key, swept = override.get_key_element(), override.value()
    if isinstance(swept, IntervalSweep):
        return _suggest_number(trial, key, swept.start, swept.end, log="log" in swept.tags)
    if isinstance(swept, RangeSweep) and not swept.shuffle:
        return _suggest_number(trial, key, swept.start, swept.stop, step=swept.step)
    choices: list[Any] = list(override.sweep_iterator(Transformer.encode))
    return trial.suggest_categorical(key, choices)


def _suggest_number(trial: "Trial", key: str, low: Any, high: Any, **options: Any) -> float:
    is_whole = not any(isinstance(number, float) for number in (low, high, *options.values()))
    suggest: Any = trial.suggest_int if is_whole else trial.suggest_float
    return suggest(key, low, high, **options)


def _listed(override: Override, limit: int | None) -> list[str]:
    if override.is_sweep_override():
        return list(islice(override.sweep_string_iterator(), limit))
    return [override.get_value_element_as_str()]


def _spelt(override: Override, values: list[Any]) -> list[str]:
    return [f"{override.get_key_element()}={value}" for value in values]
