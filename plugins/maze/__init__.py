"""The exploration maze, the planner that sets its bar, and its published protocol."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .environment import MAZE, Maze
    from .frontier import Frontier
    from .trials import MazeTrials
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["MAZE", "Frontier", "Maze", "MazeTrials"]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"maze": f"{__name__}.environment:Maze"}


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"maze_trials": f"{__name__}.trials:MazeTrials"}


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"frontier": f"{__name__}.frontier:Frontier"}
