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


def fastest(search: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        started = time.thread_time()
        outcome = search()
        times.append(time.thread_time() - started)
    return min(times), outcome


def row(name: str, options: dict[str, int], their_name: str, depth: int) -> tuple[str, ...]:
    env, planner = (
        framework.make("env", name, **options),
        framework.make("planner", "alpha_beta", depth=depth),
    )
    start, game = env.initial_state(), pyspiel.load_game(their_name)
    ours, decision = fastest(lambda: planner.plan(env, start), REPEATS)  # the first call also compiles
    # A constant is the peer's quickest heuristic: every move ties, so it prunes all that can be pruned.
    theirs, (value, _) = fastest(
        lambda: alpha_beta_search(game, value_function=lambda state: 0.0, maximum_depth=depth), 1
    )
    agreement = ("yes" if decision.value == value else "NO") if decision.solved else ""
    rate = f"{decision.iterations / ours:,.0f}"
    return (
        their_name,
        str(depth),
        rate,
        f"{ours * 1e3:.1f}",
        f"{theirs * 1e3:.0f}",
        f"{theirs / ours:.0f}x",
        agreement,
    )


def main() -> None:
    header = ("game", "depth", "positions a second", "ms", "OpenSpiel, ms", "ratio", "same solution")
    print(
        framework.Table("Alpha-beta from the start position", header, [row(*search) for search in SEARCHES])
    )
