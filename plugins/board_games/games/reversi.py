"""Reversi: a disc flips the enemy runs that it traps, and the side with more discs at the end wins."""

import math

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Functions, Pointer, Record, compiled, inline

from .. import (
    FELT,
    Bits,
    BoardGame,
    Grid,
    Quad,
    Side,
    bit,
    broadcast,
    capacity,
    count,
    empty_cells,
    end_game,
    end_turn,
    heuristic_value,
    key_of_pieces,
    list_cells,
    load,
    load_quad,
    lowest,
    on_any_axis,
    only_where,
    pack_quad,
    player,
    playout_by_moves,
    random_bit,
    set_out_pieces,
    store,
    write_planes,
)


@inline
def enemy_runs(setup: Record, origins: Bits, enemies: Bits) -> tuple[Quad, Quad]:
    """The runs of enemies that start right ahead of an origin, and those that start right behind one."""
    one, two = load_quad(setup.strides), load_quad(setup.double_strides)
    inner = broadcast(enemies) & load_quad(setup.inner)  # no run ends on an edge, so none wraps round it
    pairs = inner & (inner >> one)
    front, back = inner & (broadcast(origins) << one), inner & (broadcast(origins) >> one)
    front, back = front | (inner & (front << one)), back | (inner & (back >> one))
    for _ in range(int(math.sqrt(capacity(enemies))) // 2 - 2):  # a constant, so the loop unrolls
        front |= (pairs << one) & (front << two)
        back |= pairs & (back >> two)
    return front, back


@inline
def placements(setup: Record, own: Bits, other: Bits) -> Bits:
    front, back = enemy_runs(setup, own, other)
    return on_any_axis(front << load_quad(setup.strides) | back >> load_quad(setup.strides)) & ~(own | other)


@inline
def flips(setup: Record, disc: Bits, own: Bits, other: Bits) -> Bits:
    front, back = enemy_runs(setup, disc, other)
    ends, one = broadcast(own), load_quad(setup.strides)
    return on_any_axis(only_where(front, front & ends >> one) | only_where(back, back & ends << one))


@compiled
def find_placements(setup: Record, state: Record) -> None:
    store(state.placements, placements(setup, load(state.own), load(state.other)))


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    set_out_pieces(setup, state, rng)
    find_placements(setup, state)


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    actions[0] = setup.size  # the pass, unless a placement takes its place
    return max(1, list_cells(load(state.placements), 1, 0, actions, 0))


@inline
def after_placing(setup: Record, state: Record, disc: Bits) -> tuple[Bits, Bits]:
    """The mover's discs and the opponent's."""
    flipped = flips(setup, disc, load(state.own), load(state.other))
    return load(state.own) | flipped | disc, load(state.other) ^ flipped


@inline
def place(setup: Record, state: Record, disc: Bits, rewards: Pointer) -> None:
    """To place no disc is to pass."""
    own, other = after_placing(setup, state, disc)
    end_turn(state, own, other)
    store(state.placements, placements(setup, other, own))
    if not (load(state.placements) or placements(setup, own, other)):
        end_game(state, rewards, np.sign(count(own) - count(other)))


@inline
def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
    place(setup, state, bit(setup, cell), rewards)


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    write_planes(setup, state, observer, out, (load(state.placements),))


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    """Corners and mobility, and discs once few cells are left."""
    own, other, corners = load(state.own), load(state.other), load(setup.corners)
    lead = 0.5 * (count(own & corners) - count(other & corners))
    lead += 0.05 * (count(load(state.placements)) - count(placements(setup, other, own)))
    lead += 0.1 * (count(own) - count(other)) / (1 + count(empty_cells(setup, state)))
    return heuristic_value(state, observer, lead)


@inline
def move_priority(setup: Record, state: Record, cell: int) -> float:
    """Fastest first: the fewer replies a move leaves, the sooner it is searched."""
    own, other = after_placing(setup, state, bit(setup, cell))
    return -count(placements(setup, other, own))


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    disc = random_bit(rng, load(state.placements))
    place(setup, state, disc, rewards)
    return lowest(disc) if disc else setup.size


playout = playout_by_moves(play_random)


class ReversiOptions(Options):
    size: Side = Field(ge=4, multiple_of=2)


class Reversi(BoardGame):
    options: ReversiOptions
    functions = Functions(
        reset,
        player,
        legal,
        apply,
        key=key_of_pieces,
        observe=observe,
        heuristic=heuristic,
        playout=playout,
        move_priority=move_priority,
    )
    first_row_on_top = True
    own_planes = 1
    look = FELT

    def __init__(self, options: ReversiOptions) -> None:
        side = options.size
        grid = Grid(side, side)
        super().__init__(options, grid, grid.size + 1, placements=grid.bitboard)
        centre = (side // 2 - 1) * (side + 1)  # d4 on the usual board
        self.setup = grid.setup(
            start=np.array([grid.pack([centre + 1, centre + side]), grid.pack([centre, centre + side + 1])]),
            inner=pack_quad([grid.having_neighbours(axis, 1, -1)["words"] for axis in grid.axes]),
            corners=grid.pack([0, side - 1, grid.size - side, grid.size - 1]),
        )
        self.move_limit = 2 * grid.size

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        find_placements(self.setup, fields)
        return fields
