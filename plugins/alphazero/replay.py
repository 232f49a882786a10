"""The latest positions, each with a policy and a value to learn."""

import math

import numpy as np

from framework import Environment
from framework.compiled import Array, compiled, unsigned


class PositionBuffer:
    """A ring. Position number n lies in row n % size; an illegal move's share is negative."""

    def __init__(self, env: Environment, size: int) -> None:
        self.size = size
        self.observations = np.zeros((size, math.prod(env.observation_shape)), np.float16)
        self.policies = np.zeros((size, env.actions), np.float16)
        self.values = np.zeros(size, np.float32)  # for the mover; NaN where a record gives no result
        self._added = np.zeros(1, np.int64)
        self._cells, self._moves = map(np.array, zip(*env.symmetries(), strict=True))

    @property
    def added(self) -> int:
        return int(self._added[0])

    def add(self, observations: Array, policies: Array, values: Array) -> Array:
        """Returns the positions' numbers."""
        numbers = self.added + np.arange(len(values))
        rows = numbers % self.size
        self.observations[rows], self.policies[rows], self.values[rows] = observations, policies, values
        self._added += len(values)
        return numbers

    def sample(self, count: int, window: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Positions among the latest `window`, each under a random symmetry of the board."""
        rows = (self.added - 1 - rng.integers(min(window, self.added, self.size), size=count)) % self.size
        images = rng.integers(len(self._cells), size=count)
        observations = _images(self.observations, rows, self._cells, images)
        return observations, _images(self.policies, rows, self._moves, images), self.values[rows]

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("observations", "policies", "values", "_added")}


def _images(table: Array, rows: Array, orders: Array, images: Array) -> Array:
    """`table[rows, orders[images]]`, ten times sooner. numba has no float16, so it copies the bits."""
    copies = np.empty((len(rows), table.shape[1]), np.uint16)
    _copy_images(table.view(np.uint16), rows, orders, images, copies)
    return copies.view(np.float16)


@compiled
def _copy_images(table: Array, rows: Array, orders: Array, images: Array, copies: Array) -> None:
    for index in range(len(rows)):
        source, order = table[rows[index]], orders[images[index]]
        for place in range(len(order)):
            copies[index, place] = source[unsigned(order[place])]
