"""The tree search beside OpenSpiel's C++ MCTS, its memory, and how well it keeps a clock."""

import itertools
import math
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import geometric_mean, median
from string import ascii_lowercase
from typing import Any, NamedTuple

import pyspiel

import framework
from framework import Environment, State, Table

BUDGETS = (1000, 10_000)
MIDDLE_GAMES = 2
LEAST_SECONDS = 0.2  # that each side spends on a position


def _same(move: str, player: int, side: int) -> list[str]:
    return [move]


def _drop(move: str, player: int, side: int) -> list[str]:
    return [f"{'xo'[player]}{int(move) - 1}"]


def _upside_down(move: str, player: int, side: int) -> list[str]:
    return ["".join(f"{cell[0]}{side + 1 - int(cell[1])}" for cell in move.split("-"))]


def _mirrored(move: str, player: int, side: int) -> list[str]:
    return ["".join(ascii_lowercase[side - 1 - _column(cell)] + cell[1] for cell in move.split("-"))]


def _coordinates(move: str, player: int, side: int) -> list[str]:
    return [f"{int(move[1:]) - 1},{_column(move)}"]


def _in_parts(move: str, player: int, side: int) -> list[str]:
    verbs = ("From", "To") if "-" in move else ("Shoot:",)
    return [
        f"{'XO'[player]} {verb} ({side + 1 - int(cell[1:])}, {_column(cell) + 1})"
        for verb, cell in zip(verbs, move.split("-"), strict=True)
    ]


def _with_colour(move: str, player: int, side: int) -> list[str]:
    return [f"{'BW'[player]} {'PASS' if move == 'pass' else move}"]


def _column(cell: str) -> int:
    return ascii_lowercase.index(cell[0])


class Pairing(NamedTuple):
    ours: str
    theirs: str
    translate: Callable[[str, int, int], list[str]]  # a move of ours, by a player, on so many columns
    options: dict[str, Any]

    def names(self, env: Environment, state: State, action: int) -> list[str]:
        """Their names for the moves that make one of ours."""
        return self.translate(env.action_name(state, action), state.mover, env.observation_shape[-1])


PAIRINGS = (
    Pairing("connect_four", "connect_four", _drop, {}),
    Pairing("reversi", "othello", _same, {}),
    Pairing("hex", "hex", _same, {"swap": False}),
    Pairing("breakthrough", "breakthrough", _upside_down, {}),
    Pairing("clobber", "clobber", _mirrored, {}),
    Pairing("gomoku", "gomoku", _coordinates, {}),
    Pairing("amazons", "amazons", _in_parts, {}),
)
GO = (Pairing("go", "go(board_size=9)", _with_colour, {}),)
OTHER_SIZES = (
    Pairing("connect_four", "connect_four(rows=10,columns=12)", _drop, {"rows": 10, "columns": 12}),
    Pairing("hex", "hex(board_size=7)", _same, {"size": 7, "swap": False}),
    Pairing("hex", "hex(board_size=19)", _same, {"size": 19, "swap": False}),
    Pairing("breakthrough", "breakthrough(rows=6,columns=6)", _upside_down, {"size": 6}),
    Pairing("clobber", "clobber(rows=8,columns=8)", _mirrored, {"rows": 8, "columns": 8}),
    Pairing("gomoku", "gomoku(size=9)", _coordinates, {"size": 9}),
    Pairing("gomoku", "gomoku(size=19)", _coordinates, {"size": 19}),
    Pairing("amazons", "amazons(board_size=6)", _in_parts, {"size": 6}),
    Pairing("amazons", "amazons(board_size=8)", _in_parts, {"size": 8}),
    Pairing("go", "go(board_size=7)", _with_colour, {"size": 7}),
    Pairing("go", "go(board_size=13)", _with_colour, {"size": 13}),
)


def their_name(theirs: Any, move: int) -> str:
    return theirs.action_to_string(move).rstrip("*")


def follow(theirs: Any, names: list[str]) -> None:
    """Makes the named moves in OpenSpiel's state."""
    for name in names:
        theirs.apply_action(next(move for move in theirs.legal_actions() if their_name(theirs, move) == name))


