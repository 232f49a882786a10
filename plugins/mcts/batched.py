"""Decisions for many states at once, so that a network evaluates a leaf of each search in one batch."""

from collections.abc import Callable, Sequence

import numpy as np

from framework import Decision, State

from .forest import Forest
from .loop import ILLEGAL
from .stacks import row
from .tree import ROOT
from .walk import set_root


class BatchedSearch:
    """Call it with states and a seed for each. Its evaluation cache lasts from call to call."""

    def __init__(
        self, new_forest: Callable[[int], Forest], size: int, iterations: int, megabytes: float
    ) -> None:
        """`new_forest` is given a number of trees: `size`, or as many as fit into `megabytes`."""
        tree_bytes = sum(array.nbytes for array in new_forest(1).trees)
        self._size = max(1, min(size, int(megabytes * 10**6 / tree_bytes)))
        self._forest, self._iterations = new_forest(self._size), iterations
        self._walks = [row(self._forest.walks, index) for index in range(self._size)]

    def __call__(self, states: Sequence[State], seeds: Sequence[int]) -> list[Decision]:
        decisions = []
        for first in range(0, len(states), self._size):
            decisions += self._search(states[first : first + self._size], seeds[first : first + self._size])
        return decisions

    def _search(self, states: Sequence[State], seeds: Sequence[int]) -> list[Decision]:
        forest = self._forest
        for walk, state, seed in zip(self._walks, states, seeds, strict=False):
            set_root(walk, forest.env, state, seed)
        forest.clear()
        forest.trees.header["budget"] = self._iterations
        forest.grow(len(states), self._iterations)
        return [self._decision(index) for index in range(len(states))]

    def _decision(self, index: int) -> Decision:
        forest = self._forest
        (action, value), policy = forest.outcomes.item(index), forest.policies[index]
        shares = {move: float(policy[move]) for move in np.flatnonzero(policy != ILLEGAL).tolist()}
        return Decision(action, shares, value, int(forest.trees.nodes["visits"][index, ROOT]))
