"""The state that every game starts from, and the rules of taking turns."""

import numpy as np
from numpy.typing import DTypeLike

from framework import NOBODY
from framework.compiled import Pointer, Record, inline, layout, mix, signed, unsigned

from ..vectors.bits import Bits, load, store, words

WIN, DRAW, LOSS = 1.0, 0.0, -1.0
TURN_LIMIT = 2500  # a game that could go on for ever is drawn after this many


def state_layout(bitboard: np.dtype[np.void], **fields: DTypeLike) -> np.dtype[np.void]:
    """`own` holds the pieces of the `colour` to move, and `mover` is its player: a swap parts the two."""
    return layout(own=bitboard, other=bitboard, mover=np.int8, colour=np.uint8, turns=np.int16, **fields)


@inline
def start_empty(setup: Record, state: Record, rng: Record) -> None:
    """A `reset` rule: a state of zeros is an empty board with the first player to move."""


@inline
def set_out_pieces(setup: Record, state: Record, rng: Record) -> None:
    """A `reset` rule. It reads `setup.start`, a bitboard for each colour."""
    store(state.own, load(setup.start[0]))
    store(state.other, load(setup.start[1]))


@inline
def player(setup: Record, state: Record) -> int:
    """The `player` rule of every game."""
    return state.mover


@inline
def empty_cells(setup: Record, state: Record) -> Bits:
    """The cells where neither side has a piece."""
    return load(setup.board) & ~(load(state.own) | load(state.other))


@inline
def end_turn(state: Record, own: Bits, other: Bits) -> None:
    """Hands over. `own` and `other` are the mover's and the opponent's pieces after the move."""
    store(state.own, other)
    store(state.other, own)
    state.mover ^= 1
    state.colour ^= 1
    state.turns += 1


@inline
def end_game(state: Record, rewards: Pointer, result: float) -> None:
    """Follows `end_turn`, and pays `rewards`. `result` is WIN, DRAW or LOSS for who has just moved."""
    rewards[state.mover] -= result
    rewards[state.mover ^ 1] += result
    state.mover = NOBODY


@inline
def hash_cells(seed: int, cells: Bits) -> int:
    """Mixes a bitboard into `seed`, which is a key or any whole number."""
    digest = mix(seed)
    for word in words(cells):
        digest = mix(digest + word + unsigned(1))
    return signed(digest)


@inline
def key_of_pieces(setup: Record, state: Record, observer: int) -> int:
    """A `key` rule for a position that is nothing but `own`, `other` and the side to move."""
    return hash_cells(hash_cells(8 + 2 * state.mover + state.colour, load(state.own)), load(state.other))


@inline
def heuristic_value(state: Record, observer: int, lead: float) -> float:
    """The mover's `lead`, of which 1 is a clear one, as a value for `observer` inside (-1, 1)."""
    if state.mover == NOBODY:
        return 0.0
    return (lead if observer == state.mover else -lead) / (1.0 + abs(lead))
