"""Small games in which both players move at once, and a player with a fixed mix."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .factory import BarFactory
    from .fixed import FixedMix
    from .game import DiscountedGame, MarkovGame
    from .grid_game import GridGame
    from .matrix import MatrixGame
    from .soccer import Soccer
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["BarFactory", "DiscountedGame", "FixedMix", "GridGame", "MarkovGame", "MatrixGame", "Soccer"]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    matrices = ("matrix_game", "matching_pennies", "rock_paper_scissors")
    return {
        **dict.fromkeys(matrices, f"{__name__}.matrix:MatrixGame"),
        "factory": f"{__name__}.factory:BarFactory",
        "grid_game": f"{__name__}.grid_game:GridGame",
        "soccer": f"{__name__}.soccer:Soccer",
    }


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"fixed": f"{__name__}.fixed:FixedMix"}
