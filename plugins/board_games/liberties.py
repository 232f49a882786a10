"""Games in which a group must touch an empty cell. An action is a cell, or the pass of one who has no other.

The opponent can always play where a player may not, so there are never two passes running.
"""

from framework.compiled import Pointer, Record, inline

from .bitboards import Bits, count, list_cells, load, lowest, only_if, random_cell
from .grid import bit, flood, neighbours
from .planes import show, sides
from .turns import empty_cells

LIBERTY_PLANES = 6


@inline
def breathing(setup: Record, stones: Bits, empty: Bits) -> Bits:
    """The stones whose group has a liberty."""
    return flood(neighbours, setup, neighbours(setup, empty), stones)


@inline
def after_placing(setup: Record, state: Record, cell: int) -> tuple[Bits, Bits]:
    """The mover's stones and the opponent's, once those without a liberty are captured."""
    stone = bit(setup, cell)
    return load(state.own) | stone, breathing(setup, load(state.other), empty_cells(setup, state) ^ stone)


@inline
def is_suicide(setup: Record, state: Record, cell: int) -> bool:
    own, other = after_placing(setup, state, cell)
    return breathing(setup, own, load(setup.board) & ~(own | other)) != own


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    allowed = empty_cells(setup, state)
    enclosed = allowed & ~neighbours(setup, allowed)
    while enclosed:
        cell = lowest(enclosed)
        enclosed ^= bit(setup, cell)
        if is_suicide(setup, state, cell):
            allowed ^= bit(setup, cell)
    actions[0] = setup.size  # the pass, unless a cell takes its place
    return max(1, list_cells(allowed, 1, 0, actions, 0))


@inline
def random_action(setup: Record, state: Record, rng: Record) -> int:
    """The first legal cell of a random order, which is a uniform choice."""
    untried = empty = empty_cells(setup, state)
    while untried:
        cell = random_cell(rng, untried)
        if neighbours(setup, bit(setup, cell)) & empty or not is_suicide(setup, state, cell):
            return cell
        untried ^= bit(setup, cell)
    return setup.size


@inline
def liberty_planes(setup: Record, state: Record, observer: int) -> tuple[Bits, ...]:
    """The observer's stones whose group has one liberty, two, and more; then the opponent's."""
    own, other = sides(state, observer)
    left, empty = own | other, empty_cells(setup, state)
    one = two = only_if(left, False)
    while left:
        stone = bit(setup, lowest(left))
        group = flood(neighbours, setup, stone, own if stone & own else other)
        liberties = count(neighbours(setup, group) & empty)
        one, two = one | only_if(group, liberties == 1), two | only_if(group, liberties == 2)
        left ^= group
    more = ~(one | two)
    return own & one, own & two, own & more, other & one, other & two, other & more


@inline
def observe(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    show(setup, state, observer, out, liberty_planes(setup, state, observer))
