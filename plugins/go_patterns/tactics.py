"""What liberties tell: captures, escapes, ladders, the vital points of eyes, and self-atari.

Moves are given as a bitboard, and are the mover's. Only groups with a stone in the `focus` are looked at.
"""

from framework.compiled import Record, inline

from ..board_games import (
    Bits,
    bit,
    contains,
    count,
    empty_cells,
    flood_fill,
    go_beside,
    go_captures,
    go_joined,
    go_reach_at,
    load,
    lowest,
    neighbours_of,
    only_if,
)

LARGEST_NAKADE = 6  # stones; a larger space always gives two eyes


@inline
def capturing(setup: Record, state: Record, focus: Bits) -> Bits:
    """The last liberties of the opponent's groups."""
    prey, reach = focus & load(state.other) & load(state.atari), only_if(focus, False)
    while prey:
        reach |= go_reach_at(setup, state, lowest(prey))
        prey &= ~reach
    return reach & empty_cells(setup, state)


@inline
def escaping(setup: Record, state: Record, focus: Bits) -> Bits:
    """The moves that save a group in atari: to capture a neighbour, or to extend, but not into a ladder."""
    own, empty = load(state.own), empty_cells(setup, state)
    threatened, moves = focus & own & load(state.atari), only_if(focus, False)
    while threatened:
        reach = go_reach_at(setup, state, lowest(threatened))
        threatened &= ~reach
        stone = reach & empty
        grown = go_joined(setup, state, lowest(stone), state.own)
        liberties = count(grown & empty & ~stone)
        is_safe = liberties > 2
        if liberties == 2:
            is_safe = not ladder(setup, grown & own | stone, own | stone, load(state.other))
        moves |= capturing(setup, state, reach) | only_if(stone, is_safe)
    return moves


@inline
def fighting(setup: Record, state: Record, focus: Bits) -> Bits:
    """At a group of two liberties: the atari that starts a ladder, or else its only way to gain a liberty."""
    own, other, empty = load(state.own), load(state.other), empty_cells(setup, state)
    stones, moves = focus & (own | other), only_if(focus, False)
    while stones:
        stone = lowest(stones)
        reach, is_own = go_reach_at(setup, state, stone), contains(state.own, stone)
        friends, liberties = state.own if is_own else state.other, reach & empty
        stones &= ~(reach & load(friends))
        if count(liberties) == 2:
            ways_out = only_if(focus, False)
            while liberties:
                cell = lowest(liberties)
                liberties ^= bit(setup, cell)
                gains = count(go_joined(setup, state, cell, friends) & empty & ~bit(setup, cell)) > 2
                ways_out |= only_if(bit(setup, cell), gains)
            if count(ways_out) == 1:
                moves |= ways_out
            elif not (ways_out or is_own):
                moves |= ladder(setup, reach & other, other, own)
    return moves


@inline
def ladder(setup: Record, prey: Bits, friends: Bits, hunters: Bits) -> Bits:
    """The first of a run of ataris that catches the `prey`, a group of two liberties among its `friends`.

    It is empty if the prey gets away. Only one line is read: that which leaves the fewest liberties.
    """
    first = nothing = only_if(prey, False)
    while True:
        empty = load(setup.board) ^ friends ^ hunters
        liberties = go_beside(setup, prey) & empty
        fewest, atari, flight, stone = 3, nothing, nothing, bit(setup, lowest(liberties))
        for _ in range(2):
            run = liberties ^ stone
            grown = flood_fill(go_beside, setup, prey, friends | run)
            left = count(go_beside(setup, grown) & empty & ~liberties)
            if left < fewest and not _has_atari(
                setup, go_beside(setup, prey), hunters | stone, empty ^ stone
            ):
                fewest, atari, flight = left, stone, grown
            stone = run
        first = first if first else atari
        if fewest != 2:
            return only_if(first, fewest < 2)
        prey, friends, hunters = flight, friends | flight, hunters | atari


@inline
def _has_atari(setup: Record, seeds: Bits, stones: Bits, empty: Bits) -> bool:
    """Whether a group of these `stones` that holds a seed has under two liberties."""
    seeds &= stones
    while seeds:
        group = flood_fill(go_beside, setup, bit(setup, lowest(seeds)), stones)
        if count(go_beside(setup, group) & empty) < 2:
            return True
        seeds &= ~group
    return False


@inline
def vital_points(setup: Record, space: Bits) -> Bits:
    """The cells of a small eye `space` at which a stone of the opponent leaves room for only one eye.

    Such a cell touches all the others, but for one that completes a square with it.
    """
    found, left = only_if(space, False), space
    while left:
        cell = lowest(left)
        left ^= bit(setup, cell)
        arms = neighbours_of(setup, cell) & space
        rest = space ^ arms ^ bit(setup, cell)
        if not rest or (count(rest) == 1 and count(go_beside(setup, rest) & arms) == 2):
            found |= bit(setup, cell)
    return found


@inline
def nakade(setup: Record, state: Record, focus: Bits) -> Bits:
    """In each empty space that the opponent encloses, the one move that keeps it from making two eyes."""
    empty, moves = empty_cells(setup, state), only_if(focus, False)
    entered = go_beside(setup, load(state.own)) & empty
    seeds = focus & empty & ~(entered | go_beside(setup, entered))
    while seeds:
        space, grown = only_if(focus, False), bit(setup, lowest(seeds))
        while grown != space and count(grown) <= LARGEST_NAKADE:
            space, grown = grown, grown | go_beside(setup, grown) & empty
        seeds &= ~grown
        if grown == space and count(space) > 2 and not space & entered:
            vital = vital_points(setup, space)
            moves |= only_if(vital, count(vital) == 1)
    return moves


@inline
def is_blunder(setup: Record, state: Record, cell: int) -> bool:
    """Whether a stone on the cell is self-atari, and neither takes a ko nor is a sacrifice that may kill.

    A throw-in is one stone that leaves a group with at most two liberties. A nakade is more stones, in a
    shape that gives only one eye, amid groups that are all that short of liberties. So a seki stays.
    """
    own, other, stone = load(state.own), load(state.other), bit(setup, cell)
    empty = empty_cells(setup, state) ^ stone
    reach = go_joined(setup, state, cell, state.own)
    if count(reach & empty) > 1:
        return False
    group, taken = reach & own | stone, go_captures(setup, state, cell)
    if count(reach & (empty | taken)) > 1 or count(taken) >= count(group):
        return False
    if count(group) > LARGEST_NAKADE:
        return True
    enemies, any_is_short, all_are_short = reach & other, False, True
    while enemies:
        around = go_reach_at(setup, state, lowest(enemies))
        enemies &= ~around
        is_short = count(around & empty) <= 2
        any_is_short, all_are_short = any_is_short or is_short, all_are_short and is_short
    return not (any_is_short if group == stone else all_are_short and bool(vital_points(setup, group)))
