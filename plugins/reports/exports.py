"""Files for other programs: the table as CSV, and each chart as a figure with its numbers."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from framework import Estimate
from framework.statistics import Unvaried
from framework.storage import FORMAT, replacing

from .charts import Chart
from .plots import PAPER, drawn
from .study import Study
from .survey import Setting

MEAN, IQM = ("mean", "mean_low", "mean_high"), ("iqm", "iqm_low", "iqm_high")


def write_table(study: Study, path: Path) -> None:
    """A line for each row and metric, with every key that varied."""
    keys = [*study.varied, *(factor.label for factor in study.measured)]
    lines = (
        [*map(row.settings.get, keys), metric, len(row.runs), *mean, *row.iqm(metric), _share(mean)]
        for row in study.rows
        for metric, mean in zip(row.metrics, map(row.mean, row.metrics), strict=True)
    )
    _write_csv(path, [*keys, "metric", "seeds", *MEAN, *IQM, "could_differ"], lines)


def write_figures(charts: Sequence[Chart], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    uses: Counter[str] = Counter()
    for chart in charts:
        stem = re.sub(r"\W+", "_", chart.title)[:150].lower()
        uses[stem] += 1
        path = folder / (stem if uses[stem] == 1 else f"{stem}-{uses[stem]}")
        for suffix in ("pdf", "svg"):
            with replacing(path.with_suffix(f".{suffix}")) as draft:
                draft.write_bytes(drawn(chart.plot(), PAPER, suffix))
        lines = (
            [name, point.x, chart.metric, len(point.seeds), *point.estimate, _share(point.estimate)]
            for name, points in chart.series.items()
            for point in points
        )
        header = ["line", chart.x_label or "row", "metric", "seeds", *MEAN, "could_differ"]
        _write_csv(path.with_suffix(".csv"), header, lines)


def _share(estimate: Estimate) -> float | None:
    return estimate.could_differ if isinstance(estimate, Unvaried) else None


def _write_csv(path: Path, header: Sequence[str], lines: Iterable[Sequence[Setting]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*map(_cell, header), "format"])
        writer.writerows([*map(_cell, line), FORMAT] for line in lines)


def _cell(value: Setting) -> Setting:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return None if isinstance(value, float) and not math.isfinite(value) else value
