"""What the adapters cost: `uct` on OpenSpiel's games beside its Python bot, and a Gymnasium step."""

import time
from collections.abc import Callable
from itertools import count, islice
from statistics import median

import gymnasium
import numpy as np
import pyspiel
from gymnasium.vector import AutoresetMode
from open_spiel.python.algorithms import mcts

import framework
from framework.compiled import Batch

REPEATS, STEPS = 5, 4096
GAMES = [("connect_four", 3000), ("tic_tac_toe", 3000), ("othello", 500), ("pig", 500)]  # with iterations
WORLDS = ["CartPole-v1", "FrozenLake-v1", "MinAtar/Breakout-v1", "MiniGrid-Empty-5x5-v0"]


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


def stepping_row(name: str, worlds: int) -> tuple[str, ...]:
    """All take the same actions, observe, and start new episodes, without Gymnasium's checker."""
    env = framework.make("env", "gymnasium", id=name)
    moves = np.random.default_rng(0).integers(env.actions, size=(STEPS // worlds, worlds))
    batch, numbers = Batch(env, range(worlds)), count(worlds)
    plain, seeded = (
        gymnasium.make_vec(name, worlds, "sync", {"autoreset_mode": mode}, disable_env_checker=True)
        for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED)
    )
    for vector in (plain, seeded):
        vector.reset(seed=0)
    ends = []

    def our_steps(seed: int) -> None:
        for actions in moves:
            batch.step(actions)
            batch.observe(0)
            batch.restart(lambda ended: list(islice(numbers, ended)))

    def plain_steps(seed: int) -> None:
        ends.append([plain.step(actions)[2:4] for actions in moves])

    def seeded_steps(seed: int) -> None:
        for actions in moves:
            _, _, terminated, truncated, _ = seeded.step(actions)
            if (ended := terminated | truncated).any():
                seeded.reset(seed=worlds * next(numbers), options={"reset_mask": ended})

    ours, *theirs = (1e6 * spent / moves.size for spent in seconds(our_steps, plain_steps, seeded_steps))
    theirs[0] /= 1 - np.any(ends, axis=2).mean()  # a call in which it resets a world is no move of that world
    return name, str(worlds), f"{ours:.1f}", *(f"{spent:.1f} ({spent / ours:.2f}x)" for spent in theirs)


def main() -> None:
    header = ("game", "iterations", "uct", "MCTSBot in Python", "speed")
    rows = [search_row(*game) for game in GAMES]
    print(framework.Table("Iterations a second on OpenSpiel's own games", header, rows))
    rows = [stepping_row(name, worlds) for name in WORLDS for worlds in (1, 16, 256)]
    header = ("id", "worlds", "Batch", "SyncVectorEnv", "with a seed for each episode")
    print(framework.Table("Microseconds a move of a Gymnasium environment", header, rows))
