"""Reward shaping, and what else an environment may tell a trainer. Evaluation never sees it."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from framework import Environment
from framework.compiled import Array, Batch


@runtime_checkable
class ShapesRewards(Protocol):
    def advice(self, states: Array) -> tuple[Array, Array, Array]:
        """Three values for each flat state.

        A potential, whose rise over a move is added to the reward; whether the episode has stopped being
        worth training on; and whether the agent is going round in circles.
        """


class ShapedBatch(Batch):
    """Training episodes of one player, with the shaped rewards of an environment that has them."""

    def __init__(self, env: Environment, seeds: list[int]) -> None:
        super().__init__(env, seeds)
        self._shaping = env.advice if isinstance(env, ShapesRewards) else None

    def step(self, actions: NDArray[np.int64]) -> None:
        if self._shaping is None:
            return super().step(actions)
        before = self._shaping(self.states)[0]
        super().step(actions)
        potential, stalled, _ = self._shaping(self.states)
        self.rewards[:, 0] += potential - before
        self.truncated |= stalled & ~self.terminated
        return None

    def stuck(self) -> NDArray[np.bool_]:
        return self._shaping(self.states)[2] if self._shaping else np.zeros(len(self), np.bool_)
