"""A report over many runs: its tables, its page and its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from framework import Table, Text, UsageError, suggest
from framework.storage import write_text

from .charts import Chart
from .comparisons import curve_charts, metric_charts
from .exports import write_figures, write_findings, write_table
from .factors import text_of
from .findings import Findings, Footnotes
from .latex import tabular
from .overview import left_out, overview
from .page import card_of, cards_html, details_html, page_html
from .paired import find_contrast, paired_findings
from .pooled import pooled_findings, pooled_rows
from .study import Row, Study
from .survey import StoredRun, find_runs

PLOTS_IN_A_GROUP = 30

Groups = dict[str, list[Chart]]  # by heading


@dataclass(frozen=True)
class Report:
    table: Table  # a row for each config, with means over its seeds
    remarks: list[Text]  # notes, and the runs that were left out
    page: Path
    csv: Path  # every metric of every row
    figures: Path | None
    latex: Path  # of `table`
    pooled: Table | None  # a row for each setting, over its games
    paired: Table | None  # the differences between two settings


def report(
    *folders: Path | str,
    metrics: Sequence[str] | str = (),
    output: Path | str | None = None,
    figures: bool = False,
    labels: Mapping[str, str] | None = None,
    compare: Sequence[str] = (),
) -> Report:
    """Compare the runs below `folders`, and write summary.html, summary.csv and summary.tex.

    `metrics` are those to show (default: the first few), and `output` is where the files go (default: the
    first folder). `figures` also writes the plots for a paper. `labels` renames keys, metrics and agents
    in the plots and in LaTeX. `compare` names two settings to pair by seed, as in ("uct", "grave").
    """
    if not folders:
        raise UsageError("Name a folder of runs to report on, such as a sweep's.")
    roots, labels = [Path(folder).expanduser() for folder in folders], dict(labels or {})
    output = Path(output or roots[0]).expanduser().resolve()
    study = _gather(roots)
    shown = study.choose_metrics([metrics] if isinstance(metrics, str) else metrics)
    # Only shares have one scale in every game. Whoever names another metric vouches for it.
    poolable = shown if metrics else [name for name in shown if study.is_share(name)]
    pooled = pooled_rows(study) if poolable else []

    findings = {"summary": overview(study, shown)}
    if pooled:
        findings["pooled"] = pooled_findings(study, pooled, poolable)
    if (contrast := find_contrast(study, compare)) and (
        paired := paired_findings(study, contrast, shown, poolable)
    ).rows:
        findings["paired"] = paired
    groups = _charts(study, {name: pooled if name in poolable else [] for name in shown})
    groups = _labelled(groups, findings["summary"], labels)

    footnotes = Footnotes()
    tables = {name: footnotes.table(own) for name, own in findings.items()}
    notes = [*footnotes.notes(), *(note for own in findings.values() for note in own.notes)]
    remarks = [Text("Notes", "\n".join(notes))] * bool(notes) + [left_out(study)] * bool(study.left_out)
    title = ", ".join(folder.resolve().name for folder in roots)
    try:
        output.mkdir(parents=True, exist_ok=True)
        write_table(study, output / "summary.csv")
        for name, own in findings.items():
            stem = "summary" if name == "summary" else f"summary_{name}"
            write_text(output / f"{stem}.tex", tabular(own, labels))
            if name != "summary":
                write_findings(own, output / f"{stem}.csv")
        write_text(
            output / "summary.html", page_html(title, _body(study, [*tables.values()], groups, remarks))
        )
        if figures:
            write_figures(groups, output / "figures")
    except OSError as error:
        raise UsageError(
            f"Cannot write in {output}: {error.strerror}. Name another folder with --output."
        ) from None
    return Report(
        tables["summary"],
        remarks,
        output / "summary.html",
        output / "summary.csv",
        output / "figures" if figures else None,
        output / "summary.tex",
        tables.get("pooled"),
        tables.get("paired"),
    )


def _gather(folders: Sequence[Path]) -> Study:
    runs: dict[Path, StoredRun] = {}
    for folder in folders:
        if not (found := {run.folder.resolve(): run for run in find_runs(folder)}):
            problem = "holds no run" if folder.is_dir() else "is not a folder"
            raise UsageError(f"{folder} {problem}. Name a sweep's folder, such as outputs/SWEEP.")
        runs |= found
    study = Study(list(runs.values()))
    if not study.rows:
        raise UsageError(f"No run has a result yet.\n{left_out(study)}")
    return study


def _charts(study: Study, pooled: Mapping[str, Sequence[Row]]) -> Groups:
    """`pooled` has the metrics to show, each with its rows over games. One such row alone makes no plot."""
    groups = {
        metric: list(metric_charts(study, metric, rows if len(rows) > 1 else []))
        for metric, rows in pooled.items()
    }
    if all(len(charts) == 1 for charts in groups.values()):  # side by side, not one to a row
        groups = {"Results": [chart for (chart,) in groups.values()]}
    curves = sorted(curve_charts(study), key=lambda chart: chart.metric not in pooled)
    return groups | {"Learning curves": curves} if curves else groups


def _labelled(groups: Groups, table: Findings, labels: dict[str, str]) -> Groups:
    names = {name for charts in groups.values() for chart in charts for name in chart.names()}
    names |= {cell for row in (table.header, *table.rows) for cell in row if isinstance(cell, str)}
    for name in labels:
        if name not in names:
            raise UsageError(f"No plot or table shows the name {name}. {suggest(name, sorted(names - {''}))}")
    return {title: [replace(chart, labels=labels) for chart in charts] for title, charts in groups.items()}


def _body(study: Study, tables: Sequence[Table], groups: Groups, remarks: Sequence[Text]) -> str:
    """A plot never has a heading, and so a row, to itself."""
    cards, html = [*map(card_of, tables)], ""
    for title, charts in groups.items():
        if len(charts) > 1 and len(groups) > 1:
            html, cards = f"{html}{cards_html(cards)}<h2>{escape(title)}</h2>", []
        cards += [card_of(chart.plot()) for chart in charts[:PLOTS_IN_A_GROUP]]
        if (rest := len(charts) - PLOTS_IN_A_GROUP) > 0:
            cards.append(card_of(Text(f"{rest} more plots are left out", "--figures writes them all.")))
    common = "\n".join(f"{key}: {text_of(value) or 'null'}" for key, value in study.common.items())
    return html + cards_html([*cards, *map(card_of, remarks)]) + details_html("The same in every run", common)
