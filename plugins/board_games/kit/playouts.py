"""Makes a game's `playout` rule, which plays at random to the end without listing the legal moves."""

from collections.abc import Callable
from typing import Any

from framework import NOBODY
from framework.compiled import Pointer, Record, below, draw, inline, signed, unsigned

from ..vectors.bits import Bits, load, store
from ..vectors.lowering import local_copy
from .cells import bit, list_many_cells
from .placing import may_swap
from .turns import empty_cells

Rule = Callable[..., Any]
SHORTEST_LEAP = 4  # fewer moves are quicker to play one by one
LONGEST_LEAP = 32  # more are too often wasted


def rule_of_game(rule: Rule, part: Rule) -> Rule:
    """Makes a closure `@inline`, in the module that wrote its `part`: only built-in rules go unchecked."""
    rule.__module__, rule.__qualname__ = part.__module__, f"{part.__qualname__}.{rule.__name__}"
    return inline(rule)


def playout_by_moves(play_random: Callable[[Record, Record, Pointer, Record], int]) -> Rule:
    """A `playout` rule. `play_random(setup, state, rewards, rng)` plays a uniform move and returns it."""

    def playout(
        setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
    ) -> int:
        state, stream = local_copy(state), local_copy(rng)
        played = 0
        while state.mover != NOBODY:
            movers[played] = state.mover
            actions[played] = play_random(setup, state, rewards, stream)
            played += 1
        rng.state = stream.state
        return played

    return rule_of_game(playout, play_random)


def playout_by_filling(apply: Rule, may_be_over: Callable[[Record, Record, Bits, Bits], bool]) -> Rule:
    """A `playout` rule for a game whose `legal` is `legal_empty_cells`, and whose stones stay.

    It shuffles the empty cells, and finds by bisection how many can be played without the rule `apply`.
    `may_be_over(setup, state, own, other)` is given the state's stones with more added. It must hold if the
    game could have ended on the way there. If it does not, the playout goes on from those stones.
    """

    def playout(
        setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
    ) -> int:
        state, stream = local_copy(state), local_copy(rng)
        length = list_many_cells(empty_cells(setup, state), actions)
        played = drawn = 0
        horizon = length  # the game may be over after this many moves
        while state.mover != NOBODY:
            leap = min((horizon - played) // 4 * 2, LONGEST_LEAP)  # even, so the mover stays
            if leap < SHORTEST_LEAP or (setup.swap and state.turns <= 1):
                if may_swap(setup, state) and below(stream, length - played + 1) == 0:
                    actions[length], actions[played] = actions[played], setup.size  # keeps its cell
                    length, drawn = length + 1, drawn + 1
                drawn = _shuffle(stream, actions, length, drawn, played + 1)
                movers[played] = state.mover
                apply(setup, state, actions[played], rewards, stream)
                played += 1
                continue
            drawn = _shuffle(stream, actions, length, drawn, played + leap)
            own, other, mover = load(state.own), load(state.other), state.mover
            for index in range(played, played + leap, 2):
                own |= bit(setup, actions[index])
                other |= bit(setup, actions[index + 1])
                movers[index], movers[index + 1] = mover, mover ^ 1
            if may_be_over(setup, state, own, other):
                horizon = played + leap
            else:
                store(state.own, own)
                store(state.other, other)
                state.turns += leap
                played += leap
        rng.state = stream.state
        return played

    return rule_of_game(playout, may_be_over)


@inline
def _deal(actions: Pointer, length: int, drawn: int, bits: int) -> int:
    """Brings an entry that is not yet drawn to the front of those, chosen by 32 random bits."""
    chosen = drawn + signed(bits * unsigned(length - drawn) >> unsigned(32))
    actions[drawn], actions[chosen] = actions[chosen], actions[drawn]
    return drawn + 1


@inline
def _shuffle(rng: Record, actions: Pointer, length: int, drawn: int, wanted: int) -> int:
    """Carries Fisher and Yates' shuffle on until `wanted` entries are drawn, and returns how many are."""
    while drawn < wanted:
        bits = draw(rng)  # two steps take half each
        drawn = _deal(actions, length, drawn, bits >> unsigned(32))
        if drawn < wanted:
            drawn = _deal(actions, length, drawn, bits & unsigned(2**32 - 1))
    return drawn
