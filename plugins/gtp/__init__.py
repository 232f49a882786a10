"""The Go Text Protocol, both ways: a planner that is an outside engine, and a command that serves ours."""

from framework import Factory, hookimpl


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"gtp": f"{__name__}.planner:GtpPlayer"}


@hookimpl
def playout_commands() -> dict[str, str]:
    return {"gtp": f"{__name__}.command:serve"}
