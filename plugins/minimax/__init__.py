"""Exact search to a depth: minimax and alpha-beta."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .planners import AlphaBeta, Minimax
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["AlphaBeta", "Minimax"]


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"minimax": f"{__name__}.planners:Minimax", "alpha_beta": f"{__name__}.planners:AlphaBeta"}
