"""The exploration maze, the planner that sets its bar, and its published protocol."""

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"maze": f"{__name__}.environment:Maze"}


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"maze_trials": f"{__name__}.trials:MazeTrials"}


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"frontier": f"{__name__}.frontier:Frontier"}
