"""The parts of the search beside `uct`: the speed of an outside rule, and the built-in parts' strength.

Times are processor times, so that other work on the machine changes little.
"""

import math
import time
from collections.abc import Iterator
from typing import Any, ClassVar

import framework
from framework import Agent, Decision, Environment, State, Table, UsageError
from framework.compiled import Record
from framework.plugins.evaluators.matches.games import Pairing
from framework.plugins.mcts import Selection, Tree, mean
from framework.statistics import proportion

GAMES = "yavalath clobber_7x7 atari_go hex breakthrough pentalath gomoku reversi amazons tablut"
PARTS = {
    "ucb1_tuned": "selection",
    "decisive": "playout",
    "mast": "playout",
    "cutoff": "playout",
    "implicit_minimax": "backup",
}
ITERATIONS = 1000
MOST_GAMES, MOST_SECONDS = 60, 10  # of a match; the seconds end it after a whole pair of games


class UcbV(Selection):  # type: ignore[misc]  # mypy does not follow framework.plugins
    """The rule of docs/parts.md."""

    fields: ClassVar = {"squares": float}

    def update(self: Any, node: Record, value: float) -> None:
        node.squares += value**2

    def score(self: Any, tree: Tree, parent: Record, child: Record) -> float:
        doubt = math.log(parent.visits) / child.visits
        variance = max(child.squares / child.visits - mean(child) ** 2, 0.0)
        return mean(child) + math.sqrt(2 * variance * doubt) + 3 * tree.scale.exploration * doubt


class Timed(Agent):
    def __init__(self, planner: Agent) -> None:
        self.planner, self.name, self.seconds, self.moves = planner, planner.name, 0.0, 0

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        started = time.thread_time()
        decision = self.planner.decide(env, state, player, seed)
        self.seconds, self.moves = self.seconds + time.thread_time() - started, self.moves + 1
        return decision


def speed() -> None:
    rules: dict[str, Any] = {"ucb1": None, "UcbV": UcbV(), "ucb1_tuned": "ucb1_tuned"}
    rules |= {"the same with lag=0": {"name": "ucb1_tuned", "lag": 0}}
    rows = []
    for name in ("connect_four", "breakthrough", "hex"):
        env = framework.make("env", name)
        for iterations in (1000, 10_000):
            planners = [
                framework.make("planner", "uct", iterations=iterations, selection=r) for r in rules.values()
            ]
            least = [math.inf] * len(planners)
            for seed in range(300_000 // iterations):
                for index, timed in enumerate(map(Timed, planners)):
                    timed.plan(env, env.initial_state(), seed)
                    least[index] = min(least[index], timed.seconds)
            ratios = (f"{least[0] / seconds:.2f}" for seconds in least[1:])
            rows.append((name, f"{iterations:,}", f"{iterations / least[0]:,.0f}", *ratios))
    header = ("game", "iterations", "uct, a second", *list(rules)[1:])
    print(Table("Selection rules' speed, as a share of uct's", header, rows), "\n")


def match(env: Environment, part: str, iterations: int) -> tuple[list[float], float]:
    """The part's scores against `uct`, and how many times as long its moves took."""
    planners = (
        framework.make("planner", "uct", iterations=iterations, **{PARTS[part]: part}),
        framework.make("planner", "uct", iterations=ITERATIONS),
    )
    for planner in planners:
        planner.with_iterations(1).plan(env, env.initial_state())  # refuses a misfit, and compiles
    own, other = map(Timed, planners)
    pairing, scores = Pairing(env, own, other, seed=0), list[float]()
    while len(scores) < MOST_GAMES and (len(scores) % 2 or own.seconds + other.seconds < MOST_SECONDS):
        scores.append(pairing.play(len(scores)).score)
    return scores, own.seconds / own.moves / (other.seconds / other.moves)


def cells(part: str) -> Iterator[str]:
    """For each game and then for all, the scores at equal iterations and at equal time."""
    means: list[list[float]] = []
    for name in GAMES.split():
        env = framework.make("env", name)
        try:
            by_iterations, cost = match(env, part, ITERATIONS)
        except UsageError:
            yield "-"
            continue
        both = by_iterations, match(env, part, max(1, round(ITERATIONS / cost)))[0]
        means.append([sum(scores) / len(scores) for scores in both] + [1 / len(scores) for scores in both])
        fewer = f" ({len(by_iterations)} games)" * (len(by_iterations) < MOST_GAMES)
        yield f"{100 * means[-1][0]:.0f}{fewer} / {100 * means[-1][1]:.0f}"
    # Each game weighs the same, so the harmonic mean of the matches' lengths counts.
    totals, count = list(map(sum, zip(*means, strict=True))), len(means)
    games = [round(count**2 / inverses) for inverses in totals[2:]]
    pooled = (proportion(total / count * worth, worth) for total, worth in zip(totals, games, strict=False))
    yield " / ".join("{:.0f} [{:.0f}, {:.0f}]".format(*(100 * share for share in own)) for own in pooled)


def main() -> None:
    speed()
    rows = list(zip([*GAMES.split(), "all"], *(list(cells(part)) for part in PARTS), strict=True))
    print(Table("Score against uct in %, at equal iterations / at equal time", ("game", *PARTS), rows))
