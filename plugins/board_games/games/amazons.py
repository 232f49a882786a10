"""Amazons: a queen slides, then shoots an arrow that blocks a cell for good. A player who cannot move loses.

A turn is two actions. The first is `cells * rank + target`, the queens being ranked by their cells; the
second is `cells * 4 + target`.

The state keeps the free cells of each line of the board in 16 bits, by column for a row and by row otherwise.
A *cross* is the four lines through a cell side by side in one word, so that a queen slides along all at once.
"""

import numpy as np
from pydantic import Field

from framework import Action, Options, State
from framework.compiled import Array, Functions, Pointer, Record, inline, layout, signed, unsigned

from ..bitboards import count, join, list_cells, load, nth, random_cell, store
from ..game import BoardGame
from ..grid import ROW, STEPS, Grid, bit, neighbours
from ..turns import (
    WIN,
    end_game,
    end_turn,
    guess,
    hashed,
    play_to_the_end,
    player,
    set_out_pieces,
)
from ..turns import key as key_of_pieces

QUEENS = 4
LANE = 16
MAX_SIDE = LANE - 1  # a line's spare bit parts it from the next in a cross
MAX_LINES = 6 * MAX_SIDE


@inline
def toggle(setup: Record, state: Record, cell: int) -> None:
    """Blocks a free cell, or frees a blocked one."""
    place = setup.places[unsigned(cell)]
    for axis in range(4):
        state.free[place.lines[axis]] ^= place.spot >> unsigned(LANE * axis)


@inline
def reach(setup: Record, state: Record, cell: int) -> int:
    """The part of a cell's cross that can be reached from it."""
    place = setup.places[unsigned(cell)]
    free = unsigned(0)
    for axis in range(4):
        free |= unsigned(state.free[place.lines[axis]]) << unsigned(LANE * axis)
    above = free & ~(free + (place.spot << unsigned(1)))  # the carry runs up through the free cells
    below = place.spot
    for distance in (1, 2, 4, 8):
        below |= free & (below >> unsigned(distance))
        free &= free >> unsigned(distance)
    return above | (below ^ place.spot)


@inline
def survey(setup: Record, state: Record) -> bool:
    """Notes where the mover's queens are and what they reach, and tells whether one can move."""
    anywhere = unsigned(0)
    for rank in range(QUEENS):
        state.origins[rank] = nth(load(state.own), rank)
        state.reaches[rank] = reach(setup, state, signed(state.origins[rank]))
        anywhere |= state.reaches[rank]
    return anywhere != 0


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    set_out_pieces(setup, state, rng)
    for cell in range(setup.size):
        if not bit(setup, cell) & (load(state.own) | load(state.other)):
            toggle(setup, state, cell)
    survey(setup, state)


@inline
def action_of(setup: Record, state: Record, rank: int, spot: int) -> int:
    """The action that goes to a spot of a queen's cross, or for rank QUEENS of the shooter's."""
    return setup.size * rank + setup.places[state.origins[unsigned(rank)]].cells[unsigned(spot)]


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    length = 0
    for rank in range(QUEENS, QUEENS + 1) if state.is_shooting else range(QUEENS):
        first, length = length, list_cells(join((state.reaches[rank],)), 1, 0, actions, length)
        for index in range(first, length):
            actions[index] = action_of(setup, state, rank, signed(actions[index]))
    return length


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    size = setup.size
    if state.is_shooting:
        target = action - QUEENS * size
        toggle(setup, state, target)
        store(state.arrows, load(state.arrows) | bit(setup, target))
        end_turn(state, load(state.own), load(state.other))
        if not survey(setup, state):
            end_game(state, rewards, WIN)
    else:
        rank = (action >= size) + (action >= 2 * size) + (action >= 3 * size)
        origin, target = signed(state.origins[rank]), action - rank * size
        toggle(setup, state, origin)
        toggle(setup, state, target)
        store(state.own, load(state.own) ^ bit(setup, origin) ^ bit(setup, target))
        state.origins[QUEENS], state.reaches[QUEENS] = target, reach(setup, state, target)
    state.is_shooting = not state.is_shooting


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    shooter = 1 + state.origins[QUEENS] if state.is_shooting else 0
    return hashed(key_of_pieces(setup, state, observer) ^ shooter, load(state.arrows))


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    """Territory: the cells that one side reaches in fewer king's steps than the other."""
    own, other = load(state.own), load(state.other)
    unclaimed = load(setup.board) & ~(own | other | load(state.arrows))
    lead = 0
    while own | other:
        own, other = neighbours(setup, own) & unclaimed, neighbours(setup, other) & unclaimed
        unclaimed &= ~(own | other)
        lead += count(own) - count(other)
    return guess(state, observer, lead / setup.columns)


@inline
def random_action(setup: Record, state: Record, rng: Record) -> int:
    reaches = state.reaches
    if state.is_shooting:
        return action_of(setup, state, QUEENS, random_cell(rng, join((reaches[QUEENS],))))
    spot = random_cell(rng, join((reaches[0], reaches[1], reaches[2], reaches[3])))
    return action_of(setup, state, spot >> 6, spot & 63)


@inline
def playout(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    return play_to_the_end(random_action, apply, setup, state, rewards, rng, actions, movers)


def lay_out_crosses(grid: Grid) -> Array:
    """For each cell: its four lines, its own spot in its cross, and the cell at each spot of that."""
    places = np.zeros(grid.capacity, layout(spot=np.uint64, lines=(np.uint8, 4), cells=(np.uint8, 4 * LANE)))
    rows, columns = np.divmod(grid.cells, grid.columns)
    lines = 0
    for axis, (up, right) in enumerate(STEPS):
        spots = LANE * axis + (columns if axis == ROW else rows)
        places["spot"][: grid.size] |= np.uint64(1) << spots.astype(np.uint64)
        crossings = right * rows - up * columns  # equal along a line
        for crossing in np.unique(crossings):
            cells = np.flatnonzero(crossings == crossing)
            places["lines"][cells, axis] = lines
            places["cells"][cells[:, None], spots[cells]] = cells
            lines += 1
    return places


class AmazonsOptions(Options):
    size: int = Field(ge=4, le=MAX_SIDE)


class Amazons(BoardGame):
    options: AmazonsOptions
    functions = Functions(reset, player, legal, apply, key=key, heuristic=heuristic, playout=playout)

    def __init__(self, options: AmazonsOptions) -> None:
        side = options.size
        grid = Grid(side, side)
        super().__init__(
            options,
            grid,
            (QUEENS + 1) * grid.size,
            is_shooting=np.bool_,
            origins=(np.uint8, QUEENS + 1),  # the mover's queens, then the one that shoots
            reaches=(np.uint64, QUEENS + 1),
            arrows=grid.bitboard,
            free=(np.uint16, MAX_LINES),
        )
        inset = (side - 1) // 3
        queens = [inset, side - 1 - inset, inset * side, inset * side + side - 1]
        start = np.array([grid.pack(queens), grid.pack(grid.size - 1 - cell for cell in queens)])
        self.setup = grid.setup(start=start, places=lay_out_crosses(grid))
        self.move_limit = 2 * grid.size

    def action_name(self, state: State, action: Action) -> str:
        rank, target = divmod(action, self.grid.size)
        if rank == QUEENS:
            return self.grid.names[target]
        return self.grid.move_name(self.view(state.position)["origins"][rank], target)

    def pieces(self, fields: Record) -> dict[int, str]:
        return super().pieces(fields) | dict.fromkeys(self.grid.unpack(fields["arrows"]), "#")
