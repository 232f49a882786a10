"""What a network sees of the maze: square planes centred on the agent. None shows unseen terrain."""

import math

import numpy as np
from numpy.typing import NDArray

from framework.compiled import Pointer, Record, inline, signed, unsigned

from .world import COLUMN_STEP, LAST_VISIT, ROW_STEP, TERRAIN, UNSEEN, VISITS, WALL, count_unseen

# The trail by the moves since a visit. The last entry stands for all that are older, and for never.
TRAIL = np.append(0.98 ** np.arange(1023), 0).astype(np.float32)
FADED = len(TRAIL) - 1

# The planes of `map`, in order: cells a side of the local ones, then (blocks a side, cells per block).
WALLS_SIDE, UNSEEN_SIDE, TRAIL_SIDE, VISITS_SIDE = 7, 11, 7, 5
COARSE = ((7, 5), (5, 27))
MAP_SIDES = (WALLS_SIDE, UNSEEN_SIDE, TRAIL_SIDE, VISITS_SIDE, *(blocks for blocks, _ in COARSE))


@inline
def observe_window(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """Terrain (+1 known wall, 0 known free, -1 unseen or off the grid), then the trail."""
    side, window = setup.side, setup.window
    area = window * window
    for index in range(area):
        out[index] = -1.0
    for index in range(area, 2 * area):
        out[index] = 0.0
    top, left = state.row - window // 2, state.column - window // 2
    for row in range(max(top, 0), min(top + window, side)):
        for column in range(max(left, 0), min(left + window, side)):
            cell, index = unsigned(row * side + column), (row - top) * window + column - left
            terrain = state.cells[cell, TERRAIN]
            out[index] = -1 if terrain >= UNSEEN else signed(terrain)
            out[area + index] = _trail(state, cell)


@inline
def observe_map(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """Known walls, unseen cells, the trail and visits nearby, then the unseen share of blocks further off."""
    index = 0
    for plane, width in enumerate((WALLS_SIDE, UNSEEN_SIDE, TRAIL_SIDE, VISITS_SIDE)):
        for row in range(state.row - width // 2, state.row + width // 2 + 1):
            for column in range(state.column - width // 2, state.column + width // 2 + 1):
                on_grid = 0 <= row < setup.side and 0 <= column < setup.side
                out[index] = _local_value(state, plane, row * setup.side + column) if on_grid else 0.0
                index += 1
    for blocks, width in COARSE:
        reach = blocks * width // 2
        for top in range(state.row - reach, state.row + reach + 1, width):
            for left in range(state.column - reach, state.column + reach + 1, width):
                # The root keeps the last few unseen cells of a block from vanishing.
                out[index] = math.sqrt(count_unseen(setup, state, top, left, width)) / width
                index += 1


@inline
def _local_value(state: Record, plane: int, cell: int) -> float:
    if plane == 0:
        return state.cells[cell, TERRAIN] == WALL
    if plane == 1:
        return state.cells[cell, TERRAIN] >= UNSEEN
    if plane == 2:
        return _trail(state, cell)
    return 0.5 * math.log1p(state.cells[cell, VISITS])


@inline
def _trail(state: Record, cell: int) -> float:
    visit = signed(state.cells[cell, LAST_VISIT])
    return TRAIL[unsigned(min(state.moves + 1 - visit, FADED) if visit else FADED)]


def plane_symmetries(sides: tuple[int, ...]) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """The eight symmetries of the square, for an observation made of planes with these sides."""
    starts = np.cumsum([0, *(side**2 for side in sides)])
    planes = [
        start + np.arange(side**2).reshape(side, side) for start, side in zip(starts, sides, strict=False)
    ]
    neighbours = 1 + np.array(ROW_STEP), 1 + np.array(COLUMN_STEP)
    compass = np.zeros((3, 3), np.intp)
    compass[neighbours] = range(4)

    def turned(square: NDArray[np.intp], symmetry: int) -> NDArray[np.intp]:
        return np.rot90(square.T if symmetry >= 4 else square, symmetry)

    return [
        (
            np.concatenate([turned(plane, symmetry).ravel() for plane in planes]),
            turned(compass, symmetry)[neighbours],
        )
        for symmetry in range(8)
    ]


def upright_weights(sides: tuple[int, ...], is_window: bool) -> NDArray[np.float32]:
    """Upright, the agent has just come from below, and more of what is unseen nearby lies to its left."""
    planes = [np.zeros((side, side), np.float32) for side in sides]
    unseen, trail = planes[:2] if is_window else planes[1:3]
    trail[len(trail) // 2 + 1, len(trail) // 2] = 1e5  # even the trail's 2% a move outweighs all the rest
    centre = len(unseen) // 2
    near = unseen[max(0, centre - 5) : centre + 6, max(0, centre - 5) : centre + 6]
    near[:, [0, 1]], near[:, [-2, -1]] = (-1, 1) if is_window else (1, -1)
    return np.concatenate([plane.ravel() for plane in planes])
