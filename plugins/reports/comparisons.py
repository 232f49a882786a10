"""Plots over many runs: a metric against what varied, and learning curves over seeds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from framework import Estimate, Plot
from framework.statistics import mean

from .factors import NAMES, Factor, independent, is_number, text_of
from .study import MEASURED, Row, Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Item = TypeVar("Item")
Curve = dict[float, Estimate]

LINES_IN_A_PLOT, DOTS_IN_A_PLOT, CURVE_POINTS = 8, 12, 120
LABEL_WIDTH = 40
SEEDS_FOR_A_BAND = 4  # fewer are drawn one by one
LOG_RATIO = 20  # an axis whose values span more than this is logarithmic
ENV = Factor(("env",))


def metric_plots(study: Study, metric: str) -> Iterator[Plot]:
    rows = [row for row in study.rows if metric in row.metrics]
    factors = independent(study.factors, [cell.settings for cell in study.cells])
    factors += study.columns[len(study.factors) :]
    panels = _grouped(rows, lambda row: text_of(ENV.of(row.settings)))
    if all(len(own) == 1 for own in panels.values()):
        panels = {", ".join(panels) if len(panels) == 1 else "each environment": rows}
    colours: dict[str, str] = {}
    for env, own in panels.items():
        panel = f"{metric} on {env}"
        # A line has the same name and colour in every panel.
        varied = [factor for factor in factors if len(_levels(factor, rows)) > 1]
        varied = [factor for factor in varied if factor != ENV or len(panels) == 1]
        numeric = [factor for factor in varied if _is_axis(factor, own)] or [
            factor for factor in varied if _is_axis(factor, rows) and None not in _levels(factor, own)
        ]  # a panel that has one value so far is drawn like the others
        varied = [factor for factor in varied if _applies(factor, own)]
        if not numeric:
            for some in _chunks(own, DOTS_IN_A_PLOT):
                yield Plot(panel, partial(_draw_dots, metric, {_name(varied, row): row for row in some}))
            continue
        axis = max(numeric, key=lambda factor: len(_levels(factor, own)))
        others = [factor for factor in varied if factor != axis]
        lines = _grouped(own, partial(_name, others))
        if (
            len(_levels(axis, own)) > 2 and len(numeric) > 1 and len(lines) > len(own) / 2
        ):  # a search, and no grid
            yield from (Plot(panel, partial(_draw_scatter, metric, factor, own)) for factor in numeric)
            continue
        for name in lines:
            colours.setdefault(name, f"C{len(colours) % 10}")
        for names in _chunks(list(lines), LINES_IN_A_PLOT):
            yield Plot(
                panel, partial(_draw_lines, metric, axis, {name: lines[name] for name in names}, colours)
            )


def curve_plots(study: Study) -> dict[str, list[Plot]]:
    """The plots of each logged metric."""
    factors = [
        factor
        for factor in independent(study.factors, [cell.settings for cell in study.cells])
        if factor != ENV
    ]
    panels: dict[tuple[str, str], dict[str, list[Curve]]] = defaultdict(lambda: defaultdict(list))
    for cell in study.cells:
        for run in cell.runs:
            curves = run.curves()
            for name, curve in curves.items():
                who, _, metric = name.rpartition("/")
                line = _name(factors, cell)
                if any("/" in other for other in curves):
                    line = ", ".join(filter(None, [line, who or text_of(cell.settings.get("agent"))]))
                panels[metric, text_of(ENV.of(cell.settings))][line].append(_thinned(curve))
    plots = defaultdict(list)
    for (metric, panel), lines in panels.items():
        for names in _chunks(list(lines), LINES_IN_A_PLOT):
            draw = partial(_draw_curves, metric, {name: lines[name] for name in names})
            plots[metric].append(Plot(f"{metric} on {panel}", draw))
    return plots


def _draw_lines(
    metric: str, axis: Factor, lines: dict[str, list[Row]], colours: dict[str, str], axes: "Axes"
) -> None:
    from matplotlib.transforms import offset_copy

    places: list[Any] = []
    for index, (name, rows) in enumerate(lines.items()):
        placed: list[tuple[Any, Estimate]] = [(axis.of(row.settings), row.mean(metric)) for row in rows]
        for estimate in (
            estimate for place, estimate in placed if place is None
        ):  # such as a random player's
            axes.axhline(estimate.value, color=colours[name], linestyle="--", label=name)
            if math.isfinite(estimate.high - estimate.low):
                axes.axhspan(estimate.low, estimate.high, color=colours[name], alpha=0.12, linewidth=0)
        if points := sorted(point for point in placed if point[0] is not None):
            x, (value, low, high) = [place for place, _ in points], np.array([point for _, point in points]).T
            axes.plot(x, value, "o-", color=colours[name], markersize=4, label=name)
            axes.update_datalim([(x[0], bound) for bound in (*low, *high) if math.isfinite(bound)])
            # Bars stand a little apart, so that none hides another.
            beside = offset_copy(
                axes.transData, axes.get_figure(root=True), x=2 * index - len(lines) + 1, units="points"
            )
            axes.vlines(x, low, high, color=colours[name], alpha=0.6, transform=beside)
            places += x
    _scale_x(axes, axis, places)
    values = [row.mean(metric).value for rows in lines.values() for row in rows]
    if metric.endswith("seconds_per_move") and _spans_decades(values):
        axes.set_yscale("log")
    if metric == "score":
        axes.axhline(0.5, color="grey", linewidth=0.8, zorder=1)
        axes.set_ylim(-0.02, 1.02)
    axes.set_ylabel(metric)
    _legend(axes)


def _draw_scatter(metric: str, axis: Factor, rows: list[Row], axes: "Axes") -> None:
    rows = [row for row in rows if axis.of(row.settings) is not None]
    places: list[Any] = [axis.of(row.settings) for row in rows]
    value, low, high = np.array([row.mean(metric) for row in rows]).T
    axes.vlines(places, low, high, alpha=0.3)
    axes.plot(places, value, "o", markersize=4)
    _scale_x(axes, axis, places)
    axes.set_ylabel(metric)


def _draw_dots(metric: str, rows: dict[str, Row], axes: "Axes") -> None:
    for place, row in enumerate(rows.values()):
        estimate, seeds = row.mean(metric), [run.value for run in row.seeds(metric)]
        axes.plot(seeds, [place] * len(seeds), "|", color="grey")
        axes.plot([estimate.low, estimate.high], [place] * 2, color="C0")
        axes.plot(estimate.value, place, "o", color="C0")
    axes.set_yticks(range(len(rows)), [fill(name, LABEL_WIDTH) for name in rows], fontsize=9)
    if metric == "score":
        axes.axvline(0.5, color="grey", linewidth=0.8, zorder=1)
        axes.set_xlim(-0.02, 1.02)
    axes.set(xlabel=metric, ylim=(len(rows) - 0.5, -0.5))
    axes.figure.subplots_adjust(left=0.06 + 0.0125 * min(max(map(len, rows)), LABEL_WIDTH))


def _draw_curves(metric: str, lines: dict[str, list[Curve]], axes: "Axes") -> None:
    from matplotlib.ticker import EngFormatter

    for index, (name, curves) in enumerate(lines.items()):
        colour = f"C{index}"
        first, last = max(map(min, curves)), min(map(max, curves))
        steps = [step for step in curves[0] if first <= step <= last]
        seeds = np.array(
            [np.interp(steps, list(curve), [point.value for point in curve.values()]) for curve in curves]
        )
        axes.plot(
            steps, seeds.mean(axis=0), color=colour, label=name, marker="." if len(steps) < 30 else None
        )
        if 1 < len(curves) < SEEDS_FOR_A_BAND:
            axes.plot(steps, seeds.T, color=colour, alpha=0.35, linewidth=0.8)
        else:
            points = [mean(column) for column in seeds.T] if len(curves) > 1 else list(curves[0].values())
            low, high = [point.low for point in points], [point.high for point in points]
            axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.set(xlabel="step", ylabel=metric)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    _legend(axes)


def _scale_x(axes: "Axes", axis: Factor, places: Sequence[float]) -> None:
    if _spans_decades(places):
        axes.set_xscale("log")
    levels = sorted(set(places))
    spots = np.log(levels) if _spans_decades(places) else np.array(levels)
    if len(levels) < 2 or np.diff(spots).min() > np.ptp(spots) / 18:  # there is room to name each
        labels = [
            f"{level / 1000:g}k" if level >= 1000 and level % 100 == 0 else f"{level:.4g}" for level in levels
        ]
        axes.set_xticks(levels, labels, fontsize=9 if len(levels) < 6 else 8)
        axes.set_xticks([], minor=True)
    axes.set_xlabel(axis.label)


def _legend(axes: "Axes") -> None:
    """Above the plot, where it hides nothing."""
    if names := axes.get_legend_handles_labels()[1]:
        columns = max(1, 70 // (max(map(len, names)) + 6))
        axes.legend(
            fontsize=8, ncols=columns, loc="lower left", bbox_to_anchor=(-0.02, 1.06), borderaxespad=0
        )
        axes.figure.subplots_adjust(top=0.94 - 0.045 * math.ceil(len(names) / columns))


def _spans_decades(values: Sequence[float]) -> bool:
    return bool(values) and min(values) > 0 and max(values) > LOG_RATIO * min(values)


def _name(factors: Sequence[Factor], row: Row) -> str:
    """As in "uct vs random, planner.exploration=2"."""
    text = ""
    for factor in factors:
        if value := text_of(factor.of(row.settings)):
            if factor.keys == ("opponent",):
                text += f" vs {value}"
            else:
                text += f", {value}" if factor.keys[0] in (*NAMES, MEASURED) else f", {factor.label}={value}"
    return text.lstrip(", ")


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
