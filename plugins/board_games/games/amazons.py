"""Amazons: a queen slides, then shoots an arrow that blocks a cell for good. A player who cannot move loses.

A turn is two actions. The first is `9 * target + direction`, which brings the nearest queen that way; the
second is `9 * target + 8`.

The state keeps the free cells of each line of the board twice, in 16 bits a direction. A *star* is the eight
directions through a cell side by side in 128 bits, so that one addition slides a queen along them all.
"""

import math

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Array, Functions, Pointer, Record, compiled, inline, layout, signed, unsigned

from .. import (
    CHEQUERED,
    QUEEN,
    STEPS,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Piece,
    bit,
    bitboard_layout,
    constant_plane,
    empty_cells,
    end_game,
    end_turn,
    hash_cells,
    heuristic_value,
    join,
    key_of_pieces,
    list_cells,
    load,
    only_if,
    player,
    playout_by_moves,
    random_cell,
    set_out_pieces,
    store,
    territory_lead,
    write_planes,
)

QUEENS = 4
SHOOTER = QUEENS  # the rank of the queen that has just moved
DIRECTIONS = [(sign * up, sign * right) for up, right in STEPS for sign in (1, -1)]  # a star's lanes
SHOT = len(DIRECTIONS)
KINDS = SHOT + 1
LANE = 16
MAX_SIDE = LANE - 1  # a direction's spare bit parts it from the next
STAR = bitboard_layout(8 * LANE)
# Of a cell: its four lines, its two bits in each, and the spots next to it in its star.
PLACE = layout(lines=(np.uint64, 4), bits=(np.uint32, 4), next=STAR)

ARROW = Piece(
    "arrow",
    "#8f3b2c",
    "#f6dfc2",
    "M-15 0a15 15 0 1 0 30 0a15 15 0 1 0-30 0M-7.5 7.5l15-15m-6 0h6m0 0v6M-4 4h-4.5M-4 4v4.5",
    outline_width=1.6,
)


@inline
def toggle(setup: Record, state: Record, cell: int) -> None:
    """Blocks a free cell, or frees a blocked one."""
    place = setup.places[unsigned(cell)]
    for axis in range(4):
        state.free[place.lines[axis]] ^= place.bits[axis]


@inline
def queen(state: Record, rank: int) -> int:
    """The cell of one of the mover's queens."""
    return signed(state.queens[state.colour, unsigned(rank)])


@inline
def aim(setup: Record, state: Record, rank: int, cell: int) -> Bits:
    """Notes the spots of its star that a queen reaches."""
    place = setup.places[unsigned(cell)]
    lines, free = place.lines, state.free
    star = join((free[lines[0]], free[lines[1]], free[lines[2]], free[lines[3]]))
    return store(state.reaches[rank], star & ~(star + load(place.next)))  # a carry runs through free cells


@inline
def aim_all(setup: Record, state: Record) -> bool:
    """Whether the mover has a move."""
    reached = aim(setup, state, 0, queen(state, 0))
    for rank in range(1, QUEENS):
        reached |= aim(setup, state, rank, queen(state, rank))
    return bool(reached)


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    set_out_pieces(setup, state, rng)
    for index in range(2 * QUEENS):
        state.queens[divmod(index, QUEENS)] = setup.queens[index]
    for cell in range(setup.size):
        if bit(setup, cell) & empty_cells(setup, state):
            toggle(setup, state, cell)
    aim_all(setup, state)


@inline
def cell_at(setup: Record, state: Record, rank: int, spot: int) -> int:
    return signed(setup.cells[unsigned(queen(state, rank)), unsigned(spot)])


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    length = 0
    for rank in range(SHOOTER, SHOOTER + 1) if state.is_shooting else range(QUEENS):
        first, length = length, list_cells(load(state.reaches[rank]), 1, 0, actions, length)
        for index in range(first, length):
            spot = signed(actions[index])
            kind = SHOT if state.is_shooting else spot // LANE
            actions[index] = KINDS * cell_at(setup, state, rank, spot) + kind
    return length


@inline
def slide(setup: Record, state: Record, rank: int, target: int) -> None:
    origin = queen(state, rank)
    state.queens[state.colour, unsigned(rank)] = state.queens[state.colour, SHOOTER] = target
    toggle(setup, state, origin)
    aim(setup, state, SHOOTER, target)
    toggle(setup, state, target)
    store(state.own, load(state.own) ^ bit(setup, origin) ^ bit(setup, target))
    state.is_shooting = True


