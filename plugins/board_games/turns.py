"""The state that every game starts from, and the rules of taking turns."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from framework import NOBODY
from framework.compiled import Pointer, Record, inline, layout, mix, signed, unsigned

from .bitboards import Bits, load, store, words
from .lowering import local_copy

WIN, DRAW, LOSS = 1.0, 0.0, -1.0
TURN_LIMIT = 2500  # a game that could go on for ever is drawn after this many


def state_layout(bitboard: np.dtype[np.void], **fields: DTypeLike) -> np.dtype[np.void]:
    """`own` holds the pieces of the `colour` to move, and `mover` is its player: a swap parts the two."""
    return layout(own=bitboard, other=bitboard, mover=np.int8, colour=np.uint8, turns=np.int16, **fields)


@inline
def start_empty(setup: Record, state: Record, rng: Record) -> None:
    """A state of zeros is an empty board with the first player to move."""


@inline
def set_out_pieces(setup: Record, state: Record, rng: Record) -> None:
    store(state.own, load(setup.start[0]))
    store(state.other, load(setup.start[1]))


@inline
def player(setup: Record, state: Record) -> int:
    return state.mover


@inline
def empty_cells(setup: Record, state: Record) -> Bits:
    return load(setup.board) & ~(load(state.own) | load(state.other))


@inline
def end_turn(state: Record, own: Bits, other: Bits) -> None:
    """Hands over to the opponent, with the pieces as the move has left them."""
    store(state.own, other)
    store(state.other, own)
    state.mover ^= 1
    state.colour ^= 1
    state.turns += 1


@inline
def end_game(state: Record, rewards: Pointer, result: float) -> None:
    """Follows `end_turn`. The result is that of the player who has just moved."""
    rewards[state.mover] -= result
    rewards[state.mover ^ 1] += result
    state.mover = NOBODY


@inline
def hashed(seed: int, cells: Bits) -> int:
    digest = mix(seed)
    for word in words(cells):
        digest = mix(digest + word + unsigned(1))
    return signed(digest)


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return hashed(hashed(8 + 2 * state.mover + state.colour, load(state.own)), load(state.other))


@inline
def guess(state: Record, observer: int, lead: float) -> float:
    """The mover's lead, of which 1 is a clear one, as a heuristic value inside (-1, 1)."""
    if state.mover == NOBODY:
        return 0.0
    return (lead if observer == state.mover else -lead) / (1.0 + abs(lead))


@inline
def play_to_the_end(
    play_random: Callable[[Record, Record, Pointer, Record], int],
    setup: Record,
    state: Record,
    rewards: Pointer,
    rng: Record,
    actions: Pointer,
    movers: Pointer,
) -> int:
    """A playout, from `play_random(setup, state, rewards, rng)`: it makes a uniform move and returns it."""
    state, stream = local_copy(state), local_copy(rng)
    played = 0
    while state.mover != NOBODY:
        movers[played] = state.mover
        actions[played] = play_random(setup, state, rewards, stream)
        played += 1
    rng.state = stream.state
    return played
