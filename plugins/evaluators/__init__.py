"""Evaluators that fit many families."""

from framework import Factory, hookimpl


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {
        "episodes": f"{__name__}.episodes:Episodes",
        "match": f"{__name__}.matches.match:Match",
        "tournament": f"{__name__}.matches.tournament:Tournament",
    }
