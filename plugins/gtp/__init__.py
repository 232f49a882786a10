"""The Go Text Protocol, both ways: a planner that is an outside engine, and a command that serves ours."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .planner import GtpPlayer
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["GtpPlayer"]


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"gtp": f"{__name__}.planner:GtpPlayer"}


@hookimpl
def playout_commands() -> dict[str, str]:
    return {"gtp": f"{__name__}.command:serve"}
