"""Games in which a group must touch an empty cell. An action is a cell, or the pass after those.

Their setup has the field `neighbours`, from `Grid.neighbour_table`.
"""

from collections.abc import Callable

from framework.compiled import Pointer, Record, inline, unsigned

from ..vectors.bits import Bits, count, load, lowest, only_if
from .cells import bit, list_cells, random_cell
from .planes import pieces_of, write_planes
from .playouts import Rule, playout_by_moves, rule_of_game
from .steps import flood_fill, neighbours
from .turns import empty_cells, end_turn

LIBERTY_PLANES = 6


def capture_rules(judge: Callable[[Record, Record, Bits, Pointer], None]) -> tuple[Rule, Rule]:
    """The rules `apply` and `playout`, for a game whose `legal` is `legal_without_suicide`.

    `judge(setup, state, taken, rewards)` follows each turn, which has captured `taken`. It may end the game.
    """

    def apply(setup: Record, state: Record, cell: int, rewards: Pointer, rng: Record) -> None:
        taken = captures(setup, state, cell)
        place_stone(setup, state, cell, taken)
        judge(setup, state, taken, rewards)

    def play_random(setup: Record, state: Record, rewards: Pointer, rng: Record) -> int:
        cell, taken = random_placement(setup, state, rng)
        place_stone(setup, state, cell, taken)
        judge(setup, state, taken, rewards)
        return cell

    return rule_of_game(apply, judge), playout_by_moves(rule_of_game(play_random, judge))


@inline
def without_liberty(setup: Record, seeds: Bits, stones: Bits, empty: Bits) -> Bits:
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
def neighbours_of(setup: Record, cell: int) -> Bits:
    """The cells that touch this one."""
    return load(setup.neighbours[unsigned(cell)])


@inline
def captures(setup: Record, state: Record, cell: int) -> Bits:
    """What a stone on the cell would capture."""
    empty = empty_cells(setup, state) ^ bit(setup, cell)
    return without_liberty(setup, neighbours_of(setup, cell), load(state.other), empty)


@inline
def is_suicide(setup: Record, state: Record, cell: int, taken: Bits) -> bool:
    stone, empty = bit(setup, cell), empty_cells(setup, state)
    if taken | neighbours_of(setup, cell) & empty:
        return False
    return bool(without_liberty(setup, stone, load(state.own) | stone, empty ^ stone))


@inline
def place_stone(setup: Record, state: Record, cell: int, taken: Bits) -> None:
    """Puts the mover's stone on the cell, removes the stones `taken`, and ends the turn."""
    end_turn(state, load(state.own) | bit(setup, cell), load(state.other) ^ taken)


@inline
def placements(setup: Record, state: Record) -> Bits:
    """The empty cells where a stone is no suicide."""
    allowed = empty_cells(setup, state)
    enclosed = allowed & ~neighbours(setup, allowed)
    while enclosed:
        cell = lowest(enclosed)
        enclosed ^= bit(setup, cell)
        if is_suicide(setup, state, cell, captures(setup, state, cell)):
            allowed ^= bit(setup, cell)
    return allowed


@inline
def legal_without_suicide(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    """A `legal` rule: the cells where a stone has a liberty or captures, and a pass only if there is none.

    The opponent can play where a player may not, so no pass follows another.
    """
    actions[0] = setup.size  # the pass, unless a cell takes its place
    return max(1, list_cells(placements(setup, state), 1, 0, actions, 0))


@inline
def random_placement(setup: Record, state: Record, rng: Record) -> tuple[int, Bits]:
    """The first legal cell of a random order, which is a uniform choice, and what it captures."""
    untried = empty_cells(setup, state)
    while untried:
        cell = random_cell(rng, untried)
        taken = captures(setup, state, cell)
        if not is_suicide(setup, state, cell, taken):
            return cell, taken
        untried ^= bit(setup, cell)
    return setup.size, untried


@inline
def liberty_planes(setup: Record, state: Record, observer: int) -> tuple[Bits, ...]:
    """The observer's stones whose group has one liberty, two, and more; then the opponent's."""
    own, other = pieces_of(state, observer)
    left, empty = own | other, empty_cells(setup, state)
    one = two = only_if(left, False)
    while left:
        stone = bit(setup, lowest(left))
        group = flood_fill(neighbours, setup, stone, own if stone & own else other)
        liberties = count(neighbours(setup, group) & empty)
        one, two = one | only_if(group, liberties == 1), two | only_if(group, liberties == 2)
        left ^= group
    more = ~(one | two)
    return own & one, own & two, own & more, other & one, other & two, other & more


@inline
def observe_liberties(setup: Record, state: Record, observer: int, out: Pointer) -> None:
    """An `observe` rule, with the LIBERTY_PLANES of `liberty_planes` as the game's own."""
    write_planes(setup, state, observer, out, liberty_planes(setup, state, observer))
