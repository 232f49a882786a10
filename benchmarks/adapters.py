"""What the adapters cost: `uct` on OpenSpiel's games beside its Python bot, and a step of CartPole."""

import time
from collections.abc import Callable
from statistics import median

import gymnasium
import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

import framework
from framework.compiled import Batch

REPEATS, STEPS = 5, 4000
GAMES = [("connect_four", 3000), ("tic_tac_toe", 3000), ("othello", 500), ("pig", 500)]  # with iterations


def seconds(*works: Callable[[int], object]) -> list[float]:
    """The median CPU time of each, taken in turns after a first call that compiles."""
    times = np.empty((1 + REPEATS, len(works)))
    for seed, column in np.ndindex(times.shape):
        started = time.thread_time()
        works[column](seed)
        times[seed, column] = time.thread_time() - started
    return [median(column) for column in times[1:].T]


def search_row(name: str, iterations: int) -> tuple[str, ...]:
    env = framework.make("env", "open_spiel", id=name)
    uct, start = framework.make("planner", "uct", iterations=iterations), env.initial_state()

    def their_search(seed: int) -> None:
        rng = np.random.RandomState(seed)
        evaluator = mcts.RandomRolloutEvaluator(1, rng)
        bot = mcts.MCTSBot(pyspiel.load_game(name), 2**0.5, iterations, evaluator, False, rng)
        assert bot.mcts_search(start.position).explore_count == iterations

    ours, theirs = seconds(lambda seed: uct.plan(env, start, seed), their_search)
    rates = (f"{iterations / spent:,.0f}" for spent in (ours, theirs))
    return name, f"{iterations:,}", *rates, f"{theirs / ours:.1f}x"


def stepping_row(worlds: int) -> tuple[str, ...]:
    batch = Batch(framework.make("env", "gymnasium", id="CartPole-v1"), range(worlds))
    vector = gymnasium.make_vec("CartPole-v1", worlds, vectorization_mode="sync")
    moves = np.random.default_rng(0).integers(2, size=(STEPS // worlds, worlds))

    def our_steps(seed: int) -> None:
        for actions in moves:
            batch.step(actions)
            batch.observe(0)
            if len(slots := np.flatnonzero(~batch.running)):
                batch.reset(slots, slots.tolist())

    def their_steps(seed: int) -> None:
        vector.reset(seed=seed)
        for actions in moves:
            vector.step(actions)

    ours, theirs = seconds(our_steps, their_steps)
    return str(worlds), *(f"{1e6 * spent / STEPS:.1f}" for spent in (ours, theirs)), f"{theirs / ours:.2f}x"


def main() -> None:
    header = ("game", "iterations", "uct", "MCTSBot in Python", "speed")
    rows = [search_row(*game) for game in GAMES]
    print(framework.Table("Iterations a second on OpenSpiel's own games", header, rows))
    rows = [stepping_row(worlds) for worlds in (1, 16)]
    print(
        framework.Table(
            "Microseconds a step of CartPole-v1", ("worlds", "Batch", "SyncVectorEnv", "speed"), rows
        )
    )
