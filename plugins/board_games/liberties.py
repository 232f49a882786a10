"""Games in which a group must touch an empty cell. An action is a cell, or the pass after those."""

from framework.compiled import Pointer, Record, inline, unsigned

from .bitboards import Bits, count, list_cells, load, lowest, only_if, random_cell
from .grid import bit, flood, neighbours
from .planes import show, sides
from .turns import empty_cells, end_turn

LIBERTY_PLANES = 6


@inline
def smothered(setup: Record, seeds: Bits, stones: Bits, empty: Bits) -> Bits:
    """The groups of `stones` that hold a seed and have no liberty. A search ends at the first liberty."""
    breathing, dead = neighbours(setup, empty), only_if(seeds, False)
    seeds &= stones & ~breathing
    while seeds:
        group = bit(setup, lowest(seeds))
        while not group & breathing:
            grown = group | neighbours(setup, group) & stones
            if grown == group:
                dead |= group
                break
            group = grown
        seeds &= ~group
    return dead


@inline
def around(setup: Record, cell: int) -> Bits:
    return load(setup.around[unsigned(cell)])


@inline
def captives(setup: Record, state: Record, cell: int) -> Bits:
    """What a stone on the cell would capture."""
    empty = empty_cells(setup, state) ^ bit(setup, cell)
    return smothered(setup, around(setup, cell), load(state.other), empty)


@inline
def is_suicide(setup: Record, state: Record, cell: int, taken: Bits) -> bool:
    stone, empty = bit(setup, cell), empty_cells(setup, state)
    if taken | around(setup, cell) & empty:
        return False
    return bool(smothered(setup, stone, load(state.own) | stone, empty ^ stone))


@inline
def place(setup: Record, state: Record, cell: int, taken: Bits) -> None:
    end_turn(state, load(state.own) | bit(setup, cell), load(state.other) ^ taken)


@inline
def placements(setup: Record, state: Record) -> Bits:
    """The empty cells where a stone is no suicide."""
    allowed = empty_cells(setup, state)
    enclosed = allowed & ~neighbours(setup, allowed)
    while enclosed:
        cell = lowest(enclosed)
        enclosed ^= bit(setup, cell)
        if is_suicide(setup, state, cell, captives(setup, state, cell)):
            allowed ^= bit(setup, cell)
    return allowed


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    """For games without a voluntary pass. The opponent can play where a player may not, so none has two."""
    actions[0] = setup.size  # the pass, unless a cell takes its place
    return max(1, list_cells(placements(setup, state), 1, 0, actions, 0))


@inline
def random_placement(setup: Record, state: Record, rng: Record) -> tuple[int, Bits]:
    """The first legal cell of a random order, which is a uniform choice, and what it captures."""
    untried = empty_cells(setup, state)
    while untried:
        cell = random_cell(rng, untried)
        taken = captives(setup, state, cell)
        if not is_suicide(setup, state, cell, taken):
            return cell, taken
        untried ^= bit(setup, cell)
    return setup.size, untried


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
