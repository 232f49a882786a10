"""Epsilon-greedy moves, whose random actions may be held for a while (Dabney, Ostrovski and Barreto 2021)."""

import numpy as np
from numpy.typing import NDArray

from framework.compiled import Array, Record, below, compiled, inline, layout, uniform

from ..neural import Episodes, View

RESTART_EPSILON = 0.2  # of stuck memory, as published
HOLD = layout(action=np.int64, until=np.int64)  # the environment's id, and a move of the episode


class Explorer:
    """A random action is played for 1 to `repeats` moves. Epsilon stays the share of random moves."""

    def __init__(self, episodes: Episodes, repeats: int) -> None:
        self._episodes, self._repeats = episodes, repeats
        self._holds = np.zeros(len(episodes), HOLD)
        self._choices, self._actions = np.zeros((2, len(episodes)), np.int64)

    def choose(
        self, values: NDArray[np.float32], view: View, epsilon: float, restarted: NDArray[np.bool_]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """An action for each world, as the network names it and as the environment does."""
        worlds = restarted, self._episodes.moves, self._episodes.agent_streams, self._holds
        _choose(
            values, view.masks, view.actions, epsilon, self._repeats, *worlds, self._choices, self._actions
        )
        return self._choices, self._actions

    def arrays(self) -> dict[str, Array]:
        return {"holds": self._holds} if self._repeats > 1 else {}


@compiled
def _choose(
    values: Array,
    masks: Array,
    env_actions: Array,
    epsilon: float,
    repeats: int,
    restarted: Array,
    moves: Array,
    streams: Array,
    holds: Array,
    choices: Array,
    actions: Array,
) -> None:
    for world in range(len(values)):
        rng, hold = streams[world], holds[world]
        is_holding = repeats > 1 and 0 < moves[world] < hold.until
        choice = _legal_choice_of(hold.action, env_actions[world], masks[world]) if is_holding else -1
        if choice < 0:
            share = max(epsilon, RESTART_EPSILON) if restarted[world] else epsilon
            explores = uniform(rng) < share / (share + (1 - share) * (1 + repeats) / 2)
            choice = _random(masks[world], rng) if explores else _best(values[world], masks[world])
            hold.action = env_actions[world, choice]
            hold.until = moves[world] + 1 + below(rng, repeats) if explores and repeats > 1 else 0
        choices[world], actions[world] = choice, env_actions[world, choice]


@inline
def _legal_choice_of(action: int, env_actions: Array, mask: Array) -> int:
    for choice in range(len(mask)):
        if mask[choice] and env_actions[choice] == action:
            return choice
    return -1


@inline
def _random(mask: Array, rng: Record) -> int:
    chosen, seen = 0, 0
    for choice in range(len(mask)):
        if mask[choice]:
            seen += 1
            if seen == 1 or below(rng, seen) == 0:
                chosen = choice
    return chosen


@inline
def _best(values: Array, mask: Array) -> int:
    best = -1
    for choice in range(len(mask)):
        if mask[choice] and (best < 0 or values[choice] > values[best]):
            best = choice
    return best
