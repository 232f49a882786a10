"""Whole episodes in which a search makes every move, without a return to Python in between."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from framework import NOBODY
from framework.compiled import Array, Record, below, call, compiled, layout, uniform

from .forest import Forest
from .loop import grow_trees
from .stacks import row
from .walk import prepare

# The search's value is for the mover.
MOVE = layout(mover=np.int64, action=np.int64, value=np.float64, is_random=np.bool_)


class Episode(NamedTuple):
    """Its arrays have a row for each move, but for the `returns`, which go by player."""

    moves: Array  # each with its `mover`, `action`, the search's `value`, and whether it `is_random`
    observations: Array  # flat, of the mover
    policies: Array
    returns: Array


class EpisodePlayer:
    """Plays with a forest of one tree, whose leaves wait for no batch. Each thread needs its own."""

    def __init__(self, forest: Forest, iterations: int, random_chances: Array) -> None:
        """By a move's number, `random_chances` has the chance that a random one replaces the search's.

        An episode is cut off after as many moves as it has entries.
        """
        self.forest, self._budget = forest, (iterations, random_chances)
        env, room = forest.env, len(random_chances)
        self._episode = Episode(
            np.zeros(room, MOVE),
            np.zeros((room, math.prod(env.observation_shape)), np.float32),
            np.zeros((room, env.actions), np.float32),
            np.zeros(env.players),
        )
        prepare(forest.walks, env, 0, 0)
        self._horizon = int(forest.walks.at["horizon"][0])
        forest.clear()
        tables = [table.reshape(-1).view(np.uint8) for table, _ in forest.tables] or [np.zeros(0, np.uint8)]
        self._tables = tuple((table, table.copy()) for table in tables)

    def play(self, seed: int) -> tuple[Episode, bool]:
        """The episode, which lasts until the next call, and whether the rules ended it."""
        forest, episode = self.forest, self._episode
        forest.walks.rng["state"] = seed
        with forest.env.rules as rules:
            count, is_terminated = forest.run(
                _play, rules, *forest.arrays(), self._tables, episode, self._horizon, *self._budget
            )
        moves, observations, policies, returns = episode
        return Episode(moves[:count], observations[:count], policies[:count], returns), is_terminated


@partial(compiled, forceinline=False)
def _play(
    rules: Record,
    trees: Any,
    walks: Any,
    parts: Any,
    evaluation: Any,
    outcomes: Array,
    policies: Array,
    tables: tuple[tuple[Array, Array], ...],
    episode: Episode,
    horizon: int,
    iterations: int,
    random_chances: Array,
) -> tuple[int, bool]:
    walk, header = row(walks, 0), trees.header[0]
    state, rng, returns, listed = walk.root, walk.rng, episode.returns, walk.listed
    returns[:] = 0.0
    call.reset(rules, state, rng)
    mover, count = call.settle(rules, state, returns, rng, listed, walk.probabilities), 0
    while mover != NOBODY and count < len(random_chances) and not call.is_cut(rules, state):
        for table, start in tables:
            for byte in range(len(start)):
                table[byte] = start[byte]
        header.size, header.budget = 0, iterations
        walk.at.root_moves, walk.at.horizon = count, min(horizon, rules.move_limit - count)
        if grow_trees(rules, trees, walks, parts, evaluation, outcomes, policies, 1, iterations)[0]:
            raise ValueError("a leaf waits for a batch")

        move = episode.moves[count]
        move.mover, move.action, move.value = mover, outcomes[0].action, outcomes[0].value
        call.observe(rules, state, mover, episode.observations[count])
        for action in range(rules.actions):
            episode.policies[count, action] = policies[0, action]
        move.is_random = uniform(rng) < random_chances[count]
        if move.is_random:
            move.action = listed[below(rng, call.legal(rules, state, mover, listed))]
        call.apply(rules, state, move.action, returns, rng)
        mover, count = call.settle(rules, state, returns, rng, listed, walk.probabilities), count + 1
    return count, mover == NOBODY
