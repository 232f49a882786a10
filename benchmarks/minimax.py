"""Alpha-beta beside OpenSpiel's, on one core.

pyspiel does not expose OpenSpiel's C++ alpha-beta, so the peer is its Python search over its C++ games.
It has no table and no move ordering, so the ratio is of algorithms as well as of implementations.
"""

import time
from collections.abc import Callable
from typing import Any

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import framework

REPEATS = 3
# Our game and its options, OpenSpiel's, and the depth. The first three are searched to the end.
SEARCHES: list[tuple[str, dict[str, int], str, int]] = [
    ("tic_tac_toe", {}, "tic_tac_toe", 9),
    ("connect_four", {"rows": 4, "columns": 4}, "connect_four(rows=4,columns=4)", 16),
    ("clobber", {"rows": 4, "columns": 4}, "clobber(rows=4,columns=4)", 16),
    ("connect_four", {}, "connect_four", 10),
    ("reversi", {}, "othello", 10),
    ("breakthrough", {}, "breakthrough", 6),
    ("gomoku", {}, "gomoku", 4),
]


def fastest(work: Callable[[], Any]) -> tuple[float, Any]:
    times = []
    for _ in range(REPEATS):
        started = time.thread_time()
        outcome = work()
        times.append(time.thread_time() - started)
    return min(times), outcome


def search(env: framework.Environment, depth: int) -> tuple[float, Any]:
    planner, start = framework.make("planner", "alpha_beta", depth=depth), env.initial_state()
    return fastest(lambda: planner.plan(env, start))  # the first call also compiles


def row(name: str, options: dict[str, int], their_name: str, depth: int) -> tuple[str, ...]:
    guided, decision = search(framework.make("env", name, **options), depth)
    # OpenSpiel's games have no heuristics, so the two are compared with 0 at the depth limit.
    blind = framework.make("env", name, **options)
    blind.functions = blind.functions._replace(heuristic=None)
    ours, same_task = search(blind, depth)
    game = pyspiel.load_game(their_name)
    theirs, (value, _) = fastest(
        lambda: alpha_beta_search(game, value_function=lambda state: 0.0, maximum_depth=depth)
    )
    return (
        their_name,
        str(depth),
        f"{ours * 1e3:.1f}",
        f"{theirs * 1e3:.0f}",
        f"{theirs / ours:.0f}x",
        "yes" if same_task.value == value else "NO",
        f"{guided * 1e3:.1f}",
        f"{decision.iterations / guided:,.0f}",
    )


def main() -> None:
    header = (
        "game",
        "depth",
        "ms",
        "OpenSpiel, ms",
        "ratio",
        "same value",
        "with heuristic, ms",
        "positions/s",
    )
    print(framework.Table("Alpha-beta from the start position", header, [row(*each) for each in SEARCHES]))
