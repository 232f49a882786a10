"""Observations for networks: planes of 0 and 1, a number per cell, as the observing player sees the board.

Every game starts with the observer's pieces, the opponent's, and all the board's cells if the observer is to
move. Its own planes follow.
"""

from framework import NOBODY
from framework.compiled import Pointer, Record, inline, unsigned

from ..vectors.bits import Bits, load, only_if, words

COMMON_PLANES = 3


@inline
def holds_own(state: Record, observer: int) -> bool:
    """Whether `state.own` is the observer's. Players alternate by turn, also over a swap."""
    return observer == (state.turns & 1 if state.mover == NOBODY else state.mover)


@inline
def colour_of(state: Record, observer: int) -> int:
    """The observer's colour: 0 for the first, and 1 for the second."""
    return state.colour ^ (not holds_own(state, observer))


@inline
def pieces_of(state: Record, observer: int) -> tuple[Bits, Bits]:
    """The observer's pieces, and the opponent's."""
    own, other = load(state.own), load(state.other)
    return (own, other) if holds_own(state, observer) else (other, own)


@inline
def constant_plane(setup: Record, is_set: bool) -> Bits:
    """A fact about the whole position, as a plane: every cell if `is_set`, and otherwise none."""
    return only_if(load(setup.board), is_set)


@inline
def write_planes(setup: Record, state: Record, observer: int, out: Pointer, planes: tuple[Bits, ...]) -> None:
    """Writes the observer's common planes to `out`, and then a plane for each bitboard of `planes`."""
    first = 0
    for cells in (*pieces_of(state, observer), constant_plane(setup, observer == state.mover), *planes):
        packed = words(cells)
        for cell in range(setup.size):
            is_set = packed[cell >> 6] >> unsigned(cell & 63) & unsigned(1)
            out[unsigned(first + cell)] = is_set  # the class's `own_planes` must be len(planes)
        first += setup.size


@inline
def observe_pieces(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """An `observe` rule for a game that needs no more than the common planes."""
    write_planes(setup, state, observer, out, ())
