"""Games side by side, so that an agent with a network decides a move of each at once."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Protocol, runtime_checkable

from framework import Agent, Decision, Environment, Run, State

from .games import Game, Pairing, Playing, Turn, timed_decision

LARGEST_BATCH = 4096
REHEARSALS = (1, 2)  # a search that reuses its tree keeps two

Decider = Callable[[Sequence[State], Sequence[int]], Sequence[Decision]]  # from states and their seeds


@runtime_checkable
class DecidesMany(Protocol):
    def batched(self, env: Environment, size: int) -> Decider | None:
        """A function that does the work of `decide` for up to `size` states; None if that gains nothing."""


@runtime_checkable
class FollowsMany(Protocol):
    def for_games(self, env: Environment, count: int) -> Sequence[Agent]:
        """An agent like itself for each of `count` games that are under way together, or for fewer."""


def batch_size(pairing: Pairing, most: int) -> int:
    """How many of the pairing's games to play side by side. It is 1 unless that helps and changes nothing."""
    env = pairing.env
    if most == 1 or env.simultaneous or not env.simulated:
        return 1
    others = [agent for agent in (pairing.agent, pairing.opponent) if not _decider(agent, env, 1)]
    if len(others) == 2:
        return 1
    return min((len(_for_games(agent, env, most)) for agent in others), default=most)


def play_together(pairing: Pairing, numbers: Sequence[int], run: Run) -> Iterator[Game]:
    """These games, each as it ends. The sides take turns, so a network never runs on the other's clock."""
    games = [Playing(pairing, number) for number in numbers]
    sides = [_Side(agent, pairing.env, numbers, run) for agent in (pairing.agent, pairing.opponent)]
    while games:
        for first_seat, side in enumerate(sides):  # the side's seat in game 0
            side.move(
                [
                    (own, own.turn)
                    for own in games
                    if own.turn and own.turn.player == (own.number + first_seat) % 2
                ]
            )
        yield from (own.game() for own in games if not own.turn)
        games = [own for own in games if own.turn]


class _Side:
    """One agent in all the games. It starts afresh with them, so its rounding depends on them alone."""

    def __init__(self, agent: Agent, env: Environment, numbers: Sequence[int], run: Run) -> None:
        self._env, self._run = env, run
        self._decider = _decider(agent, env, len(numbers))
        self._agents = dict(zip(numbers, _for_games(agent, env, len(numbers)), strict=False))
        self._cold = {number for number, own in self._agents.items() if own is not agent}

    def move(self, waiting: Sequence[tuple[Playing, Turn]]) -> None:
        if self._decider and waiting:
            started = time.perf_counter()
            decisions = self._decider([turn.state for _, turn in waiting], [turn.seed for _, turn in waiting])
            share = (time.perf_counter() - started) / len(waiting)
            answers = [(decision, share) for decision in decisions]
        else:
            with closing(self._run.map(self._decide_one, waiting)) as decided:
                answers = list(decided)
        for (playing, _), answer in zip(waiting, answers, strict=True):
            playing.answer(*answer)

    def _decide_one(self, waiting: tuple[Playing, Turn]) -> tuple[Decision, float]:
        playing, turn = waiting
        agent = self._agents[playing.number]
        if playing.number in self._cold:
            # Fresh memory would slow a timed search by a quarter. Other seeds make other episodes.
            self._cold.remove(playing.number)
            for seed in REHEARSALS:
                agent.decide(self._env, replace(turn.state, seed=seed), turn.player, seed)
        return timed_decision(agent, self._env, turn)


def _decider(agent: Agent, env: Environment, size: int) -> Decider | None:
    return agent.batched(env, size) if isinstance(agent, DecidesMany) else None


def _for_games(agent: Agent, env: Environment, count: int) -> Sequence[Agent]:
    """An agent that says nothing of itself may remember its game, and so gets one at a time."""
    if isinstance(agent, FollowsMany):
        return agent.for_games(env, count)
    is_timed = getattr(getattr(agent, "options", None), "seconds", None)  # cold memory would cost it depth
    return [agent] * (count if (agent.deterministic or agent.samples_policy) and not is_timed else 1)
