"""The strength curve: scores against fixed opponents, in games that leave training untouched."""

from collections.abc import Callable

from framework import Agent, Environment, Estimate, derive_seed, make
from framework.compiled import Batch
from framework.statistics import proportion


def score_against_uct(
    env: Environment, agent: Agent, iterations: int, games: int, seed: int, pause: Callable[[], None]
) -> Estimate:
    """Half of the games in each seat, all played at once. A draw is half a point."""
    opponent, points = make("planner", "uct", iterations=iterations), 0.0
    for seat in (0, 1):
        batch = Batch(env, [derive_seed(seed, "curve", number) for number in range(seat, games, 2)])
        for _ in batch.play([opponent, agent] if seat else [agent, opponent]):
            pause()
        points += float((batch.returns[:, seat] + 1).sum()) / 2
    return proportion(points, games)
