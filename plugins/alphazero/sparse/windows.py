"""The sparse network's inputs: small windows of cells, found from a board's geometry and its planes.

Planes that never share a cell, such as the two players' pieces, form a layer. A site is one cell of one
layer, and its digit tells which plane is set there, or is 0. A window is a few sites, and its pattern is the
number that their digits spell.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import Array

LENGTH = 4  # of a window, unless the board is too small or too large for that
MAX_PATTERNS = 2**17  # of all windows together; each has a row of weights
MAX_PLANES = 4  # of a layer
SAMPLE_GAMES, SAMPLE_POSITIONS = 8, 2000  # of random play, from which the planes are told apart
STEPS = ((0, 1), (1, -1), (1, 0), (1, 1))  # in rows and columns, by the axes of a `Grid`
NO_SITE = -1

Shape = tuple[tuple[int, int], ...]


class Windows(NamedTuple):
    """Plain data, which is stored with a network. An entry is an index into the flat observation."""

    side: int  # the entry that picks one of two banks of weights, such as the mover's colour; or NO_SITE
    layers: list[list[int]]  # the first entry of each plane
    cells: list[int]  # of each layer: all of the board's, or one if its planes are the same everywhere
    sites: list[list[int]]  # of each window, numbered through the layers, and padded with NO_SITE
    shapes: list[int]  # of each window. Those of one shape are shifted copies of each other.

    @property
    def banks(self) -> int:
        return 1 if self.side == NO_SITE else 2

    @property
    def base(self) -> int:
        """The number of different digits."""
        return 1 + max(map(len, self.layers))

    @property
    def length(self) -> int:
        return len(self.sites[0])

    @property
    def patterns(self) -> int:
        """Of one window."""
        return self.base**self.length

    def planes(self) -> list[tuple[int, int, int, int]]:
        """For each plane its first entry, its first site, its number of cells and its digit."""
        firsts = itertools.accumulate(self.cells, initial=0)
        return [
            (entry, first, cells, digit)
            for layer, first, cells in zip(self.layers, firsts, self.cells, strict=False)
            for digit, entry in enumerate(layer, 1)
        ]


@lru_cache(maxsize=1)
def sample_planes(env: Environment) -> Array:
    """What the mover sees in some random games: [positions, planes, cells]."""
    rng, seen = random.Random(0), list[Array]()
    for game in range(SAMPLE_GAMES):
        state = env.initial_state(game)
        while not env.is_over(state):
            seen.append(env.observe(state.position, state.mover))
            state = env.step(state, rng.choice(env.legal_actions(state)))
        if len(seen) >= SAMPLE_POSITIONS:
            break
    return np.reshape(seen, (len(seen), env.observation_shape[0], -1))


def find_windows(env: Environment, lines: bool, patches: bool) -> Windows:
    """The first layer gets `lines` along each axis and `patches`. Each site of another is in one window.

    An environment without a `grid` is taken for a full board of squares.
    """
    _, rows, columns = env.observation_shape
    grid, area = getattr(env, "grid", None), rows * columns
    board = list(grid.cells if grid else range(area))
    steps = [STEPS[axis] for axis in grid.axes] if grid else STEPS
    side, local, flags = _sort_planes(sample_planes(env)[:, :, board] > 0)
    layers = [[plane * area for plane in layer] for layer in local]
    layers += [[plane * area + board[0]] for plane in flags]
    others = [[number * area + cell for cell in board] for number in range(1, len(local))]
    others += [list(range(len(local) * area, len(local) * area + len(flags)))] if flags else []
    cells = [area] * len(local) + [1] * len(flags)

    for length in range(min(LENGTH, max(rows, columns)), 0, -1):
        shapes = [*(_lines(steps) if lines else ()), *(_patches(steps) if patches else ())]
        shapes = [*dict.fromkeys(shape[:length] for shape in shapes)]
        groups = [[*_placed(shape, board, columns)] for shape in shapes]
        covered = {cell for group in groups for window in group for cell in window}
        for rest in ([cell for cell in board if cell not in covered], *others):
            groups.append([rest[start : start + length] for start in range(0, len(rest), length)])
        groups = [group for group in groups if group]
        windows = Windows(
            NO_SITE if side is None else side * area + board[0],
            layers,
            cells,
            [window + [NO_SITE] * (length - len(window)) for group in groups for window in group],
            [shape for shape, group in enumerate(groups) for _ in group],
        )
        if windows.banks * len(windows.sites) * windows.patterns <= MAX_PATTERNS:
            break
    return windows


def _sort_planes(seen: Array) -> tuple[int | None, list[list[int]], list[int]]:
    """The plane that tells the side, the layers, and the other planes that are the same in every cell.

    The side is a fact about the whole position that changes with most turns. A plane that it decides, such
    as the edges that the mover must join, tells nothing more.
    """
    is_flag = (seen == seen[:, :, :1]).all((0, 2)) & seen.any((0, 2))
    changes = (seen[1:, :, 0] != seen[:-1, :, 0]).mean(0) * is_flag
    side = int(changes.argmax()) if changes.max() > 0.4 else None
    halves = [seen] if side is None else [seen[seen[:, side, 0]], seen[~seen[:, side, 0]]]
    is_fixed = np.all([(half == half[0]).all((0, 2)) for half in halves], 0) & seen.any((0, 2))
    layers: list[list[int]] = []
    for plane in np.flatnonzero(~is_flag & ~is_fixed).tolist():
        is_set = seen[:, plane]
        for layer in layers if is_set.any() else ():  # of a plane that was never set, nothing is known
            if len(layer) < MAX_PLANES and not (seen[:, layer].any(1) & is_set).any():
                layer.append(plane)
                break
        else:
            layers.append([plane])
    return side, layers or [[0]], np.flatnonzero(is_flag & ~is_fixed).tolist()


def _lines(steps: Sequence[tuple[int, int]]) -> Iterator[Shape]:
    for up, right in steps:
        yield tuple((far * up, far * right) for far in range(LENGTH))


def _patches(steps: Sequence[tuple[int, int]]) -> Iterator[Shape]:
    """Squares of four cells, or on a hexagonal board the rhombi in all three directions."""
    for one, other in itertools.combinations(steps if len(steps) == 3 else STEPS[::2], 2):
        across = one[0] + other[0], one[1] + other[1]
        yield (0, 0), one, other, across


def _placed(shape: Shape, board: Sequence[int], columns: int) -> Iterator[list[int]]:
    """The cells of each copy of the shape that lies wholly on the board."""
    cells = {divmod(cell, columns): cell for cell in board}
    for row, column in cells:
        places = [(row + up, column + right) for up, right in shape]
        if all(place in cells for place in places):
            yield [cells[place] for place in places]
