"""What a tournament's games say of each player: metrics, tables and a plot."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from framework import Estimate, Exhibit, Plot, Table, Text

from .games import Game, Pairing
from .ratings import PRIOR_SPREAD, Ratings
from .scores import effective_games, mean_score, seconds_per_move, wilson
from .views import tally, truncated

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Standings:
    """Players are numbered as in `names`. A match stands under the numbers of its agent and opponent."""

    def __init__(
        self,
        names: Sequence[str],
        matches: Mapping[tuple[int, int], tuple[Pairing, Sequence[Game]]],
        anchor: int | None,
    ) -> None:
        self._names = names
        self._zero = "the mean" if anchor is None else names[anchor]
        self._games: list[list[Game]] = [[] for _ in names]  # each player's, with that player as the agent
        self._shares, self._worth = np.zeros((2, len(names), len(names)))
        for (one, other), (pairing, games) in matches.items():
            self._games[one] += games
            self._games[other] += [game.for_opponent() for game in games]
            share = mean_score(games)
            self._shares[one, other], self._shares[other, one] = share, 1 - share
            self._worth[one, other] = self._worth[other, one] = effective_games(games, pairing)
        self._ratings = Ratings(self._shares * self._worth)
        self.order = self._ratings.order
        self._elo = [self._ratings.difference(player, anchor) for player in range(len(names))]

    def metrics(self, player: int) -> dict[str, Estimate]:
        return {"elo": self._elo[player], "score": self._score(player)}

    def counts(self, player: int) -> dict[str, int]:
        games = self._games[player]
        return tally(games) | {"games": len(games), "truncated": truncated(games)}

    def rank(self, player: int) -> int:
        """From 1. Equal ratings share the better rank."""
        return 1 + sum(other.value > self._elo[player].value + 0.01 for other in self._elo)

    def exhibits(self) -> list[Exhibit]:
        plot = Plot("Ratings, with 95% intervals", self._draw)
        return [self._ranking(), plot, self._cross_table(), *self._caveat()]

    def _score(self, player: int) -> Estimate:
        """Each pairing weighs the same, so the harmonic mean of their worths counts."""
        worths = np.delete(self._worth[player], player)
        return wilson(mean_score(self._games[player]), len(worths) ** 2 / float((1 / worths).sum()))

    def _ranking(self) -> Table:
        leads = {player: self._ratings.difference(player, below) for player, below in pairwise(self.order)}
        rows = [
            (
                str(self.rank(player)),
                self._names[player],
                _whole(self._elo[player]),
                _whole(leads[player]) if player in leads else "",
                f"{1000 * seconds_per_move(self._games[player]).value:,.2f}",
                str(truncated(self._games[player])),
            )
            for player in self.order
        ]
        return Table(
            f"Standings, with {self._zero} at 0 Elo",
            ("", "player", "Elo", "lead over the next", "ms a move", "truncated"),
            rows,
        )

    def _cross_table(self) -> Table:
        def cell(player: int, other: int) -> str:
            if player == other:
                return ""
            estimate = wilson(self._shares[player, other], self._worth[player, other])
            return _whole(Estimate(*(100 * share for share in estimate)))

        names = [self._names[player] for player in self.order]
        rows = [
            (name, *(cell(player, other) for other in self.order))
            for name, player in zip(names, self.order, strict=True)
        ]
        return Table("Cross table: the row's score against the column, in %", ("", *names), rows)

    def _caveat(self) -> list[Text]:
        """Where the best few won every game against the rest, only the prior limits the gap."""
        gaps = [
            f"{self._names[self.order[cut]]} up to {self._names[self.order[cut - 1]]}"
            for cut in range(1, len(self.order))
            if not self._shares[np.ix_(self.order[cut:], self.order[:cut])].any()
        ]
        lines = [
            *(f"No game was won or drawn across the gap from {gap}." for gap in gaps),
            "Games set only a lower bound on such a gap.",
            f"Its size and its upper bound rest on a prior (ratings spread by {PRIOR_SPREAD} Elo).",
            "Add an entrant of a strength in between to measure it.",
        ]
        return [Text("Perfect scores", "\n".join(lines))] if gaps else []

    def _draw(self, axes: "Axes") -> None:
        values, lows, highs = np.array([self._elo[player] for player in self.order]).T
        rows, names = range(len(values)), [self._names[player] for player in self.order]
        axes.errorbar(values, rows, xerr=(values - lows, highs - values), fmt="o", capsize=3)
        axes.set_yticks(rows, names)
        axes.set(xlabel=f"Elo above {self._zero}", ylim=(len(rows) - 0.5, -0.5))
        axes.figure.set_figheight(max(3.8, 0.2 * len(rows)))  # type: ignore[union-attr]
        axes.figure.subplots_adjust(left=min(0.5, 0.06 + 0.016 * max(map(len, names))))


def _whole(estimate: Estimate) -> str:
    value, low, high = map(round, estimate)
    if low == high:  # rounding must not close an interval
        low, high = math.floor(estimate.low), math.ceil(estimate.high)
    return f"{value} [{low}, {high}]" if estimate.low < estimate.high else str(value)
