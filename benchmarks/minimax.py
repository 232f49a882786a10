"""Alpha-beta beside OpenSpiel's, and as a solver, on one core.

pyspiel does not expose OpenSpiel's C++ alpha-beta, so the peer is its Python search over its C++ games.
It has no table and no move ordering, so the ratio is of algorithms as well as of implementations.
"""

import os
import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import framework
from framework.plugins.evaluators import read_positions

REPEATS = 3
ENDGAMES, EMPTY_CELLS, RANDOM_MOVES = 10, 20, 8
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


def reversi_endgame(env: framework.Environment, seed: int) -> framework.State:
    """From a game between two equal searches, since random play leaves lopsided and easy positions."""
    rng, player, state = (
        random.Random(seed),
        framework.make("planner", "alpha_beta", depth=4),
        env.initial_state(),
    )
    while env.render(state).count(".") > EMPTY_CELLS:
        is_opening = state.moves < RANDOM_MOVES
        state = env.step(
            state, rng.choice(env.legal_actions(state)) if is_opening else player.plan(env, state).action
        )
    return state


def solver_row(label: str, env: framework.Environment, states: list[framework.State]) -> tuple[str, ...]:
    solver, seconds, nodes = framework.make("planner", "alpha_beta", solve=True), [], []
    search(env, 1)  # compiles
    for state in states:
        started = time.thread_time()
        nodes.append(solver.plan(env, state).iterations)
        seconds.append(time.thread_time() - started)
    return label, str(len(states)), f"{fmean(nodes):,.0f}", f"{fmean(seconds):.3g}", f"{max(seconds):.3g}"


def solver_table() -> framework.Table:
    """Pons's positions are no part of the project. They are read from the folder REFERENCE_DATA, if set."""
    reversi, connect_four = framework.make("env", "reversi"), framework.make("env", "connect_four")
    endgames = [reversi_endgame(reversi, seed) for seed in range(ENDGAMES)]
    rows = [solver_row(f"Reversi, {EMPTY_CELLS} empty cells", reversi, endgames)]
    if folder := os.environ.get("REFERENCE_DATA"):
        puzzles = read_positions(connect_four, Path(folder, "connect_four_middle_medium.csv"))
        rows.append(solver_row("Connect Four, middle_medium", connect_four, [own.state for own in puzzles]))
    return framework.Table("solve=true", ("problems", "count", "mean positions", "mean s", "longest s"), rows)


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
    print(solver_table())
