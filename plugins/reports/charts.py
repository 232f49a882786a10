"""A chart holds its numbers, so that the page, a paper's figure and its CSV file show the same."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import fill, wrap
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from framework import Estimate, Plot
from framework.registry import registry
from framework.statistics import mean

from .plots import COLOURS
from .survey import Curve
from .unvaried import is_unbounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Lines differ by more than colour, for print in grey.
MARKERS = "os^DvPX*<>"
DASHES = ("-", "--", "-.", ":")
SEEDS_FOR_A_BAND = 4  # fewer are drawn one by one
LOG_RATIO = 20  # an axis whose values span more than this is logarithmic
TICKS = 10
FLATTEST = 0.7  # share of the usual height; a flatter plot looks lost beside others
LEGEND_SIZE = 8  # points
PARTS = r"(, | vs |=)"  # between the keys and names in "uct vs random, planner.exploration=2"


class Point(NamedTuple):
    x: Any  # a number; a category's name; or None for an agent without the key, such as a random player
    estimate: Estimate
    seeds: Sequence[float]  # the value of each


@dataclass(frozen=True)
class Chart(ABC):
    title: str
    metric: str
    x_label: str
    series: Mapping[str, Sequence[Point]]
    looks: Mapping[str, int] = field(default_factory=dict)  # for a series that is in other charts too
    labels: Mapping[str, str] = field(default_factory=dict)  # what to show in place of keys and names
    place: str = ""  # what tells it from the other panels of a figure, such as its game
    is_wide: ClassVar[bool] = False  # whether its names need much room beside the axes

    def plot(self) -> Plot:
        return Plot(self.title, self.draw)

    def draw(self, axes: "Axes") -> None:
        figure: Any = axes.figure
        self.draw_panel(axes, width := figure.get_figwidth())
        if height := self.height(width):
            figure.set_figheight(max(height, FLATTEST * figure.get_figheight()))
        add_legend(figure, self.shown)

    @abstractmethod
    def draw_panel(self, axes: "Axes", width: float) -> None:
        """Without a legend, in a space of that `width` in inches."""

    def height(self, width: float) -> float | None:
        """The inches that it needs at that width, if any will not do."""
        return None

    def names(self) -> set[str]:
        """What `labels` can replace."""
        categories = [point.x for point in self._points() if isinstance(point.x, str)]
        parts = [part for text in (*self.series, *categories) for part in re.split(PARTS, text)[::2]]
        return {self.metric, self.x_label, self.place, *parts} - {""}

    def shown(self, text: str) -> str:
        return "".join(self.labels.get(part, _shortened(part)) for part in re.split(PARTS, text))

    def _points(self) -> list[Point]:
        return [point for points in self.series.values() for point in points]

    def _is_a_score(self) -> bool:
        """Of a match, where a half is even."""
        spans = [own[:1] if is_unbounded(own) else own for _, own, _ in self._points()]
        return self.metric == "score" and not any(min(span) < 0 or max(span) > 1 for span in spans)

    def _ring_unvaried(self, axes: "Axes", place: Callable[[int, Point], tuple[float, float]]) -> None:
        """A point without a bar or a band would pass for exact. `place` is given its number, and itself."""
        rings = [
            (place(number, point), point.estimate)
            for number, point in enumerate(self._points())
            if is_unbounded(point.estimate)
        ]
        if rings:
            places, estimates = zip(*rings, strict=True)
            remark = max(estimates, key=lambda estimate: estimate.could_differ).formatted()[1].strip("()")
            axes.plot(*np.transpose(places), "o", color="grey", fillstyle="none", mew=0.6, ms=7, label=remark)

    def _finish(self, axes: "Axes") -> None:
        left = min((point.x for point in self._points() if point.x is not None), default=0)
        self._ring_unvaried(
            axes, lambda _, point: (left if point.x is None else point.x, point.estimate.value)
        )
        axes.set(xlabel=self.shown(self.x_label), ylabel=self.shown(self.metric))


class Lines(Chart):
    """A metric against a number."""

    joined = True

    def draw_panel(self, axes: "Axes", width: float) -> None:
        for name, points in self.series.items():
            look = self.looks.get(name, 0)
            colour, marker = f"C{look}", MARKERS[look % len(MARKERS)]
            for level in (point.estimate for point in points if point.x is None):
                axes.axhline(level.value, color=colour, linestyle="--", label=name)
                if math.isfinite(level.high - level.low):
                    axes.axhspan(level.low, level.high, color=colour, alpha=0.12, linewidth=0)
            if placed := sorted(point for point in points if point.x is not None):
                x, value, low, high = _columns(placed)
                axes.plot(x, value, marker + "-" * self.joined, color=colour, markersize=4, label=name)
                axes.vlines(x, low, high, color=colour, linewidth=0.8)
                axes.plot([*x, *x], [*low, *high], "_", color=colour, markersize=4)
        _scale_x(axes, [point.x for point in self._points() if point.x is not None], width)
        values = [point.estimate.value for point in self._points()]
        if self.metric.endswith("seconds_per_move") and _spans_decades(values):
            axes.set_yscale("log")
        if self._is_a_score():
            axes.axhline(0.5, color="grey", linewidth=0.8, zorder=1)
            axes.set_ylim(-0.02, 1.02)
        self._finish(axes)


class Scatter(Lines):
    joined = False


class Dots(Chart):
    """A metric by category, with a tick for each seed."""

    is_wide = True

    def height(self, width: float) -> float:
        names = self._names(width)
        return 0.8 + len(names) * (0.1 + 0.13 * max(name.count("\n") + 1 for name in names))

    def draw_panel(self, axes: "Axes", width: float) -> None:
        _lay_out(axes.figure)
        for place, (_, estimate, seeds) in enumerate(self._points()):
            axes.plot(seeds, [place] * len(seeds), "|", color="grey")
            axes.plot([estimate.low, estimate.high], [place] * 2, color="C0")
            axes.plot(estimate.value, place, "o", color="C0", markersize=4)
        names = self._names(width)
        axes.set_yticks(range(len(names)), names, fontsize=LEGEND_SIZE)
        if self._is_a_score():
            axes.axvline(0.5, color="grey", linewidth=0.8, zorder=1)
            axes.set_xlim(-0.02, 1.02)
        axes.set(xlabel=self.shown(self.metric), ylim=(len(names) - 0.5, -0.5))
        self._ring_unvaried(axes, lambda place, point: (point.estimate.value, place))

    def _names(self, width: float) -> list[str]:
        return [_wrapped(self.shown(point.x), int(7 * width)) for point in self._points()]


class Curves(Chart):
    """A metric during training."""

    def draw_panel(self, axes: "Axes", width: float) -> None:
        from matplotlib.ticker import EngFormatter

        for number, (name, points) in enumerate(self.series.items()):
            look, (steps, value, low, high) = self.looks.get(name, number), _columns(points)
            dashes = DASHES[(look + look // len(COLOURS)) % len(DASHES)]
            marker = MARKERS[look % len(MARKERS)] if len(steps) < 30 else None
            axes.plot(steps, value, color=f"C{look}", label=name, ls=dashes, marker=marker, markersize=3)
            if points and 1 < len(points[0].seeds) < SEEDS_FOR_A_BAND:
                seeds = [point.seeds for point in points]
                axes.plot(steps, seeds, color=f"C{look}", ls=dashes, alpha=0.35, linewidth=0.8)
            else:
                axes.fill_between(steps, low, high, color=f"C{look}", alpha=0.15, linewidth=0)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        self._finish(axes)


def add_legend(figure: Any, shown: Callable[[str], str]) -> None:
    """Of the lines in all its panels, and above them, where it hides nothing."""
    handles = {
        name: handle
        for axes in figure.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if handles:
        _lay_out(figure)
        room = int(figure.get_figwidth() * 72 / (0.62 * LEGEND_SIZE))  # characters
        names = [fill(shown(name), room - 6) for name in handles]
        widths = [len(name) + 7 for name in names]
        columns = len(names) if sum(widths) <= room else max(1, room // max(widths))
        figure.legend(
            handles.values(), names, loc="outside upper center", ncols=columns, fontsize=LEGEND_SIZE
        )


def _shortened(key: str) -> str:
    """The kind of a planner's part says enough, as in playout=mast."""
    inner = key.removeprefix("planner.")
    return inner if inner.partition(".")[0] in registry().part_kinds else key


