"""The rotations and reflections of a board, and which of them the rules of a game allow."""

import itertools
import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from framework import Environment

from .grid import STEPS, Grid

Permutation = NDArray[np.intp]  # entry n is what n becomes
Step = tuple[int, int]  # rows and columns
TRIAL_MOVES = 300  # whole games are played until there are so many


def maps_play_onto_play(env: Environment, cells: Permutation, moves: Permutation) -> bool:
    """Whether random games and their images have matching observations, legal moves and results."""
    rng, images, played = random.Random(0), np.argsort(moves), 0
    while played < TRIAL_MOVES:
        state = image = env.initial_state()
        while not env.is_over(state):
            seen, mirrored = (env.observe(each.position, state.mover).ravel() for each in (state, image))
            legal = env.legal_actions(state)
            if (seen[cells] != mirrored).any() or sorted(images[legal].tolist()) != env.legal_actions(image):
                return False
            action = rng.choice(legal)
            state, image = env.step(state, action), env.step(image, int(images[action]))
            if (state.mover, state.returns) != (image.mover, image.returns):
                return False
        played += max(1, state.moves)
    return True


def board_symmetries(
    grid: Grid, move_steps: Sequence[Step], actions: int
) -> Iterator[tuple[Permutation, Permutation]]:
    """Each distinct map of the board onto itself that keeps neighbours together, the identity first."""
    places = np.column_stack(np.divmod(grid.cells, grid.columns))
    links = [STEPS[axis] for axis in grid.axes]
    seen = set()
    for a, d, b, c in itertools.product((1, 0, -1), (1, 0, -1), (0, 1, -1), (0, 1, -1)):
        matrix = np.array([[a, b], [c, d]])
        images = places @ matrix
        images -= images.min(axis=0)
        cells = tuple(images @ (grid.columns, 1))
        fits = images[:, 1].max() < grid.columns and sorted(cells) == grid.cells
        if fits and _keeps(matrix, links) and _keeps(matrix, move_steps) and cells not in seen:
            seen.add(cells)
            moves = _moves(grid, images, move_steps, np.array(move_steps) @ matrix, actions)
            yield _permutation(dict(zip(grid.cells, cells, strict=True)), grid.size), moves


def _keeps(matrix: Permutation, steps: Sequence[Step]) -> bool:
    """Whether it turns these directions into each other, forwards or backwards."""
    both_ways = np.concatenate([steps, np.negative(steps)])
    return set(map(tuple, both_ways @ matrix)) == set(map(tuple, both_ways))


def _moves(
    grid: Grid, images: Permutation, steps: Sequence[Step], turned: Permutation, actions: int
) -> Permutation:
    """Of actions numbered `len(steps) * cell + kind`."""
    known = {}
    for kind, step in enumerate(turned):
        is_listed = tuple(step) in steps  # if not, the move is known by its other end
        new_kind = steps.index(tuple(step if is_listed else -step))
        for cell, (row, column) in zip(grid.cells, images if is_listed else images + step, strict=True):
            action, image = len(steps) * cell + kind, len(steps) * (row * grid.columns + column) + new_kind
            if 0 <= row < grid.rows and 0 <= column < grid.columns and max(action, image) < actions:
                known[action] = image
    return _permutation(known, actions)


def _permutation(known: dict[int, int], size: int) -> Permutation:
    """What lies off the board fills the gaps in order, so a last pass or swap stays what it is."""
    spare = iter(sorted(set(range(size)) - set(known.values())))
    return np.array([known[index] if index in known else next(spare) for index in range(size)], np.intp)
