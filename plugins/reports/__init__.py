"""A run's report.html, and the `report` command that compares many runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from framework import Result, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .summary import Report, report
    from .survey import problem_of, read_run, text_of_estimate
    from .unvaried import is_unbounded
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Report", "is_unbounded", "problem_of", "read_run", "report", "text_of_estimate"]


@hookimpl
def playout_commands() -> dict[str, str]:
    return {"report": f"{__name__}.command:report_command"}


@hookimpl
def playout_finish(result: Result, sections: Sequence[str]) -> None:
    from .page import write_report

    write_report(result, sections)
