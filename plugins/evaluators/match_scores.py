"""Scores, Elo and time per move, with intervals that count linked games for no more than they tell."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from framework import Estimate
from framework.statistics import Z, proportion

from .match_games import Game, Pairing


def score(games: Sequence[Game], pairing: Pairing) -> Estimate:
    """The agent's mean score, with Wilson's interval over the effective number of games.

    Games that share an opening, or are copies, form a cluster. The spread between clusters says how many
    independent games they are worth (Kish's design effect), from one per cluster to one per distinct game.
    """
    copies = count_copies(games, pairing)
    pairs = defaultdict(list)
    for game in games:
        pairs[game.number // 2 if pairing.paired or copies else game.number].append(game)
    clusters: dict[Hashable, list[float]] = defaultdict(list)
    for number, pair in pairs.items():
        clusters[tuple(map(_course, pair)) if copies else number] += [game.score for game in pair]

    share = sum(game.score for game in games) / len(games)
    variance = sum((sum(own) - share * len(own)) ** 2 for own in clusters.values()) / len(games) ** 2
    worth = share * (1 - share) / max(variance, 1e-30)
    effective = min(max(int(worth), len(clusters)), len(games) - copies)
    return proportion(share * effective, effective)._replace(value=share)


def count_copies(games: Sequence[Game], pairing: Pairing) -> int:
    """How many games had to repeat another. Those that repeat one by luck are fair samples."""
    if pairing.env.chance or pairing.env.noisy:
        return 0
    courses = {_course(game) for game in games}
    starts = {(game.agent_seat, game.moves[: game.opening]) for game in games}
    # An agent may be deterministic without saying so: then each start has led to one course.
    return len(games) - len(courses) if pairing.deterministic or len(starts) == len(courses) else 0


def elo(score: Estimate) -> Estimate:
    """The rating difference at which that score is expected; infinite for a score of 0 or 1."""

    def difference(share: float) -> float:
        return (
            400 * math.log10(share / (1 - share)) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)
        )

    return Estimate(*map(difference, score))


def seconds_per_move(games: Sequence[Game], of_agent: bool) -> Estimate:
    """All of a side's time over all of its moves, with the interval of a ratio over games."""
    seats = [game.agent_seat if of_agent else 1 - game.agent_seat for game in games]
    spent = [(game.seconds[seat], game.decisions[seat]) for game, seat in zip(games, seats, strict=True)]
    moves = sum(count for _, count in spent)
    ratio = sum(seconds for seconds, _ in spent) / moves if moves else math.nan
    if sum(count > 0 for _, count in spent) < 2:
        return Estimate(ratio, 0.0, math.inf)
    squares = sum((seconds - ratio * count) ** 2 for seconds, count in spent)
    margin = Z * math.sqrt(squares * len(spent) / (len(spent) - 1)) / moves
    return Estimate(ratio, max(ratio - margin, 0.0), ratio + margin)


def _course(game: Game) -> Hashable:
    return game.agent_seat, game.moves, game.returns