def middle_game(env: Environment, pairing: Pairing, seed: int) -> tuple[State, Any]:
    """The position halfway through a game of `uct` against itself, on both sides."""
    planner, states = framework.make("planner", "uct"), [env.initial_state()]
    actions: list[int] = []
    while not env.is_over(states[-1]):
        actions.append(planner.plan(env, states[-1], framework.derive_seed(seed, len(actions))).action)
        states.append(env.step(states[-1], actions[-1]))
    half = len(actions) // 4 * 2
    theirs = pyspiel.load_game(pairing.theirs).new_initial_state()
    for state, action in zip(states, actions[:half], strict=False):
        follow(theirs, pairing.names(env, state, action))
    return states[half], theirs


def seconds_a_search(search: Callable[[int], object]) -> float:
    """Processor time, averaged over seeds."""
    started = time.thread_time()
    for searches in itertools.count(1):
        search(searches)
        if (elapsed := time.thread_time() - started) >= LEAST_SECONDS:
            break
    return elapsed / searches


def their_search(state: Any, iterations: int, seed: int) -> None:
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    # Their constant multiplies sqrt(ln N / n), so this is our default.
    bot = pyspiel.MCTSBot(state.get_game(), evaluator, math.sqrt(2), iterations, 10_000, False, seed, False)
    bot.step(state)


def speed(title: str, pairings: Sequence[Pairing], budgets: Sequence[int] = BUDGETS) -> None:
    rows, ratios = [], []
    for pairing in pairings:
        env = framework.make("env", pairing.ours, **pairing.options)
        board = "x".join(map(str, env.observation_shape[1:]))
        phases = {
            "opening": [(env.initial_state(), pyspiel.load_game(pairing.theirs).new_initial_state())],
            "middle": [middle_game(env, pairing, seed) for seed in range(MIDDLE_GAMES)],
        }
        for (phase, positions), budget in itertools.product(phases.items(), budgets):
            planner = framework.make("planner", "uct", iterations=budget)
            ours = sum(seconds_a_search(partial(planner.plan, env, state)) for state, _ in positions)
            theirs = sum(seconds_a_search(partial(their_search, state, budget)) for _, state in positions)
            rates = (f"{budget * len(positions) / seconds:,.0f}" for seconds in (ours, theirs))
            ratios.append(theirs / ours)
            rows.append((pairing.ours, board, phase, f"{budget:,}", *rates, f"{ratios[-1]:.1f}x"))
    header = ("game", "board", "position", "iterations", "uct", "pyspiel.MCTSBot", "ratio")
    print(Table(f"{title}: iterations a second on one thread", header, rows))
    print(f"  Geometric mean {geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x\n")


def peak_megabytes(name: str) -> float:
    env = framework.make("env", "gomoku")
    framework.make("planner", name, iterations=1_000_000).plan(env, env.initial_state())
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def memory() -> None:
    names = ("uct", "sh", "continuous_sh")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        rows = [(name, f"{fresh.submit(peak_megabytes, name).result():.0f}") for name in names]
    print(
        Table("Peak memory of a process that runs a million iterations of Gomoku", ("planner", "MB"), rows),
        "\n",
    )


def clocks() -> None:
    rows = []
    for game, name, seconds in itertools.product(
        ("connect_four", "gomoku"), ("uct", "sh"), (0.001, 0.05, 0.5)
    ):
        env, planner = framework.make("env", game), framework.make("planner", name, seconds=seconds)
        state, misses = env.initial_state(), []
        framework.make("planner", name, iterations=1).plan(env, state)
        for seed in range(min(100, round(1.5 / seconds))):
            started = time.perf_counter()
            planner.plan(env, state, seed)
            misses.append(1000 * (time.perf_counter() - started - seconds))
        rows.append((game, name, f"{seconds:g}", f"{median(misses):+.2f}", f"{max(misses, key=abs):+.2f}"))
    header = ("game", "planner", "seconds", "median", "worst")
    print(Table("Milliseconds by which a move misses its budget", header, rows))


def main() -> None:
    memory()  # first, since a child starts with the peak of its parent
    speed("Seven games", PAIRINGS)
    speed("Go", GO)
    speed("Other sizes", OTHER_SIZES, BUDGETS[:1])
    clocks()
