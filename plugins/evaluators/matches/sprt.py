"""Stopping a match early, by a sequential probability ratio test (Wald 1945).

The unit is a pair of games, one in each seat, which scores 0, 1/4, 1/2, 3/4 or 1. Each hypothesis fixes
only the mean score, and takes the likeliest shares of the five results that have that mean. So draws, a
strong first seat and shared openings need no model.
"""

import math
from collections import Counter
from collections.abc import Mapping
from statistics import NormalDist
from typing import TYPE_CHECKING

from framework import Plot, Run, Text
from framework.statistics import Z

from .games import Game, Pairing
from .scores import Repeats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LOW, UNDECIDED, HIGH = -1, 0, 1
# A test stops when luck has run one way, so a plain 95% interval would miss too often. A 99% one holds the
# truth 95 times in 100 or more, and is a 95% one over this share of the games.
STOPPING_DISCOUNT = (Z / NormalDist().inv_cdf(0.995)) ** 2
PATIENCE = 100  # pairs of copies in a row, after which no new game is expected


class Sprt:
    """Whether the agent's lead in Elo is `low` or `high`, wrong with a chance of `error` if it is either."""

    def __init__(self, low: float, high: float, error: float) -> None:
        self.low, self.high, self.error = low, high, error
        self.bound = math.log((1 - error) / error)
        self.ratio = 0.0  # the log of how much likelier `high` makes the pairs than `low` does
        self._counts: Counter[float] = Counter()

    def add(self, pair_score: float) -> None:
        self._counts[pair_score] += 1
        against_low, against_high = (
            evidence_against(1 / (1 + 10 ** (-lead / 400)), self._counts) for lead in (self.low, self.high)
        )
        self.ratio = against_low - against_high

    @property
    def verdict(self) -> int:
        return HIGH if self.ratio >= self.bound else LOW if self.ratio <= -self.bound else UNDECIDED


def evidence_against(mean: float, counts: Mapping[float, int]) -> float:
    """The log-likelihood that counted scores lose when their distribution on [0, 1] must have that mean.

    By duality it is the log wealth of the best constant bet against the mean, which is concave in the bet.
    """
    gains = [(score - mean, count) for score, count in counts.items()]
    least, most, bet = -1 / (1 - mean), 1 / mean, 0.0  # a larger bet could lose more than everything
    for _ in range(100):
        gradient = sum(count * gain / (1 + bet * gain) for gain, count in gains)
        curvature = sum(count * (gain / (1 + bet * gain)) ** 2 for gain, count in gains)
        least, most = (bet, most) if gradient > 0 else (least, bet)
        if abs(gradient) < 1e-9 or most - least < 1e-9:
            break
        newton = bet + gradient / curvature
        bet = newton if least < newton < most else (least + most) / 2
    return sum(count * math.log1p(bet * gain) for gain, count in gains)


class Referee:
    """Follows a match's games in the order of their numbers, so that workers cannot change where it stops."""

    def __init__(self, test: Sprt, pairing: Pairing) -> None:
        self._test = test
        self._pairing = pairing
        self._repeats = Repeats(pairing)
        self._pair: list[Game] = []
        self._copied_pairs = 0  # in a row
        self._ratios = {0: 0.0}  # by games played

    def stops_after(self, game: Game) -> bool:
        self._pair.append(game)
        if len(self._pair) < 2:
            return False
        (first, second), self._pair = self._pair, []
        copies = self._repeats.copies
        self._repeats.add(first)
        self._repeats.add(second)
        if self._repeats.copies == copies + 2:
            self._copied_pairs += 1
        else:
            self._copied_pairs = 0
            self._test.add((first.score + second.score) / 2)
        self._ratios[game.number + 1] = self._test.ratio
        return self._test.verdict != UNDECIDED or self._copied_pairs == PATIENCE

    def report(self, run: Run) -> dict[str, float]:
        run.show(Text("Sequential test", self._conclusion()))
        run.show(Plot("The test's evidence, game by game", self._draw))
        return {"sprt": self._test.verdict, "sprt_llr": self._test.ratio}

    def _conclusion(self) -> str:
        test, pairing, games = self._test, self._pairing, max(self._ratios)
        if test.verdict == UNDECIDED:
            key = "openings" if self._copied_pairs == PATIENCE else "games"
            return f"Undecided after {games} games. Raise evaluator.{key}."
        chosen, other = (test.high, test.low) if test.verdict == HIGH else (test.low, test.high)
        return (
            f"After {games} games, the lead of {' over '.join(pairing.names)} "
            f"is nearer to {chosen:g} Elo than to {other:g} (error rate {test.error:g})."
        )

    def _draw(self, axes: "Axes") -> None:
        test = self._test
        axes.plot(list(self._ratios), list(self._ratios.values()), linewidth=1)
        for level, lead in ((test.bound, test.high), (-test.bound, test.low)):
            axes.axhline(level, color="gray", linestyle="--", linewidth=1)
            axes.text(0, level, f"accept {lead:g} Elo", va="bottom", color="gray")
        axes.set(xlabel="games", ylabel="log-likelihood ratio")
        axes.margins(y=0.1)
        axes.locator_params(axis="x", integer=True)