def _wrapped(name: str, width: int) -> str:
    """Lines end between words. Only a word that would crowd out the plot is cut."""
    longest = width * 3 // 2
    words = [word.replace("=", "= ") if len(word) > longest else word for word in name.split()]
    lines = wrap(" ".join(words), width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(fill(line, longest) for line in lines)


def mean_curve(curves: Sequence[Curve]) -> list[Point]:
    """Over the steps that every seed reached. One seed alone has its own interval."""
    if len(curves) == 1:
        return [Point(step, point, [point.value]) for step, point in curves[0].items()]
    first, last = max(map(min, curves)), min(map(max, curves))
    steps = [step for step in curves[0] if first <= step <= last]
    seeds = [np.interp(steps, list(curve), [point.value for point in curve.values()]) for curve in curves]
    return [Point(step, mean(values, "seeds"), values) for step, *values in zip(steps, *seeds, strict=True)]


def _columns(points: Sequence[Point]) -> Any:
    """The x, value, low and high of each."""
    return np.array([(point.x, *point.estimate) for point in points], float).reshape(-1, 4).T


def _lay_out(figure: Any) -> None:
    """From now on the figure makes room for its texts. That takes a second drawing."""
    figure.set_layout_engine("constrained")


def _scale_x(axes: "Axes", places: Sequence[float], width: float) -> None:
    """With few values, each has a tick, and a name unless that would run into the one before."""
    levels = sorted(set(places))
    is_logarithmic = _spans_decades(levels) or _grows_by_factors(levels)
    if is_logarithmic:
        axes.set_xscale("log")
    if not 0 < len(levels) <= TICKS:
        return
    spots = np.log(levels) if is_logarithmic else np.array(levels, float)
    _lay_out(axes.figure)
    character = np.ptp(spots) / (9 * width)  # its width along the axis
    names, taken = [], -math.inf
    for level, spot in zip(levels, spots, strict=True):
        name = f"{level / 1000:g}k" if level >= 1000 and level % 100 == 0 else f"{level:.4g}"
        half = character * len(name) / 2
        names.append(name if spot - half >= taken else "")
        taken = spot + half if names[-1] else taken
    axes.set_xticks(levels, names)
    axes.set_xticks([], minor=True)


def _grows_by_factors(levels: Sequence[float]) -> bool:
    """Whether a few sorted values, such as 250, 500 and 1000, lie more evenly on a logarithmic axis."""
    if not 2 < len(levels) <= TICKS or levels[0] <= 0:
        return False
    linear, logarithmic = (np.diff(spots).min() / np.ptp(spots) for spots in (levels, np.log(levels)))
    return logarithmic > linear


def _spans_decades(values: Sequence[float]) -> bool:
    return bool(values) and min(values) > 0 and max(values) > LOG_RATIO * min(values)
