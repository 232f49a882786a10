"""Observations for networks: planes of 0 and 1, a number per cell, as the observing player sees the board.

Every game starts with the observer's pieces, the opponent's, and all the board's cells if the observer is to
move. Its own planes follow.
"""

from framework import NOBODY
from framework.compiled import Pointer, Record, inline, unsigned

from .bitboards import Bits, load, only_if, words

COMMON_PLANES = 3


@inline
def holds_own(state: Record, observer: int) -> bool:
    """Whether `state.own` is the observer's. Players alternate by turn, also over a swap."""
    return observer == (state.turns & 1 if state.mover == NOBODY else state.mover)


@inline
def colour_of(state: Record, observer: int) -> int:
    return state.colour ^ (not holds_own(state, observer))


@inline
def sides(state: Record, observer: int) -> tuple[Bits, Bits]:
    """The observer's pieces, and the opponent's."""
    own, other = load(state.own), load(state.other)
    return (own, other) if holds_own(state, observer) else (other, own)


@inline
def flag(setup: Record, is_set: bool) -> Bits:
    """A fact about the whole position, as a plane."""
    return only_if(load(setup.board), is_set)


@inline
def show(setup: Record, state: Record, observer: int, out: Pointer, planes: tuple[Bits, ...]) -> None:
    """Writes the common planes, then these."""
    first = 0
    for cells in (*sides(state, observer), flag(setup, observer == state.mover), *planes):
        packed = words(cells)
        for cell in range(setup.size):
            out[unsigned(first + cell)] = packed[cell >> 6] >> unsigned(cell & 63) & unsigned(1)
        first += setup.size


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """For a game that needs no more than the common planes."""
    show(setup, state, observer, out, ())
