"""`python -m framework report DIR`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from framework import UsageError

from .summary import report


def report_command(arguments: Sequence[str]) -> None:
    given = _parse(arguments)
    made = report(
        *given.folders,
        metrics=[name.strip() for name in given.metric.split(",") if name.strip()],
        output=given.output,
        figures=given.figures,
        labels=dict(map(_split_label, given.label)),
        compare=given.compare,
    )
    print(*filter(None, (made.table, made.pooled, made.paired)), *made.remarks, sep="\n\n")
    print(f"\nPlots: {made.page}\nEvery metric: {made.csv}\nLaTeX: {made.latex}")
    print(f"Figures for a paper: {made.figures or 'add --figures'}", flush=True)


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
    add("--compare", nargs=2, default=(), metavar=("A", "B"), help="two settings, as VALUE or KEY=VALUE")
    add("--output", type=Path, metavar="FOLDER", help="where the files go (default: the first DIR)")
    add("--figures", action="store_true", help="also write the plots for a paper, alone and as panels")
    add(
        "--label",
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help="rename a key, metric or agent in plots and LaTeX",
    )
    return parser.parse_intermixed_args(arguments)
