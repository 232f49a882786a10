"""`python -m framework report DIR`: one table, CSV file and page over many runs."""

import csv
import math
from argparse import ArgumentParser
from collections.abc import Sequence
from html import escape
from pathlib import Path

from framework import Estimate, Plot, Table, Text, UsageError
from framework.storage import FORMAT, replacing, write_text

from .comparisons import curve_plots, metric_plots
from .factors import text_of
from .over_seeds import SEEDS_FOR_IQM
from .page import page_html, section_html
from .study import MEASURED, Study
from .survey import Setting, StoredRun, find_runs

PLOTS_IN_A_GROUP = 30
STATISTICS = ("mean", "mean_low", "mean_high", "iqm", "iqm_low", "iqm_high")


def report(arguments: Sequence[str]) -> None:
    parser = ArgumentParser(prog="python -m framework report", description="Compare the runs below a folder.")
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--metric", default="", help="the metrics to show, with commas between them")
    parser.add_argument(
        "--output", type=Path, help="the folder for summary.html and summary.csv (default: DIR)"
    )
    given = parser.parse_intermixed_args(arguments)
    folders = [folder.expanduser() for folder in given.folders]
    study = _gather(folders)
    metrics = study.choose_metrics([name.strip() for name in given.metric.split(",") if name.strip()])
    exhibits = _overview(study, metrics)
    print(*exhibits, sep="\n\n", flush=True)

    output = (given.output or folders[0]).expanduser().resolve()
    groups = {metric: list(metric_plots(study, metric)) for metric in metrics}
    groups["Learning curves"] = [plot for plots in curve_plots(study).values() for plot in plots]
    if all(len(groups[metric]) == 1 for metric in metrics):  # side by side, not one to a row
        groups = {"Results": [plot for metric in metrics for plot in groups.pop(metric)]} | groups
    try:
        output.mkdir(parents=True, exist_ok=True)
        _write_csv(study, output / "summary.csv")
        body = [
            *map(section_html, exhibits[:1]),
            *map(_group_html, groups, groups.values()),
            *map(section_html, exhibits[1:]),
        ]
        write_text(
            output / "summary.html",
            page_html(", ".join(folder.resolve().name for folder in folders), "".join(body)),
        )
    except OSError as error:
        raise UsageError(
            f"Cannot write in {output}: {error.strerror}. Name another folder with --output."
        ) from None
    print(f"\nPlots: {output / 'summary.html'}\nEvery metric: {output / 'summary.csv'}")


def _gather(folders: Sequence[Path]) -> Study:
    runs: dict[Path, StoredRun] = {}
    for folder in folders:
        if not (found := {run.folder.resolve(): run for run in find_runs(folder)}):
            problem = "holds no run" if folder.is_dir() else "is not a folder"
            raise UsageError(f"{folder} {problem}. Name a sweep's folder, such as outputs/SWEEP.")
        runs |= found
    study = Study(list(runs.values()))
    if not study.rows:
        raise UsageError(f"No run has a result yet.\n{_left_out(study)}")
    return study


def _overview(study: Study, metrics: list[str]) -> list[Table | Text]:
    counts = {len(row.runs) for row in study.rows}
    with_iqm = max(counts) >= SEEDS_FOR_IQM
    header = [
        *(column.label for column in study.columns),
        "seeds",
        metrics[0],
        *["its IQM"] * with_iqm,
        *metrics[1:],
    ]
    lines = []
    for row in study.rows:
        estimates = [row.mean(metrics[0]), *[row.iqm(metrics[0])] * with_iqm, *map(row.mean, metrics[1:])]
        values = [text_of(column.of(row.settings)) or "-" for column in study.columns]
        lines.append([*values, str(len(row.runs)), *map(_cell, estimates)])
    runs = sum(len(cell.runs) for cell in study.cells)
    exhibits: list[Table | Text] = [
        Table(f"Means of {runs} run{'s' * (runs > 1)}, with 95% intervals", header, lines)
    ]

    notes = []
    if 1 in counts:
        notes.append("With one seed, the interval is the run's own, and leaves out how seeds differ.")
    if counts & {2, 3}:
        notes.append("Two or three seeds say little about their spread, so those intervals are wide.")
    if study.notes:
        notes += [
            "These options differ too, each with its component:",
            *(f"  {note}" for note in study.notes),
        ]
    if notes:
        exhibits.append(Text("Notes", "\n".join(notes)))
    return [*exhibits, _left_out(study)] if study.left_out else exhibits


def _left_out(study: Study) -> Text:
    return Text("Left out", "\n".join(f"{folder}  {problem}" for folder, problem in study.left_out.items()))


def _cell(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "-"
    return f"{estimate.value:.4g}" if math.isnan(estimate.low) else " ".join(estimate.formatted())


def _group_html(title: str, plots: list[Plot]) -> str:
    sections = "".join(map(section_html, plots[:PLOTS_IN_A_GROUP]))
    rest = len(plots) - PLOTS_IN_A_GROUP
    note = f"<p>{rest} more plots are left out. Report on fewer runs to see them.</p>" if rest > 0 else ""
    return f"<h2>{escape(title)}</h2><main>{sections}</main>{note}" if plots else ""


def _write_csv(study: Study, path: Path) -> None:
    """A line for each row and metric, with every key that varied."""
    keys = [*study.varied, *([MEASURED] if len(study.columns) > len(study.factors) else [])]
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, [*keys, "metric", "seeds", *STATISTICS, "format"]))
        for row in study.rows:
            for metric in row.metrics:
                numbers = [
                    number if math.isfinite(number) else None
                    for number in (*row.mean(metric), *row.iqm(metric))
                ]
                writer.writerow(
                    map(_inert, [*map(row.settings.get, keys), metric, len(row.runs), *numbers, FORMAT])
                )


def _inert(value: Setting) -> Setting:
    """A spreadsheet would run text that starts like a formula."""
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )
