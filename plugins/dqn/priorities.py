"""Prioritised replay, in the proportional form of Schaul, Quan, Antonoglou and Silver (2016)."""

import numpy as np
from numpy.typing import NDArray

from framework.compiled import Array, compiled, inline, uniform

from .replay import MOVED, ReplayBuffer

MIN_ERROR = 1e-6  # added to each error, so that every move can be drawn again


class PrioritisedReplay(ReplayBuffer):
    """Draws a move in proportion to its priority, which is its last absolute TD error to a power.

    Each member has its own priorities, in the leaves of a sum tree: node 1 is the root, and node n holds
    the sum of the nodes 2n and 2n + 1. A new move gets the member's highest priority so far.
    """

    def __init__(self, members: int, exponent: float, *sizes: int) -> None:
        """`sizes` are the arguments of `ReplayBuffer`."""
        super().__init__(*sizes)
        self._exponent, self._leaves = exponent, self.memory.rows.size
        self._trees = np.zeros((members, 2 * self._leaves))
        self._highest = np.ones(members)

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {"trees": self._trees, "highest": self._highest}

    def begin(self, chosen: NDArray[np.bool_], *state: Array) -> None:
        super().begin(chosen, *state)
        _admit(self._trees, self._highest, self.memory.rows, self.memory.written, chosen)

    def extend(self, chosen: NDArray[np.bool_], *move: Array) -> None:
        super().extend(chosen, *move)
        _admit(self._trees, self._highest, self.memory.rows, self.memory.written, chosen)

    def draw(self, members: int, count: int) -> NDArray[np.int64]:
        places = np.empty((members, count), np.int64)
        _draw(self._trees, self.memory.stream, places)
        return places

    def importance(self, places: NDArray[np.int64], exponent: float) -> Array:
        """(N P(i)) ** -exponent for the moves at these places, over the largest in each member's batch."""
        priorities = np.take_along_axis(self._trees, self._leaves + places, axis=1)
        weights: Array = (priorities.min(axis=1, keepdims=True) / priorities) ** exponent
        return weights

    def prioritise(self, places: NDArray[np.int64], errors: Array) -> None:
        """Note the TD `errors` [members, count] of the moves that were drawn at these places."""
        priorities = (np.abs(errors, dtype=np.float64) + MIN_ERROR) ** self._exponent
        np.maximum(self._highest, priorities.max(axis=1), out=self._highest)
        _set_all(self._trees, places, priorities)


@compiled
def _admit(trees: Array, highest: Array, rows: Array, written: Array, chosen: Array) -> None:
    """The newest row of a lane has no move yet, and the row before it may just have got one."""
    lanes, length = rows.shape
    for member in range(len(trees)):
        for lane in range(lanes):
            if chosen[lane]:
                newest, before = (written[lane] - 1) % length, (written[lane] - 2) % length
                _set(trees[member], lane * length + newest, 0.0)
                if rows[lane, before].kind == MOVED:
                    _set(trees[member], lane * length + before, highest[member])


@compiled
def _set_all(trees: Array, places: Array, priorities: Array) -> None:
    for member in range(len(trees)):
        for item in range(places.shape[1]):
            _set(trees[member], places[member, item], priorities[member, item])


@inline
def _set(tree: Array, place: int, priority: float) -> None:
    node = len(tree) // 2 + place
    tree[node] = priority
    while node > 1:
        node //= 2
        tree[node] = tree[2 * node] + tree[2 * node + 1]  # summed afresh, so that no rounding piles up


@compiled
def _draw(trees: Array, stream: Array, places: Array) -> None:
    """Cuts the total into as many equal ranges as there are draws, and draws once from each."""
    leaves, count = trees.shape[1] // 2, places.shape[1]
    for member in range(len(trees)):
        tree = trees[member]
        for item in range(count):
            node, mass = 1, (item + uniform(stream[0])) / count * tree[1]
            while node < leaves:
                node *= 2
                if mass >= tree[node] and tree[node + 1] > 0:  # rounding must not lead to an empty leaf
                    mass -= tree[node]
                    node += 1
            places[member, item] = node - leaves