@inline
def shoot(setup: Record, state: Record, target: int, rewards: Pointer) -> None:
    toggle(setup, state, target)
    store(state.arrows, load(state.arrows) | bit(setup, target))
    state.is_shooting = False
    end_turn(state, load(state.own), load(state.other))
    if not aim_all(setup, state):
        end_game(state, rewards, WIN)


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    target, kind = divmod(action, KINDS)
    if kind == SHOT:
        shoot(setup, state, target, rewards)
        return
    origin = target
    while not bit(setup, origin) & load(state.own):
        origin -= setup.steps[kind]
    for rank in range(QUEENS):
        if queen(state, rank) == origin:
            slide(setup, state, rank, target)


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    shooter = 1 + queen(state, SHOOTER) if state.is_shooting else 0
    return hash_cells(key_of_pieces(setup, state, observer) ^ shooter, load(state.arrows))


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    shooter = only_if(bit(setup, queen(state, SHOOTER)), state.is_shooting)
    write_planes(
        setup, state, observer, out, (load(state.arrows), shooter, constant_plane(setup, state.is_shooting))
    )


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    """Territory: the cells that one side reaches in fewer king's steps than the other."""
    own, other = load(state.own), load(state.other)
    unclaimed = load(setup.board) & ~(own | other | load(state.arrows))
    return heuristic_value(state, observer, territory_lead(setup, own, other, unclaimed) / setup.columns)


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    reaches = state.reaches
    if state.is_shooting:
        target = cell_at(setup, state, SHOOTER, random_cell(rng, load(reaches[SHOOTER])))
        shoot(setup, state, target, rewards)
        return KINDS * target + SHOT
    stars = join((load(reaches[0]), load(reaches[1]), load(reaches[2]), load(reaches[3])))
    rank, spot = divmod(random_cell(rng, stars), 8 * LANE)
    target = cell_at(setup, state, rank, spot)
    slide(setup, state, rank, target)
    return KINDS * target + spot // LANE


playout = playout_by_moves(play_random)


@compiled
def survey(setup: Record, state: Record) -> None:
    """Works out the free cells and the reaches of a position that was set up."""
    for cell in range(setup.size):
        if bit(setup, cell) & empty_cells(setup, state) & ~load(state.arrows):
            toggle(setup, state, cell)
    aim_all(setup, state)
    aim(setup, state, SHOOTER, queen(state, SHOOTER))


def lay_out_stars(grid: Grid) -> dict[str, Array]:
    """For each cell, its place and the cell at each spot of its star."""
    places, star_cells = np.zeros(grid.capacity, PLACE), np.zeros((grid.capacity, 8 * LANE), np.uint8)
    rows, columns = np.divmod(grid.cells, grid.columns)
    lines = 0
    for axis, (up, right) in enumerate(STEPS):
        crossings = right * rows - up * columns  # equal along a line
        for crossing in np.unique(crossings):
            cells = np.flatnonzero(crossings == crossing)
            forwards = np.arange(len(cells))
            for spots in (forwards, LANE + forwards[::-1]):
                places["bits"][cells, axis] |= (1 << spots).astype(np.uint32)
                star_cells[cells[:, None], 2 * LANE * axis + spots] = cells
            places["lines"][cells, axis] = lines
            lines += 1
    places["next"]["words"] = (places["bits"] << 1).view(np.uint64)
    return {"places": places, "cells": star_cells}


class AmazonsOptions(Options):
    size: int = Field(ge=4, le=MAX_SIDE)


class Amazons(BoardGame):
    options: AmazonsOptions
    functions = Functions(
        reset, player, legal, apply, key=key, observe=observe, heuristic=heuristic, playout=playout
    )
    own_planes = 3
    move_steps = (*DIRECTIONS, (0, 0))
    look = CHEQUERED.shaped(QUEEN).with_pieces({"#": ARROW})

    def __init__(self, options: AmazonsOptions) -> None:
        side = options.size
        grid = Grid(side, side)
        super().__init__(
            options,
            grid,
            KINDS * grid.size,
            is_shooting=np.bool_,
            queens=(np.uint8, (2, QUEENS + 1)),  # each colour's, then the one that it moved last
            reaches=(STAR, QUEENS + 1),
            arrows=grid.bitboard,
            free=(np.uint32, 6 * math.isqrt(grid.capacity)),
        )
        inset = (side - 1) // 3
        queens = [inset, side - 1 - inset, inset * side, inset * side + side - 1]
        queens += [grid.size - 1 - cell for cell in queens]
        start = np.array([grid.pack(queens[:QUEENS]), grid.pack(queens[QUEENS:])])
        self.setup = grid.setup(
            start=start, queens=queens, steps=np.array(DIRECTIONS) @ (side, 1), **lay_out_stars(grid)
        )
        self.move_limit = 2 * grid.size

    def task(self, fields: Record) -> str:
        shooter = self.grid.names[fields["queens"][fields["colour"], SHOOTER]]
        return f"shoot from {shooter}" if fields["is_shooting"] else "move"

    def pieces(self, fields: Record) -> dict[int, str]:
        return super().pieces(fields) | dict.fromkeys(self.grid.unpack(fields["arrows"]), "#")

    def count_turns(self, pieces: dict[int, str]) -> int:
        super().count_turns(pieces)
        return list(pieces.values()).count("#")

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        for colour, side in enumerate("XO"):
            fields["queens"][colour, :QUEENS] = [cell for cell, symbol in pieces.items() if symbol == side]
        for shooter in self.grid.unpack(fields["own"]).intersection(self.grid.cells_in(task)):
            fields["is_shooting"], fields["queens"][fields["colour"], SHOOTER] = True, shooter
        fields["arrows"] = self.grid.pack(cell for cell, symbol in pieces.items() if symbol == "#")
        survey(self.setup, fields)
        return fields

    def result(self, fields: Record) -> float | None:
        return None if fields["is_shooting"] or fields["reaches"]["words"][:QUEENS].any() else WIN
