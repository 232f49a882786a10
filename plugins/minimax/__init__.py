"""Exact search to a depth: minimax and alpha-beta."""

from framework import Factory, hookimpl


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"minimax": f"{__name__}.planners:Minimax", "alpha_beta": f"{__name__}.planners:AlphaBeta"}
