"""One result for each setting over all of its games, in which each game weighs the same."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from framework import Estimate
from framework.statistics import TAIL, unvaried, varies

from .factors import ENV, Factor, is_of_env, text_of
from .findings import Findings
from .over_seeds import UNKNOWN
from .study import Row, Study


def mean_over_games(games: Sequence[Sequence[Estimate]]) -> Estimate:
    """From each game's runs, one for each seed. The interval is for these very games, and no others.

    Where seeds differ, their variances add up, with Welch and Satterthwaite's degrees of freedom. Any other
    game brings its runs' own margins, which add up in squares on each side.
    """
    from scipy.special import stdtrit

    values = [np.array([run.value for run in runs]) for runs in games]
    if not all(np.isfinite(own).all() for own in values):
        return UNKNOWN
    variances, freedoms, below, above = [], [], [], []
    for runs, own in zip(games, values, strict=True):
        if varies(own):
            variances.append(own.var(ddof=1) / len(own))
            freedoms.append(len(own) - 1)
        else:
            # A mean of many is less skewed than each, so a skewed interval's short side would be too short.
            for value, low, high in runs:
                below.append(max(value - low, (high - low) / 2) / len(runs))
                above.append(max(high - value, (high - low) / 2) / len(runs))
    centre, margin = float(np.mean([own.mean() for own in values])), 0.0
    if variances:
        freedom = sum(variances) ** 2 / np.sum(np.square(variances) / freedoms)
        margin = stdtrit(freedom, 1 - TAIL) * math.sqrt(sum(variances))
    low, high = (math.hypot(margin, *side) / len(games) for side in (below, above))
    if low == high == 0:
        return unvaried(centre, min(map(len, games)), "seeds")
    return Estimate(centre, centre - low, centre + high)


@dataclass(frozen=True)
class PooledRow(Row):
    games: Sequence[Row] = ()

    def mean(self, metric: str) -> Estimate:
        return self.bounded(metric, mean_over_games([game.seeds(metric) for game in self.games]))


def game_of(row: Row) -> Hashable:
    """Two sizes of a board are two games."""
    return frozenset(item for item in row.settings.items() if is_of_env(item[0]))


def pooled_rows(study: Study) -> list[PooledRow]:
    """Over the games that all of these settings have, so that they can be compared."""
    if ENV not in study.factors:
        return []
    by_setting: dict[Hashable, dict[Hashable, Row]] = defaultdict(dict)
    for row in study.rows:
        by_setting[tuple(factor.of(row.settings) for factor in study.choices)][game_of(row)] = row
    settings = [games for games in by_setting.values() if len(games) > 1]
    shared = [game for game in settings[0] if all(game in games for games in settings)] if settings else []
    return [_pool([games[game] for game in shared]) for games in settings] if len(shared) > 1 else []


def pooled_findings(study: Study, rows: Sequence[PooledRow], metrics: Sequence[str]) -> Findings:
    columns, games = study.choices or [Factor(("agent",))], rows[0].games
    names = dict.fromkeys(text_of(ENV.of(game.settings)) for game in games)
    rest = len(study.rows) - len(rows) * len(games)
    return Findings(
        f"Pooled over {len(games)} games: {', '.join(names)}",
        [*(column.label for column in columns), "runs", *metrics],
        [
            [
                *(text_of(column.of(row.settings)) for column in columns),
                str(len(row.runs)),
                *map(row.mean, metrics),
            ]
            for row in rows
        ],
        [f"Pooling leaves out {rest} row{'s' * (rest > 1)}, since not every setting has every game."]
        * (rest > 0),
    )


def _pool(games: Sequence[Row]) -> PooledRow:
    settings = {key: value for key, value in games[0].settings.items() if not is_of_env(key)}
    runs = [run for game in games for run in game.runs]
    return PooledRow(settings | {"env": f"{len(games)} games, pooled"}, runs, games[0].prefix, games)
