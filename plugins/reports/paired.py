"""Two settings compared seed by seed, so that the luck that they share cancels."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from framework import Estimate, UsageError, suggest
from framework.statistics import Unvaried, mean

from .factors import ENV, NAMES, Factor, is_of_env, text_of
from .findings import Findings
from .over_seeds import UNKNOWN
from .pooled import game_of, mean_over_games
from .study import Row, Study
from .survey import SEATS, Setting

UNPAIRED = "Where fewer than two seeds are shared, a difference combines the two rows' own intervals."


class Contrast(NamedTuple):
    """Two values of one factor."""

    factor: Factor
    first: Setting
    second: Setting


class Pair(NamedTuple):
    """Two rows that differ in the contrast alone."""

    first: Row
    second: Row

    @property
    def seeds(self) -> list[int]:
        """Those that both have. One alone says nothing of how differences vary."""
        shared = sorted({run.seed for run in self.first.runs} & {run.seed for run in self.second.runs})
        return shared if len(shared) > 1 else []

    def setting(self, factor: Factor) -> str:
        return text_of(factor.of(self.second.settings | self.first.settings))

    def differences(self, metric: str) -> list[Estimate]:
        """One for each shared seed; or else one in all, between the rows' means."""
        if not self.seeds:
            return [_minus(self.first.mean(metric), self.second.mean(metric))]
        first, second = (
            dict(zip((run.seed for run in row.runs), row.seeds(metric), strict=True)) for row in self
        )
        return [_minus(first[seed], second[seed]) for seed in self.seeds]

    def difference(self, metric: str) -> Estimate:
        """With the interval of Student's paired t test."""
        differences = self.differences(metric)
        values = [difference.value for difference in differences]
        if not np.isfinite(values).all():
            return UNKNOWN
        return mean(values, "seeds") if self.seeds else differences[0]


def find_contrast(study: Study, names: Sequence[str]) -> Contrast | None:
    """The two settings of these `names`. Without any, those of the one key that has two values."""
    if not names:
        twofold = [Contrast(own, *levels) for own in study.choices if len(levels := _levels(study, own)) == 2]
        return twofold[0] if len(twofold) == 1 else None
    if isinstance(names, str) or len(names) != 2:
        raise UsageError("Name two settings to compare, as in --compare uct grave.")
    first, second = (_meanings(study, str(name)) for name in names)
    contrasts = [
        Contrast(own, first[own], second[own]) for own in first if second.get(own, first[own]) != first[own]
    ]
    if not contrasts:
        raise UsageError(
            f"{names[0]} and {names[1]} are not two values of one key, so they cannot be compared."
        )
    if len(contrasts) > 1:
        options = " or ".join(f"{own.factor.keys[0]}={text_of(own.first)}" for own in contrasts)
        raise UsageError(f"--compare {names[0]} could mean {options}. Write one of those.")
    if not _pairs(study, contrasts[0])[1]:
        raise UsageError(
            f"No two runs differ only in {names[0]} against {names[1]}. Sweep both over the same values."
        )
    return contrasts[0]


def paired_findings(
    study: Study, contrast: Contrast, metrics: Sequence[str], pooled: Sequence[str]
) -> Findings:
    """A row for each pair and, for the metrics that can be `pooled`, one over each setting's games."""
    columns, pairs = _pairs(study, contrast)
    rows: list[list[str | Estimate]] = [
        [
            *map(pair.setting, columns),
            str(len(pair.seeds) or "none"),
            *(_bounded(pair, metric, pair.difference(metric)) for metric in metrics),
        ]
        for pair in pairs
    ]
    rows += _pooled(pairs, columns, metrics, pooled) if pooled and ENV in columns else []
    factor, first, second = contrast
    return Findings(
        f"Paired by seed: {factor.label}={text_of(first) or 'null'} minus {text_of(second) or 'null'}",
        [*(column.label for column in columns), "paired seeds", *metrics],
        rows,
        [UNPAIRED] * any(not pair.seeds for pair in pairs),
    )


def _pairs(study: Study, contrast: Contrast) -> tuple[list[Factor], list[Pair]]:
    """The other factors that vary, and the rows that agree in them. A row that lacks one agrees with all."""
    factor, *levels = contrast
    sides = [[row for row in study.rows if factor.of(row.settings) == level] for level in levels]
    others = [
        other
        for other in (*study.independent, *study.measured)
        if any(len({other.of(row.settings) for row in side}) > 1 for side in sides)
    ]
    # Who plays, against whom and measured how must agree too, even if each side has only one such choice.
    names = [own for own in study.factors if own != factor and own.keys[0] in NAMES and own != ENV]

    def agree(first: Row, second: Row) -> bool:
        shared = (
            own for own in (*others, *names) if own.is_in(first.settings) and own.is_in(second.settings)
        )
        if any(own.of(first.settings) != own.of(second.settings) for own in shared):
            return False
        return is_of_env(factor.keys[0]) or game_of(first) == game_of(second)

    return others, [Pair(*rows) for rows in product(*sides) if agree(*rows)]


def _pooled(
    pairs: Sequence[Pair], columns: Sequence[Factor], metrics: Sequence[str], pooled: Sequence[str]
) -> Iterator[list[str | Estimate]]:
    by_setting: dict[Hashable, list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_setting[tuple(pair.setting(own) for own in columns if not is_of_env(own.keys[0]))].append(pair)
    for games in (own for own in by_setting.values() if len(own) > 1):
        means = {name: mean_over_games([pair.differences(name) for pair in games]) for name in pooled}
        labels = {own: "" for own in columns if is_of_env(own.keys[0])} | {ENV: f"{len(games)} games, pooled"}
        yield [
            *(labels.get(own, games[0].setting(own)) for own in columns),
            "",
            *(_bounded(games[0], name, means.get(name, UNKNOWN)) for name in metrics),
        ]


def _minus(first: Estimate, second: Estimate) -> Estimate:
    """As if they were independent (Newcombe 1998)."""
    value = first.value - second.value
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above)


def _bounded(pair: Pair, metric: str, difference: Estimate) -> Estimate:
    if isinstance(difference, Unvaried) or not all(row.is_share(metric) for row in pair):
        return difference
    return Estimate(*np.clip(difference, -1, 1).tolist())


def _levels(study: Study, factor: Factor) -> dict[Setting, None]:
    return dict.fromkeys(factor.of(row.settings) for row in study.rows)


def _meanings(study: Study, name: str) -> dict[Factor, Setting]:
    """The factors that have the value in a `name`, which is VALUE or KEY=VALUE."""
    key, _, typed = map(str.strip, name.rpartition("="))
    texts = {typed, typed.lower()}
    with suppress(ValueError):
        texts.add(text_of(float(typed)))  # 1e-3 is 0.001
    settings = [
        (factor, level, text_of(level) or "null")
        for factor in (*study.factors, *study.measured)
        for level in _levels(study, factor)
    ]
    meanings = {
        factor: level
        for factor, level, text in settings
        if text in texts and ("agent" if key in SEATS else key) in ("", factor.label, *factor.keys)
    }
    if not meanings:
        known = [f"{factor.keys[0]}={text}" if key else text for factor, _, text in settings]
        advice = suggest(name, known) if known else "These runs differ only in their seeds."
        raise UsageError(f"{name} is no setting that varies between these runs. {advice}")
    return meanings
