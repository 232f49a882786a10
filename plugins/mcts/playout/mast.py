"""The Move-Average Sampling Technique (Finnsson and Björnsson 2008), in its epsilon-greedy form."""

from typing import Any

import numpy as np
from pydantic import Field

from framework import Environment, Options
from framework.compiled import Array, Record, below, inline, uniform, unsigned

from .. import Playout, Room, Tree, Walk, earned

UNSEEN = np.finfo(np.float64).max  # the mean of a move that has not been played, so that it is tried first


class MastOptions(Options):
    epsilon: float = Field(0.4, ge=0, le=1)  # the share of moves that are uniformly random
    sample: int | None = Field(
        None, ge=2, le=10**6
    )  # the others are the best of so many random moves, or of all


class Mast(Playout):
    """Mostly plays the move with the best mean return over the whole search, wherever it was made."""

    options: MastOptions

    def tables(self, env: Environment) -> dict[str, Array]:
        shape = env.players, env.actions
        return {"counts": np.zeros(shape), "totals": np.zeros(shape), "means": np.full(shape, UNSEEN)}

    def workspace(self, env: Environment, room: Room) -> dict[str, int]:
        return {"sample": self.options.sample or 0}

    @inline
    def pick(self: Any, rules: Record, walk: Walk, player: int, moves: Array) -> int:
        best = moves[unsigned(below(walk.rng, len(moves)))]  # it also wins the ties
        if uniform(walk.rng) >= self.epsilon:
            means = self.means[unsigned(player)]
            best_mean = means[unsigned(best)]
            for index in range(self.sample - 1 if self.sample else len(moves)):
                move = moves[unsigned(below(walk.rng, len(moves)) if self.sample else index)]
                if means[unsigned(move)] > best_mean:
                    best, best_mean = move, means[unsigned(move)]
        return best

    @inline
    def learn(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        for step in tree.path[: tree.header.depth]:
            self.count(walk, step.player, tree.nodes[step.node].label)
        for index in range(walk.at.recorded):
            self.count(walk, walk.movers[index], walk.played[index])

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        """Returns count from the root, which has moved on."""
        for player, action in np.ndindex(self.counts.shape):
            if self.counts[player, action]:
                self.means[player, action] = (
                    self.means[player, action] - earned(way, player)
                ) / way.at.weight
                self.totals[player, action] = self.means[player, action] * self.counts[player, action]

    @inline
    def count(self: Any, walk: Walk, player: int, action: int) -> None:
        entry = unsigned(player), unsigned(action)
        self.counts[entry] += 1
        self.totals[entry] += earned(walk, player)
        self.means[entry] = self.totals[entry] / self.counts[entry]
