"""`python -m framework report DIR`: one table, CSV file and page over many runs."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from framework import Estimate, Table, Text, UsageError, suggest
from framework.storage import write_text

from .charts import Chart
from .comparisons import curve_charts, metric_charts
from .exports import write_figures, write_table
from .factors import NAMES, text_of
from .over_seeds import SEEDS_FOR_IQM
from .page import card_of, cards_html, details_html, page_html
from .study import Study
from .survey import StoredRun, find_runs, text_of_estimate
from .unvaried import is_unbounded

PLOTS_IN_A_GROUP, FOLDERS_NAMED = 30, 5

Groups = dict[str, list[Chart]]  # by heading


@dataclass(frozen=True)
class Report:
    table: Table  # a row for each config, with means over its seeds
    remarks: list[Text]  # notes, and the runs that were left out
    page: Path
    csv: Path  # every metric of every row
    figures: Path | None


def report_command(arguments: Sequence[str]) -> None:
    given = _parse(arguments)
    metrics = [name.strip() for name in given.metric.split(",") if name.strip()]
    labels = dict(map(_split_label, given.label))
    made = report(*given.folders, metrics=metrics, output=given.output, figures=given.figures, labels=labels)
    print(made.table, *made.remarks, sep="\n\n")
    print(f"\nPlots: {made.page}\nEvery metric: {made.csv}")
    print(f"Figures for a paper: {made.figures or 'add --figures'}", flush=True)


def report(
    *folders: Path | str,
    metrics: Sequence[str] | str = (),
    output: Path | str | None = None,
    figures: bool = False,
    labels: Mapping[str, str] | None = None,
) -> Report:
    """Compare the runs below `folders`, and write summary.html and summary.csv.

    `metrics` are those to show (default: the first few), and `output` is where the files go (default: the
    first folder). `figures` also writes each plot for a paper. `labels` renames keys, metrics and agents
    in the plots.
    """
    if not folders:
        raise UsageError("Name a folder of runs to report on, such as a sweep's.")
    roots = [Path(folder).expanduser() for folder in folders]
    output = Path(output or roots[0]).expanduser().resolve()
    study = _gather(roots)
    shown = study.choose_metrics([metrics] if isinstance(metrics, str) else metrics)
    groups = _labelled(_charts(study, shown), dict(labels or {}))
    table, remarks = _overview(study, shown)

    common = "\n".join(f"{key}: {text_of(value) or 'null'}" for key, value in study.common.items())
    body = [
        cards_html([card_of(table)]),
        *map(_group_html, groups, groups.values()),
        cards_html([*map(card_of, remarks)]),
        details_html("The same in every run", common),
    ]
    title = ", ".join(folder.resolve().name for folder in roots)
    try:
        output.mkdir(parents=True, exist_ok=True)
        write_table(study, output / "summary.csv")
        write_text(output / "summary.html", page_html(title, "".join(body)))
        if figures:
            write_figures([chart for charts in groups.values() for chart in charts], output / "figures")
    except OSError as error:
        raise UsageError(
            f"Cannot write in {output}: {error.strerror}. Name another folder with --output."
        ) from None
    return Report(
        table,
        remarks,
        output / "summary.html",
        output / "summary.csv",
        output / "figures" if figures else None,
    )


def _split_label(label: str) -> tuple[str, str]:
    name, equals, text = map(str.strip, label.partition("="))
    if not equals:
        raise UsageError(f"--label {label} is not of the form NAME=TEXT, as in --label 'uct=Plain UCT'.")
    return name, text


def _parse(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(prog="python -m framework report", description="Compare the runs below a folder.")
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR")
    add("--metric", default="", help="the metrics to show, with commas between them")
    add("--output", type=Path, metavar="FOLDER", help="where the files go (default: the first DIR)")
    add("--figures", action="store_true", help="also write each plot at column width, as PDF, SVG and CSV")
    add(
        "--label",
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help="rename a key, metric or agent in plots",
    )
    return parser.parse_intermixed_args(arguments)


def _charts(study: Study, metrics: list[str]) -> Groups:
    groups = {metric: list(metric_charts(study, metric)) for metric in metrics}
    if all(len(charts) == 1 for charts in groups.values()):  # side by side, not one to a row
        groups = {"Results": [chart for (chart,) in groups.values()]}
    return groups | {
        "Learning curves": sorted(curve_charts(study), key=lambda chart: chart.metric not in metrics)
    }


def _labelled(groups: Groups, labels: dict[str, str]) -> Groups:
    names = sorted({name for charts in groups.values() for chart in charts for name in chart.names()})
    for name in labels:
        if name not in names:
            raise UsageError(f"No plot shows the name {name}. {suggest(name, names)}")
    return {title: [replace(chart, labels=labels) for chart in charts] for title, charts in groups.items()}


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


def _overview(study: Study, metrics: list[str]) -> tuple[Table, list[Text]]:
    columns = [*study.factors, *study.measured]
    counts = {len(row.runs) for row in study.rows}
    with_iqm = max(counts) >= SEEDS_FOR_IQM
    header = [
        *(column.label for column in columns),
        "seeds",
        metrics[0],
        *["its IQM"] * with_iqm,
        *metrics[1:],
    ]
    lines = []
    footnotes: list[str] = []

    def cell(estimate: Estimate) -> str:
        if not is_unbounded(estimate):
            return text_of_estimate(estimate)
        value, remark = estimate.formatted()
        if remark not in footnotes:
            footnotes.append(remark)
        return f"{value} (note {footnotes.index(remark) + 1})"

    for row in study.rows:
        estimates = [row.mean(metrics[0]), *[row.iqm(metrics[0])] * with_iqm, *map(row.mean, metrics[1:])]
        values = [text_of(column.of(row.settings)) or "-" for column in columns]
        lines.append([*values, str(len(row.runs)), *map(cell, estimates)])
    runs = sum(len(cell.runs) for cell in study.cells)
    table = Table(f"Means of {runs} run{'s' * (runs > 1)}, with 95% intervals", header, lines)

    notes = [f"Note {number}: {remark.strip('()')}." for number, remark in enumerate(footnotes, 1)]
    if shared := [f"{key}={study.common[key]}" for key in NAMES if key in study.common]:
        notes.append(f"Every run has {' '.join(shared)}.")
    if 1 in counts:
        notes.append("With one seed, the interval is the run's own, and leaves out how seeds differ.")
    if counts & {2, 3}:
        notes.append("Two or three seeds say little about their spread, so those intervals are wide.")
    if study.notes:
        notes += [
            "These options differ too, each with its component:",
            *(f"  {note}" for note in study.notes),
        ]
    remarks = [Text("Notes", "\n".join(notes))] if notes else []
    return table, [*remarks, _left_out(study)] if study.left_out else remarks


def _left_out(study: Study) -> Text:
    by_problem = defaultdict(list)
    for folder, problem in study.left_out.items():
        by_problem[problem].append(str(folder))
    lines = []
    for problem, folders in by_problem.items():
        rest = f" and {len(folders) - FOLDERS_NAMED} more" * (len(folders) > FOLDERS_NAMED)
        lines.append(f"{', '.join(folders[:FOLDERS_NAMED])}{rest}  {problem}")
    return Text("Left out", "\n".join(lines))


def _group_html(title: str, charts: list[Chart]) -> str:
    sections = cards_html([card_of(chart.plot()) for chart in charts[:PLOTS_IN_A_GROUP]])
    rest = len(charts) - PLOTS_IN_A_GROUP
    note = f"<p>{rest} more plots are left out. --figures writes them all.</p>" if rest > 0 else ""
    return f"<h2>{escape(title)}</h2>{sections}{note}" if charts else ""
