"""Evaluators that fit many families."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .episodes import Episodes, EpisodesOptions, Played
    from .log import Log
    from .matches.games import Game, Pairing, replay
    from .matches.match import Match
    from .matches.ratings import Ratings
    from .matches.records import RECORDS, read_games
    from .matches.tournament import Tournament
    from .positions.evaluator import Positions, error_rates
    from .positions.suite import Puzzle, read_positions
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "RECORDS",
    "Episodes",
    "EpisodesOptions",
    "Game",
    "Log",
    "Match",
    "Pairing",
    "Played",
    "Positions",
    "Puzzle",
    "Ratings",
    "Tournament",
    "error_rates",
    "read_games",
    "read_positions",
    "replay",
]


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {
        "episodes": f"{__name__}.episodes:Episodes",
        "match": f"{__name__}.matches.match:Match",
        "positions": f"{__name__}.positions.evaluator:Positions",
        "tournament": f"{__name__}.matches.tournament:Tournament",
    }
