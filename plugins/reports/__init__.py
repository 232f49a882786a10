"""A run's report.html, and the `report` command that compares many runs."""

from collections.abc import Sequence

from framework import Result, hookimpl


@hookimpl
def playout_commands() -> dict[str, str]:
    return {"report": f"{__name__}.summary:report"}


@hookimpl
def playout_finish(result: Result, sections: Sequence[str]) -> None:
    from .page import write_report

    write_report(result, sections)
