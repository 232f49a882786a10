"""The exploration maze, and the planner that sets its bar."""

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"maze": f"{__name__}.environment:Maze"}


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"frontier": f"{__name__}.frontier:Frontier"}
