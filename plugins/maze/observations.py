"""What a network sees of the maze: square planes centred on the agent. None shows unseen terrain."""

import math

import numpy as np
from numpy.typing import NDArray

from framework.compiled import Array, Pointer, Record, inline, signed, unsigned

from .grid import (
    COLUMN_STEP,
    LAST_VISIT,
    ROW_STEP,
    SPOTS_SIDE,
    TERRAIN,
    UNSEEN,
    VISITS,
    WALL,
    count_unseen,
    from_centre,
    is_lost,
    is_unseen,
    pull,
)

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

# The planes of `gains`, likewise.
NEIGHBOURS_SIDE = 3
GAINS_COARSE = ((5, 5), (3, 15))
GAINS_SIDES = (
    *(NEIGHBOURS_SIDE, SPOTS_SIDE, SPOTS_SIDE, NEIGHBOURS_SIDE, WALLS_SIDE, NEIGHBOURS_SIDE, VISITS_SIDE),
    *(blocks for blocks, _ in GAINS_COARSE),
)

# What `setup.sums` adds up: unseen cells, and those whose neighbour to the right, or below, is unseen too.
CELLS, ROW_PAIRS, COLUMN_PAIRS = range(3)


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
    start = _write_cells(setup, state, VISITS_PLANE, VISITS_SIDE, out, start)
    for blocks, width in COARSE:
        end = _write_blocks(setup, state, blocks, width, out, start)
        for index in range(start, end):
            out[index] = math.sqrt(signed(out[index])) / width  # the root keeps a block's last cells in view
        start = end


@inline
def observe_gains(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """The way outwards, what standing on each cell nearby would reveal, and planes like those of `map`."""
    start = _write_slope(setup, state, out, 0)
    start = _write_gains(setup, state, out, start)
    start = _write_pull(setup, state, out, start)
    start = _write_cells(setup, state, WALL_PLANE, WALLS_SIDE, out, start)
    start = _write_cells(setup, state, TRAIL_PLANE, NEIGHBOURS_SIDE, out, start)
    start = _write_cells(setup, state, VISITS_PLANE, VISITS_SIDE, out, start)
    for blocks, width in GAINS_COARSE:
        end = _write_blocks(setup, state, blocks, width, out, start)
        for index in range(start, end):
            out[index] /= out[index] + width / 2  # a few cells count nearly as much as a full block
        start = end


@inline
def _write_blocks(setup: Record, state: Record, blocks: int, width: int, out: Pointer, start: int) -> int:
    """Writes the number of unseen cells in each block from `out[start]`, and returns where that ends."""
    top, left = state.row - blocks * width // 2, state.column - blocks * width // 2
    for row in range(blocks):
        for column in range(blocks):
            unseen = count_unseen(setup, state, top + row * width, left + column * width, width, width)
            out[start + row * blocks + column] = unseen
    return start + blocks * blocks


@inline
def _write_slope(setup: Record, state: Record, out: Pointer, start: int) -> int:
    """The agent's distance from the centre, and around it how much further out each neighbour lies."""
    own = from_centre(setup, state.row, state.column)
    for down in range(-1, 2):
        for right in range(-1, 2):
            rise = from_centre(setup, state.row + down, state.column + right) - own
            out[start] = rise * setup.side / 4 if down or right else own
            start += 1
    return start


@inline
def _write_pull(setup: Record, state: Record, out: Pointer, start: int) -> int:
    """Whether the agent is lost, and around that how much of the pull leads towards each neighbour."""
    pull_down, pull_right = pull(setup, state)
    for down in range(-1, 2):
        for right in range(-1, 2):
            out[start] = down * pull_down + right * pull_right if down or right else is_lost(state)
            start += 1
    return start


@inline
def _write_gains(setup: Record, state: Record, out: Pointer, start: int) -> int:
    """Two planes: the cells that standing on each spot would reveal, and how much the edge would shrink."""
    side, width, sums = setup.side, 2 * setup.sight + 1, setup.sums
    top, left = state.row - SPOTS_SIDE // 2, state.column - SPOTS_SIDE // 2
    _sum_unseen(setup, state, top - setup.sight - 1, left - setup.sight - 1, SPOTS_SIDE + width)
    for row in range(SPOTS_SIDE):
        for column in range(SPOTS_SIDE):
            gain = pairs = 0
            is_on_grid = 0 <= top + row < side and 0 <= left + column < side
            if is_on_grid and state.cells[unsigned((top + row) * side + left + column), TERRAIN] != WALL:
                gain = _within(sums, CELLS, row + 1, column + 1, width, width)
                pairs = _within(sums, ROW_PAIRS, row + 1, column, width, width + 1)
                pairs += _within(sums, COLUMN_PAIRS, row, column + 1, width + 1, width)
            index = start + row * SPOTS_SIDE + column
            out[index], out[index + SPOTS_SIDE**2] = math.sqrt(gain / width), (4 * gain - 2 * pairs) / width
    return start + 2 * SPOTS_SIDE**2


@inline
def _sum_unseen(setup: Record, state: Record, top: int, left: int, width: int) -> None:
    """Fills `setup.sums` with summed-area tables of a square of the grid."""
    side, cells, sums = setup.side, state.cells, setup.sums
    for down in range(width):
        row, alone, across, along = top + down, 0, 0, 0
        for right in range(width):
            column = left + right
            cell = row * side + column
            if 0 <= row < side and 0 <= column < side and is_unseen(cells, cell):
                alone += 1
                across += column < side - 1 and is_unseen(cells, cell + 1)
                along += row < side - 1 and is_unseen(cells, cell + side)
            above, below, at = unsigned(down), unsigned(down + 1), unsigned(right + 1)
            sums[below, at, CELLS] = sums[above, at, CELLS] + alone
            sums[below, at, ROW_PAIRS] = sums[above, at, ROW_PAIRS] + across
            sums[below, at, COLUMN_PAIRS] = sums[above, at, COLUMN_PAIRS] + along


@inline
def _within(sums: Array, table: int, row: int, column: int, height: int, width: int) -> int:
    top, left, bottom, right = (
        unsigned(row),
        unsigned(column),
        unsigned(row + height),
        unsigned(column + width),
    )
    return (
        sums[bottom, right, table]
        - sums[top, right, table]
        - sums[bottom, left, table]
        + sums[top, left, table]
    )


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


def upright_weights(sides: tuple[int, ...], observation: str) -> NDArray[np.float32]:
    """The weights by which, of an observation's eight images, the upright one scores highest."""
    planes = [np.zeros((side, side), np.float32) for side in sides]
    if observation == "gains":  # the centre lies to the left, and more is to be gained above than below
        slope, gains = planes[:2]
        slope[1, 0], gains[0], gains[-1] = -1e5, 1, -1
    else:  # the agent has just come from below, and more of what is unseen nearby lies to its left
        is_window = observation == "window"
        unseen, trail = planes[:2] if is_window else planes[1:3]
        trail[len(trail) // 2 + 1, len(trail) // 2] = 1e5  # even the trail's 2% a move outweighs all the rest
        centre = len(unseen) // 2
        near = unseen[max(0, centre - 5) : centre + 6, max(0, centre - 5) : centre + 6]
        near[:, [0, 1]], near[:, [-2, -1]] = (-1, 1) if is_window else (1, -1)
    return np.concatenate([plane.ravel() for plane in planes])
