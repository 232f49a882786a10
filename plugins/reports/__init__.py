"""A run's report.html."""

from collections.abc import Sequence

from framework import Result, hookimpl


@hookimpl
def playout_finish(result: Result, sections: Sequence[str]) -> None:
    from .page import write_report

    write_report(result, sections)
