"""What an environment may tell a trainer beyond its rules. Evaluation never sees it."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from framework import Environment
from framework.compiled import Array, Batch


@runtime_checkable
class Coach(Protocol):
    def advice(self, states: Array) -> tuple[Array, Array, Array]:
        """Three values for each flat state.

        A potential, whose rise over a move is added to the reward; whether the episode has stopped being
        worth training on; and whether the agent is going round in circles.
        """


class CoachedBatch(Batch):
    """Training episodes of one player, which follow the advice of an environment that gives any."""

    def __init__(self, env: Environment, seeds: list[int]) -> None:
        super().__init__(env, seeds)
        self._advice = env.advice if isinstance(env, Coach) else None

    def step(self, actions: NDArray[np.int64]) -> None:
        if self._advice is None:
            return super().step(actions)
        before = self._advice(self.states)[0]
        super().step(actions)
        potential, stalled, _ = self._advice(self.states)
        self.rewards[:, 0] += potential - before
        self.truncated |= stalled & ~self.terminated
        return None

    def stuck(self) -> NDArray[np.bool_]:
        return self._advice(self.states)[2] if self._advice else np.zeros(len(self), np.bool_)
