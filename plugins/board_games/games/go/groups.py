"""Go's groups, kept up to date move by move, so that all legal cells are known without a search.

A stone's `group` is the cell of that group's newest stone, and there the `reach` holds the group with every
cell beside it. `atari` holds the stones whose group has one liberty.
"""

import numpy as np
from numpy.typing import DTypeLike

from framework.compiled import Array, Record, inline, unsigned

from ... import (
    ROW,
    Bits,
    Grid,
    ahead,
    behind,
    bit,
    capacity,
    contains,
    count,
    empty_cells,
    load,
    lowest,
    neighbours_of,
    only_if,
    store,
)


def group_fields(grid: Grid) -> dict[str, DTypeLike]:
    """The last reach stays empty: it is that of no group."""
    name = np.min_scalar_type(grid.capacity)
    return {
        "atari": grid.bitboard,
        "group": (name, grid.capacity),
        "reach": (grid.bitboard, grid.capacity + 1),
    }


def group_tables(grid: Grid) -> dict[str, Array]:
    """Each cell's neighbours, as a bitboard and as four numbers. At an edge the cell itself fills up."""
    boards = grid.neighbour_table()
    sides = np.zeros((grid.capacity, 4), np.uint16)
    sides[: grid.size] = [[*grid.unpack(boards[cell]), cell, cell][:4] for cell in grid.cells]
    numbers = np.arange(grid.capacity + 1, dtype=np.min_scalar_type(grid.capacity))
    return {"neighbours": boards, "sides": sides, "numbers": numbers}


@inline
def beside(setup: Record, cells: Bits) -> Bits:
    """`neighbours` for rows and columns alone, which is quicker. It may hold cells beyond the last row."""
    sideways = ahead(setup, cells, ROW) | behind(setup, cells, ROW)
    return sideways | cells << setup.columns | cells >> setup.columns


@inline
def placements(setup: Record, state: Record) -> Bits:
    """The cells beside an empty one, a friend with a liberty to spare or an enemy to capture: no suicide."""
    empty, atari = empty_cells(setup, state), load(state.atari)
    return empty & beside(setup, empty | load(state.own) & ~atari | load(state.other) & atari)


@inline
def eyes(setup: Record, state: Record) -> Bits:
    """Cells amid the mover's stones with at most one enemy on a diagonal, or none at the board's edge."""
    own, other = load(state.own), load(state.other)
    enclosed = empty_cells(setup, state) & ~beside(setup, load(setup.board) ^ own)
    if not enclosed:
        return enclosed
    left, right = ahead(setup, other, ROW), behind(setup, other, ROW)
    either, both = left | right, left & right
    below, above = either << setup.columns, either >> setup.columns
    two = below & above | both << setup.columns | both >> setup.columns
    return enclosed & ~(two | (below | above) & load(setup.edge))


@inline
def captures(setup: Record, state: Record, cell: int) -> Bits:
    """What a stone on the cell would capture."""
    return groups_at(setup, state, neighbours_of(setup, cell), load(state.other) & load(state.atari))


@inline
def reach_at(setup: Record, state: Record, stone: int) -> Bits:
    """The group of the stone on this cell, with every cell beside it."""
    return load(state.reach[state.group[unsigned(stone)]])


@inline
def groups_at(setup: Record, state: Record, seeds: Bits, stones: Bits) -> Bits:
    """Among whole groups of one colour, those that hold a seed."""
    seeds &= stones
    found = only_if(seeds, False)
    while seeds:
        found |= reach_at(setup, state, lowest(seeds)) & stones
        seeds &= ~found
    return found


@inline
def _groups_beside(setup: Record, state: Record, cell: int, stones: Record) -> tuple[int, int, int, int]:
    """For each side of the cell, the group there if it is of these stones, or else no group."""
    a = b = c = d = nobody = setup.numbers[-1]
    for side in range(4):
        near = setup.sides[unsigned(cell), side]
        group = state.group[near]
        a, b, c, d = b, c, d, group if contains(stones, near) else nobody
    return a, b, c, d


@inline
def joined(setup: Record, state: Record, cell: int, friends: Record) -> Bits:
    """The reach that a stone on the cell would have among its `friends`: `state.own` or `state.other`."""
    a, b, c, d = _groups_beside(setup, state, cell, friends)
    reach = load(state.reach[a]) | load(state.reach[b]) | load(state.reach[c]) | load(state.reach[d])
    return reach | neighbours_of(setup, cell) | bit(setup, cell)


@inline
def regroup(setup: Record, state: Record, cell: int, taken: Bits) -> None:
    """Takes note of a stone that the mover is about to place. Masks stand in for branches on chance."""
    own, other, atari = (
        load(state.own) | bit(setup, cell),
        load(state.other) ^ taken,
        load(state.atari) ^ taken,
    )
    empty = load(setup.board) ^ own ^ other
    if taken:
        atari ^= groups_at(setup, state, beside(setup, taken), own & atari)
    pressed = only_if(taken, False)
    for group in _groups_beside(setup, state, cell, state.other):
        pressed |= only_if(load(state.reach[group]), count(load(state.reach[group]) & empty) == 1)

    a, b, c, d = _groups_beside(setup, state, cell, state.own)
    name, reach = setup.numbers[unsigned(cell)], joined(setup, state, cell, state.own)
    for index in range(capacity(own)):  # narrow numbers and no other store, so that it runs on vectors
        group = state.group[index]
        has_joined = (
            (group == a) | (group == b) | (group == c) | (group == d) | (setup.numbers[index] == name)
        )
        state.group[index] = name if has_joined else group
    store(state.reach[name], reach)
    atari = atari & ~(reach & own) | only_if(reach & own, count(reach & empty) == 1)
    store(state.atari, atari | pressed & other)
