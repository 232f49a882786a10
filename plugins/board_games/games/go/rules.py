"""The compiled rules of Go. An action is a cell, or the pass after those.

Entry n of a state's `log` tells of the nth move: from its lowest bit, 9 bits of action, 1 of colour, and 54
of a hash (Zobrist 1970) of the board that it left. The start is entry 0, and an empty board's hash is 0.
"""

import numpy as np

from framework import NOBODY
from framework.compiled import Pointer, Record, inline, signed, unsigned

from ... import (
    COMMON_PLANES,
    LIBERTY_PLANES,
    Bits,
    bit,
    colour_of,
    constant_plane,
    count,
    empty_cells,
    end_game,
    flood_fill,
    hash_cells,
    heuristic_value,
    holds_own,
    key_of_pieces,
    liberty_planes,
    list_cells,
    load,
    lowest,
    only_if,
    place_stone,
    playout_by_moves,
    random_cell,
    store,
    territory_lead,
    write_planes,
)
from .groups import beside, captures, eyes, placements, regroup

BLACK, WHITE = 0, 1
ACTION_BITS = 9
MOVE_BITS = unsigned(ACTION_BITS + 1)
FILTER_WORDS = 128
PLANES = 6 + LIBERTY_PLANES
BARRED_PLANE, AREA_PLANES = COMMON_PLANES + 1, slice(COMMON_PLANES + 3, COMMON_PLANES + 5)


@inline
def stone_hash(setup: Record, cell: int, colour: int) -> int:
    """0 for the pass."""
    return setup.hashes[unsigned(cell), unsigned(colour)]


@inline
def hash_after(setup: Record, state: Record, cell: int, taken: Bits) -> int:
    digest = state.log[unsigned(state.length)] >> MOVE_BITS ^ stone_hash(setup, cell, state.colour)
    while taken:
        digest ^= stone_hash(setup, lowest(taken), state.colour ^ 1)
        taken ^= bit(setup, lowest(taken))
    return digest


@inline
def filter_spot(digest: int) -> tuple[int, int]:
    """The word and the bit of `seen` that a board sets. Most new boards find theirs clear."""
    return (digest >> unsigned(6)) % unsigned(FILTER_WORDS), unsigned(1) << (digest & unsigned(63))


@inline
def repeats(state: Record, digest: int) -> bool:
    """Whether the game has had the board with this hash."""
    word, mark = filter_spot(digest)
    is_seen = False
    if state.seen[word] & mark:
        for index in range(state.length + 1):
            is_seen |= state.log[unsigned(index)] >> MOVE_BITS == digest
    return is_seen


@inline
def allowed_cells(setup: Record, state: Record) -> Bits:
    allowed = placements(setup, state)
    doubtful = allowed & load(state.vacated)  # a board returns only by a stone where one was captured
    while doubtful:
        cell = lowest(doubtful)
        doubtful ^= bit(setup, cell)
        if repeats(state, hash_after(setup, state, cell, captures(setup, state, cell))):
            allowed ^= bit(setup, cell)
    return allowed


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    length = list_cells(allowed_cells(setup, state), 1, 0, actions, 0)
    actions[length] = setup.size
    return length + 1


@inline
def areas(setup: Record, state: Record) -> tuple[Bits, Bits]:
    """Each side's stones, with the empty regions that touch no others. The side to move comes first."""
    own, other, empty = load(state.own), load(state.other), empty_cells(setup, state)
    near_own = flood_fill(beside, setup, beside(setup, own), empty)
    near_other = flood_fill(beside, setup, beside(setup, other), empty)
    return own | near_own & ~near_other, other | near_other & ~near_own


@inline
def with_komi(setup: Record, colour: int, lead: int) -> float:
    """The margin by which this colour wins, if it has this `lead` on the board."""
    return lead - setup.komi if colour == BLACK else lead + setup.komi


@inline
def move(setup: Record, state: Record, action: int, taken: Bits, digest: int, rewards: Pointer) -> None:
    state.length += 1
    state.log[unsigned(state.length)] = digest << MOVE_BITS | unsigned(state.colour << ACTION_BITS | action)
    word, mark = filter_spot(digest)
    state.seen[word] |= mark
    if action == setup.size:
        state.passes += 1
    else:
        state.passes = 0
        regroup(setup, state, action, taken)
    store(state.vacated, load(state.vacated) | taken)
    place_stone(setup, state, action, taken)
    if state.passes >= 2 or state.length == setup.move_limit:
        own, other = areas(setup, state)
        end_game(state, rewards, -np.sign(with_komi(setup, state.colour, count(own) - count(other))))


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    taken = captures(setup, state, action)
    move(setup, state, action, taken, hash_after(setup, state, action, taken), rewards)


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    """Of the past, only what decides the next move counts: a pass, and the cells that superko bars."""
    return hash_cells(key_of_pieces(setup, state, observer) + state.passes, allowed_cells(setup, state))


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    own, other = areas(setup, state)
    own, other = (own, other) if holds_own(state, observer) else (other, own)
    colour = colour_of(state, observer)
    planes = (
        constant_plane(setup, colour == BLACK),
        only_if(empty_cells(setup, state) ^ allowed_cells(setup, state), state.mover != NOBODY),
        constant_plane(setup, state.passes > 0),
        own,
        other,
        constant_plane(setup, with_komi(setup, colour, count(own) - count(other)) > 0),
    )
    write_planes(setup, state, observer, out, (*planes, *liberty_planes(setup, state, observer)))


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    """Stones, and the empty cells that are nearer to them."""
    own, other = load(state.own), load(state.other)
    lead = count(own) - count(other) + territory_lead(setup, own, other, empty_cells(setup, state))
    return heuristic_value(state, observer, with_komi(setup, state.colour, lead) / setup.columns)


@inline
def last_action(setup: Record, state: Record, before: int) -> int:
    """The action that lies so many moves `before` the last one. Where there is none, it is the pass."""
    if before >= state.length:
        return setup.size
    return signed(state.log[unsigned(state.length - before)]) & (1 << ACTION_BITS) - 1


@inline
def try_move(setup: Record, state: Record, action: int, rewards: Pointer) -> bool:
    """Makes one of the `placements`, or the pass, unless superko forbids it. Returns whether it did."""
    taken = captures(setup, state, action)
    digest = hash_after(setup, state, action, taken)
    if action != setup.size and repeats(state, digest):
        return False
    move(setup, state, action, taken, digest, rewards)
    return True


@inline
def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
    """Uniform among the legal stones that fill no eye of the mover's; a pass only if there is none."""
    untried = placements(setup, state) & ~eyes(setup, state)
    while True:
        action = random_cell(rng, untried) if untried else setup.size
        if try_move(setup, state, action, rewards):
            return action
        untried ^= bit(setup, action)


playout = playout_by_moves(play_random)
