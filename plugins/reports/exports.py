"""Files for other programs: tables as CSV, and each chart as a figure with its numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from framework import Estimate, Plot
from framework.statistics import Unvaried
from framework.storage import replacing, write_csv

from .charts import Chart
from .findings import Findings
from .panels import MOST_PANELS, panels
from .plots import PAPER, drawn
from .study import Study

MEAN, IQM = ("mean", "mean_low", "mean_high"), ("iqm", "iqm_low", "iqm_high")


def write_table(study: Study, path: Path) -> None:
    """A line for each row and metric, with every key that varied."""
    keys = [*study.varied, *(factor.label for factor in study.measured)]
    lines = (
        [*map(row.settings.get, keys), metric, len(row.runs), *mean, *row.iqm(metric), _share(mean)]
        for row in study.rows
        for metric, mean in zip(row.metrics, map(row.mean, row.metrics), strict=True)
    )
    write_csv(path, [*keys, "metric", "seeds", *MEAN, *IQM, "could_differ"], lines)


def write_findings(findings: Findings, path: Path) -> None:
    """A line for each estimate, after the texts of its row."""
    texts = sum(isinstance(cell, str) for cell in findings.rows[0])
    lines = (
        [*row[:texts], metric, *cell, _share(cell)]
        for row in findings.rows
        for metric, cell in zip(findings.header, row, strict=True)
        if isinstance(cell, Estimate)
    )
    write_csv(path, [*findings.header[:texts], "metric", *MEAN, "could_differ"], lines)


def write_figures(groups: Mapping[str, Sequence[Chart]], folder: Path) -> None:
    """Each chart alone, and the charts under each heading as the panels of one figure."""
    folder.mkdir(exist_ok=True)
    uses: Counter[str] = Counter()

    def write(plot: Plot) -> Path:
        stem = re.sub(r"\W+", "_", plot.title)[:150].lower()
        uses[stem] += 1
        path = folder / (stem if uses[stem] == 1 else f"{stem}-{uses[stem]}")
        for suffix in ("pdf", "svg"):
            with replacing(path.with_suffix(f".{suffix}")) as draft:
                draft.write_bytes(drawn(plot, PAPER, suffix))
        return path

    for heading, charts in groups.items():
        for chart in charts:
            _write_points(chart, write(chart.plot()).with_suffix(".csv"))
        for first in range(0, len(charts) - 1, MOST_PANELS):
            write(panels(f"{heading} panels", charts[first : first + MOST_PANELS]))


def _write_points(chart: Chart, path: Path) -> None:
    lines = (
        [name, point.x, chart.metric, len(point.seeds), *point.estimate, _share(point.estimate)]
        for name, points in chart.series.items()
        for point in points
    )
    write_csv(path, ["line", chart.x_label or "row", "metric", "seeds", *MEAN, "could_differ"], lines)


def _share(estimate: Estimate) -> float | None:
    return estimate.could_differ if isinstance(estimate, Unvaried) else None
