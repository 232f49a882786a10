"""Turns observations upright, so that a network has one mirror image to learn and not eight."""

import math
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from framework import Environment
from framework.compiled import Array, compiled, unsigned


@runtime_checkable
class StandsUpright(Protocol):
    def upright(self) -> NDArray[np.float32]:
        """Weights over the flat observation: of an environment's `symmetries`, the upright scores highest."""


class View(NamedTuple):
    """Observations as a network sees them, one row each."""

    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]  # the environment's id of each of the network's actions


class Upright(NamedTuple):
    cells: NDArray[np.int64]  # [symmetries, flat observation]
    moves: NDArray[np.int64]  # [symmetries, actions]
    telling: NDArray[np.int64]  # the cells whose weight is not zero
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, env: Environment, wanted: bool = True) -> Self:
        """The environment's way of standing upright, or else one that turns nothing."""
        if wanted and isinstance(env, StandsUpright):
            weights, symmetries = env.upright(), env.symmetries()
        else:
            weights = np.zeros(math.prod(env.observation_shape), np.float32)
            symmetries = Environment.symmetries(env)
        cells, moves = (np.array(part, np.int64) for part in zip(*symmetries, strict=True))
        telling = np.flatnonzero(weights)
        return cls(cells, moves, telling, weights[telling].astype(np.float32))

    def view(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> View:
        if len(self.moves) == 1:
            return View(observations, masks, self.moves.repeat(len(masks), axis=0))
        view = View(np.empty_like(observations), np.empty_like(masks), np.empty(masks.shape, np.int64))
        _turn(*self, observations, masks, *view)
        return view


@compiled
def _turn(
    cells: Array,
    moves: Array,
    telling: Array,
    weights: Array,
    observations: Array,
    masks: Array,
    turned: Array,
    turned_masks: Array,
    actions: Array,
) -> None:
    for row in range(len(observations)):
        best, best_score = 0, -math.inf
        for symmetry in range(len(cells)):
            score = 0.0
            for index in range(len(telling)):
                score += (
                    weights[index] * observations[row, unsigned(cells[symmetry, unsigned(telling[index])])]
                )
            if score > best_score:
                best, best_score = symmetry, score
        for cell in range(cells.shape[1]):
            turned[row, cell] = observations[row, unsigned(cells[best, cell])]
        for action in range(moves.shape[1]):
            actions[row, action] = moves[best, action]
            turned_masks[row, action] = masks[row, moves[best, action]]
