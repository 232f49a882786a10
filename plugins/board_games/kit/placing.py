"""Games in which a stone goes on any empty cell and stays there. An action is its cell, or the swap."""

from framework.compiled import Pointer, Record, inline

from .cells import list_many_cells
from .turns import empty_cells


@inline
def may_swap(setup: Record, state: Record) -> bool:
    """Whether the mover may take over the first stone: on the second turn, if `setup.swap` is true."""
    return setup.swap and state.turns == 1


@inline
def swap_colours(state: Record) -> None:
    """The players exchange colours, so the opener moves again."""
    state.mover ^= 1
    state.turns += 1


@inline
def legal_empty_cells(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    """A `legal` rule: every empty cell, and the swap while it is on offer."""
    length = list_many_cells(empty_cells(setup, state), actions)
    if may_swap(setup, state):
        actions[length] = setup.size
        return length + 1
    return length
