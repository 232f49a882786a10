"""Players that do not search."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .human import Human
    from .uniform import RandomPlayer
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Human", "RandomPlayer"]


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"random": f"{__name__}.uniform:RandomPlayer", "human": f"{__name__}.human:Human"}
