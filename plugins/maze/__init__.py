"""The exploration maze, the planners that set its bar, and its evaluators."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .environment import MAZE, Maze
    from .frontier import Frontier
    from .lookahead import Lookahead
    from .rivals import MazeEpisodes
    from .trials import MazeTrials
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["MAZE", "Frontier", "Lookahead", "Maze", "MazeEpisodes", "MazeTrials"]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"maze": f"{__name__}.environment:Maze"}


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {
        "maze_episodes": f"{__name__}.rivals:MazeEpisodes",
        "maze_trials": f"{__name__}.trials:MazeTrials",
    }


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"frontier": f"{__name__}.frontier:Frontier", "lookahead": f"{__name__}.lookahead:Lookahead"}
