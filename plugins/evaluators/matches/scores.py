"""Scores, Elo and time per move, with intervals that count linked games for no more than they tell."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from framework import Estimate, notify
from framework.statistics import Z, proportion, unvaried, varies

from .games import Game, Pairing


class Repeats:
    """Tells which games had to repeat another. Those that repeat one by luck are fair samples."""

    def __init__(self, pairing: Pairing, games: Iterable[Game] = ()) -> None:
        self._pairing = pairing
        self._games = 0
        self._starts: set[Hashable] = set()
        self._courses: set[Hashable] = set()
        for game in games:
            self.add(game)

    def add(self, game: Game) -> None:
        if not (self._pairing.env.chance or self._pairing.env.noisy):
            self._games += 1
            self._starts.add((game.agent_seat, game.moves[: game.opening]))
            self._courses.add(_course(game))

    @property
    def copies(self) -> int:
        # An agent may be deterministic without saying so: then each start has led to one course.
        is_forced = self._pairing.deterministic or len(self._starts) == len(self._courses)
        return self._games - len(self._courses) if is_forced else 0


def score(games: Sequence[Game], pairing: Pairing, discount: float = 1.0) -> Estimate:
    """The agent's mean score, with Wilson's interval over the effective number of games times `discount`."""
    return wilson(mean_score(games), discount * effective_games(games, pairing))


def mean_score(games: Sequence[Game]) -> float:
    return sum(game.score for game in games) / len(games)


def wilson(share: float, games: float) -> Estimate:
    return proportion(share * games, games)._replace(value=share)  # type: ignore[arg-type]


def effective_games(games: Sequence[Game], pairing: Pairing) -> int:
    """How many independent games would tell as much.

    Games that share an opening, or are copies, form a cluster. The spread between clusters says what they
    are worth (Kish's design effect), from one game per cluster to one per distinct game.
    """
    copies = Repeats(pairing, games).copies
    pairs = defaultdict(list)
    for game in games:
        pairs[game.number // 2 if pairing.paired or copies else game.number].append(game)
    clusters: dict[Hashable, list[float]] = defaultdict(list)
    for number, pair in pairs.items():
        clusters[tuple(map(_course, pair)) if copies else number] += [game.score for game in pair]

    share = mean_score(games)
    variance = sum((sum(own) - share * len(own)) ** 2 for own in clusters.values()) / len(games) ** 2
    worth = share * (1 - share) / max(variance, 1e-30)
    return min(max(int(worth), len(clusters)), len(games) - copies)


def mention_copies(copies: int, games: int) -> None:
    if copies:
        notify(
            f"{copies} of {games} games are copies, so they do not narrow the intervals. "
            "A larger evaluator.openings gives more varied games."
        )


def elo(score: Estimate) -> Estimate:
    """The rating difference at which that score is expected; infinite for a score of 0 or 1."""

    def difference(share: float) -> float:
        return (
            400 * math.log10(share / (1 - share)) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)
        )

    return Estimate(*map(difference, score))


def seconds_per_move(games: Sequence[Game]) -> Estimate:
    """All of the agent's time over all of its moves, with the interval of a ratio over games."""
    spent = [(game.seconds[game.agent_seat], game.decisions[game.agent_seat]) for game in games]
    moves = sum(count for _, count in spent)
    ratio = sum(seconds for seconds, _ in spent) / moves if moves else math.nan
    by_game = [seconds / count for seconds, count in spent if count]
    if len(by_game) < 2:
        return Estimate(ratio, 0.0, math.inf)
    if not varies(by_game):  # a coarse clock
        return unvaried(ratio, len(by_game), "games")
    squares = sum((seconds - ratio * count) ** 2 for seconds, count in spent)
    margin = Z * math.sqrt(squares * len(spent) / (len(spent) - 1)) / moves
    return Estimate(ratio, max(ratio - margin, 0.0), ratio + margin)


def _course(game: Game) -> Hashable:
    return game.agent_seat, game.moves, game.returns
