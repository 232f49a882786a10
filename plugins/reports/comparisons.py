"""Chooses the charts over many runs: a metric against what varied, and learning curves over seeds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from .charts import Chart, Curves, Dots, Lines, Point, Scatter, mean_curve
from .curves import axis_labels
from .factors import ENV, NAMES, Factor, is_number, text_of
from .study import MEASURED, Row, Study
from .survey import Curve
from .unvaried import joined_curves

Item = TypeVar("Item")

LINES_IN_A_PLOT, DOTS_IN_A_PLOT, CURVE_POINTS = 8, 12, 120


def metric_charts(study: Study, metric: str, pooled: Sequence[Row]) -> Iterator[Chart]:
    """The `pooled` rows get a panel after those of their games."""

    def point(row: Row, x: Any) -> Point:
        return Point(x, row.mean(metric), [run.value for run in row.seeds(metric)])

    def along(axis: Factor, rows: Sequence[Row]) -> list[Point]:
        return [point(row, axis.of(row.settings)) for row in rows]

    rows = [row for row in (*study.rows, *pooled) if metric in row.metrics]
    panels = _grouped(rows, lambda row: text_of(ENV.of(row.settings)))
    if all(len(own) == 1 for own in panels.values()):
        panels = {", ".join(panels) if len(panels) == 1 else "each environment": rows}
    # A line has the same name and look in every panel.
    factors = [factor for factor in (*study.independent, *study.measured) if len(_levels(factor, rows)) > 1]
    factors = [factor for factor in factors if factor != ENV or len(panels) == 1]
    looks: dict[str, int] = {}
    for env, own in panels.items():
        title = f"{metric} on {env}"
        numeric = [factor for factor in factors if _is_axis(factor, own)] or [
            factor for factor in factors if _is_axis(factor, rows) and None not in _levels(factor, own)
        ]  # a panel that has one value so far is drawn like the others
        varied = [factor for factor in factors if _applies(factor, own)]
        if not numeric:
            for some in _chunks(own, DOTS_IN_A_PLOT):
                yield Dots(
                    title, metric, "", {"": [point(row, _name(varied, row)) for row in some]}, place=env
                )
            continue
        axis = max(numeric, key=lambda factor: len(_levels(factor, own)))
        lines = _grouped(own, partial(_name, [factor for factor in varied if factor != axis]))
        is_a_search = len(_levels(axis, own)) > 2 and len(numeric) > 1 and len(lines) > len(own) / 2
        if is_a_search:
            for factor in numeric:
                points = [point for point in along(factor, own) if point.x is not None]
                yield Scatter(f"{title} by {factor.label}", metric, factor.label, {"": points}, place=env)
            continue
        for name in lines:
            looks.setdefault(name, len(looks))
        for names in _chunks(list(lines), LINES_IN_A_PLOT):
            series = {name: along(axis, lines[name]) for name in names}
            yield Lines(title, metric, axis.label, series, looks, place=env)


def curve_charts(study: Study) -> Iterator[Chart]:
    factors = [factor for factor in study.independent if factor != ENV]
    panels: dict[tuple[str, str, str], dict[str, list[Curve]]] = defaultdict(lambda: defaultdict(list))
    for cell in study.cells:
        unit = axis_labels(cell.settings.get("agent")).get("step", "step")
        for run in cell.runs:
            curves = joined_curves(run.curves())
            for name, curve in curves.items():
                who, _, metric = name.rpartition("/")
                line = _name(factors, cell)
                if any("/" in other for other in curves):
                    measured = who or text_of(cell.settings.get("agent"))
                    line = ", ".join(filter(None, dict.fromkeys([line, measured])))
                panels[metric, text_of(ENV.of(cell.settings)), unit][line].append(_thinned(curve))
    for (metric, env, unit), lines in panels.items():
        for names in _chunks(list(lines), LINES_IN_A_PLOT):
            series = {name: mean_curve(lines[name]) for name in names}
            yield Curves(f"{metric} during training on {env}", metric, unit, series, place=env)


def _name(factors: Sequence[Factor], row: Row) -> str:
    """As in "uct vs random, planner.exploration=2". A row that sets none of the factors is its agent."""
    text = ""
    for factor in factors:
        if value := text_of(factor.of(row.settings)):
            if factor.keys == ("opponent",):
                text += f" vs {value}"
            else:
                text += f", {value}" if factor.keys[0] in (*NAMES, MEASURED) else f", {factor.label}={value}"
    return text.lstrip(", ") or (text_of(row.settings.get("agent")) if factors else "")


def _levels(factor: Factor, rows: Sequence[Row]) -> set[Any]:
    return {factor.of(row.settings) for row in rows}


def _applies(factor: Factor, rows: Sequence[Row]) -> bool:
    """Whether a line's name needs it. An option that a whole panel shares is in the table."""
    return factor.keys[0] in NAMES or len(_levels(factor, rows)) > 1


def _is_axis(factor: Factor, rows: Sequence[Row]) -> bool:
    levels = _levels(factor, rows) - {None}
    return len(levels) > 1 and all(map(is_number, levels))


def _grouped(rows: Sequence[Row], name: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[name(row)].append(row)
    return groups


def _chunks(items: list[Item], size: int) -> Iterator[list[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _thinned(curve: Curve) -> Curve:
    return {
        step: curve[step]
        for step in sorted(sorted(curve, reverse=True)[:: math.ceil(len(curve) / CURVE_POINTS)])
    }
