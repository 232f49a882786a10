"""`grave` by the clock, against OpenSpiel's C++ MCTS with its solver and against `uct`.

`python -m benchmarks.strength --games 100 --seconds 0.2` plays other matches than the default ones.
"""

import argparse
import math
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from typing import Any, NamedTuple

import pyspiel

import framework
from framework import Environment, State, derive_seed
from framework.statistics import proportion

from .search import PAIRINGS, Pairing, follow, their_name

GAMES, SECONDS = 32, 0.05  # of each game against each opponent, and a move: about ten minutes
PROCESSES = 2  # the two sides of a game take turns on one core, so neither gets the better one
PEER = "pyspiel.MCTSBot"


class Played(NamedTuple):
    """A game. Its lists hold grave's figure, then the opponent's."""

    score: float
    seconds: list[float]
    moves: list[int]


@cache
def environment(index: int) -> Environment:
    return framework.make("env", PAIRINGS[index].ours, **PAIRINGS[index].options)


@cache
def planner(name: str, seconds: float) -> Any:
    return framework.make("planner", name, seconds=seconds)


def new_bot(game: Any, seconds: float, seed: int) -> Any:
    """Under a clock it ignores `max_simulations`.

    Its memory is more than it can fill, so it never prunes. Its constant equals `uct`'s default.
    """
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(
        game, evaluator, math.sqrt(2), 10**9, 10_000, True, seed, False, max_wall_clock_time=seconds
    )


def their_move(bot: Any, theirs: Any, pairing: Pairing, env: Environment, state: State) -> tuple[int, float]:
    """The bot's move and its time. It picks an amazon, then her target, and gets the full time for each."""
    ours = {tuple(pairing.names(env, state, action)): action for action in env.legal_actions(state)}
    names: list[str] = []
    theirs, seconds = theirs.clone(), 0.0
    while tuple(names) not in ours:
        started = time.perf_counter()
        # `bot.step` crashes if a busy machine leaves it one simulation, which tries no move.
        while (root := bot.mcts_search(theirs)).explore_count < 2:
            pass
        seconds += time.perf_counter() - started
        move = root.best_child().action
        names.append(their_name(theirs, move))
        theirs.apply_action(move)
    return ours[tuple(names)], seconds


def play(opponent: str, index: int, seconds: float, number: int) -> Played:
    """OpenSpiel referees its own games, so in Gomoku a line of six wins, which grave does not know."""
    pairing, env, seed = PAIRINGS[index], environment(index), derive_seed(0, opponent, index, number)
    state, theirs = env.initial_state(seed), pyspiel.load_game(pairing.theirs).new_initial_state()
    sides = [planner("grave", seconds), None if opponent == PEER else planner(opponent, seconds)]
    bot = new_bot(theirs.get_game(), seconds, seed % 2**31)
    for side in filter(None, sides):
        side.plan(env, env.initial_state())  # compiles, and takes its memory
    seat, spent, moves = number % 2, [0.0, 0.0], [0, 0]
    while not (env.is_over(state) or (opponent == PEER and theirs.is_terminal())):
        turn, started = int(state.mover != seat), time.perf_counter()
        if side := sides[turn]:
            action, took = side.plan(env, state, state.seed).action, time.perf_counter() - started
        else:
            action, took = their_move(bot, theirs, pairing, env, state)
        spent[turn] += took
        moves[turn] += 1
        if opponent == PEER:
            follow(theirs, pairing.names(env, state, action))
        state = env.step(state, action)
    returns = theirs.returns() if theirs.is_terminal() else state.returns
    return Played((1 + returns[seat]) / 2, spent, moves)


def show(name: str, games: Sequence[Played]) -> None:
    score, low, high = proportion(sum(game.score for game in games), len(games))
    own, other = (
        1000 * sum(game.seconds[side] for game in games) / sum(game.moves[side] for game in games)
        for side in (0, 1)
    )
    print(f"  {name:13} {score:6.1%} [{low:6.1%}, {high:6.1%}] {own:6.1f} ms {other:6.1f} ms", flush=True)


def main(games: int = GAMES, seconds: float = SECONDS) -> None:
    with ProcessPoolExecutor(PROCESSES, get_context("spawn")) as pool:
        for opponent in (PEER, "uct"):
            print(f"grave against {opponent}, {games} games each at {1000 * seconds:g} ms a move")
            print("  Its score with a 95% interval, its time a move and the opponent's. Proofs save time.")
            matches = [
                pool.map(partial(play, opponent, index, seconds), range(games))
                for index in range(len(PAIRINGS))
            ]
            pooled: list[Played] = []
            for pairing, match in zip(PAIRINGS, matches, strict=True):
                pooled += match
                show(pairing.ours, pooled[-games:])
            show("pooled", pooled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES, help="of each game against each opponent")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="a move")
    main(**vars(parser.parse_args()))
