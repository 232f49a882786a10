"""What a network sees of the maze: square planes centred on the agent. None shows unseen terrain."""

import math

import numpy as np
from numpy.typing import NDArray

from framework.compiled import Array, Pointer, Record, inline, signed, unsigned

from .world import COLUMN_STEP, LAST_VISIT, ROW_STEP, TERRAIN, UNSEEN, VISITS, WALL, count_unseen

# The trail by the moves since a visit. The last entry stands for all that are older, and for never.
TRAIL = np.append(0.98 ** np.arange(1023), 0).astype(np.float32)
FADED = len(TRAIL) - 1
FAMILIARITY = (0.5 * np.log1p(np.arange(1024))).astype(np.float32)  # by the number of visits

# What a plane of cells can show.
TERRAIN_PLANE, WALL_PLANE, UNSEEN_PLANE, TRAIL_PLANE, VISITS_PLANE = range(5)

# The planes of `map`, in order: cells a side of the local ones, then (blocks a side, cells per block).
WALLS_SIDE, UNSEEN_SIDE, TRAIL_SIDE, VISITS_SIDE = 7, 11, 7, 5
COARSE = ((7, 5), (5, 27))
MAP_SIDES = (WALLS_SIDE, UNSEEN_SIDE, TRAIL_SIDE, VISITS_SIDE, *(blocks for blocks, _ in COARSE))


@inline
def observe_window(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """Terrain (+1 known wall, 0 known free, -1 unseen or off the grid), then the trail."""
    start = _write_cells(setup, state, TERRAIN_PLANE, setup.window, out, 0)
    _write_cells(setup, state, TRAIL_PLANE, setup.window, out, start)


@inline
def observe_map(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """Known walls, unseen cells, the trail and visits nearby, then the unseen share of blocks further off."""
    start = _write_cells(setup, state, WALL_PLANE, WALLS_SIDE, out, 0)
    start = _write_cells(setup, state, UNSEEN_PLANE, UNSEEN_SIDE, out, start)
    start = _write_cells(setup, state, TRAIL_PLANE, TRAIL_SIDE, out, start)
    index = _write_cells(setup, state, VISITS_PLANE, VISITS_SIDE, out, start)
    for blocks, width in COARSE:
        top, left = state.row - blocks * width // 2, state.column - blocks * width // 2
        for row in range(blocks):
            for column in range(blocks):
                unseen = count_unseen(setup, state, top + row * width, left + column * width, width)
                out[index] = math.sqrt(unseen) / width  # the root keeps a block's last cells from vanishing
                index += 1


@inline
def _write_cells(setup: Record, state: Record, plane: int, width: int, out: Pointer, start: int) -> int:
    """Writes one plane from `out[start]`, and returns where it ends."""
    side, now, cells = setup.side, state.moves + 1, state.cells
    top, left = state.row - width // 2, state.column - width // 2
    if min(top, left) < 0 or max(top, left) + width > side:
        for index in range(start, start + width * width):
            out[index] = -1.0 if plane == TERRAIN_PLANE else 0.0
    first, last = max(left, 0), min(left + width, side)
    for row in range(max(top, 0), min(top + width, side)):
        cell, index = unsigned(row * side + first), start + (row - top) * width + first - left
        for offset in range(last - first):
            out[index + offset] = _shown(plane, cells, cell + unsigned(offset), now)
    return start + width * width


@inline
def _shown(plane: int, cells: Array, cell: int, now: int) -> np.float32:
    if plane == TERRAIN_PLANE:
        return np.float32(-1) if cells[cell, TERRAIN] >= UNSEEN else np.float32(cells[cell, TERRAIN])
    if plane == WALL_PLANE:
        return np.float32(cells[cell, TERRAIN] == WALL)
    if plane == UNSEEN_PLANE:
        return np.float32(cells[cell, TERRAIN] >= UNSEEN)
    if plane == VISITS_PLANE:
        return FAMILIARITY[unsigned(min(signed(cells[cell, VISITS]), len(FAMILIARITY) - 1))]
    visit = signed(cells[cell, LAST_VISIT])
    return TRAIL[unsigned(min(now - visit + FADED * (visit == 0), FADED))]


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
