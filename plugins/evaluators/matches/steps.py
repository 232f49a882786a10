"""A game's moves, one at a time, each with its name in the game's notation."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from framework import EVERYONE, Action, Environment, RulesError, State, UsageError, stop_if_asked

SEATS = (0, 1)

Move = str | tuple[str, ...]  # in the game's notation; one name per player when they move at once


class Step(NamedTuple):
    mover: int
    action: Action
    move: Move
    state: State  # after the move
    is_opening: bool = False  # drawn at random, and chosen by nobody


def steps_from(
    env: Environment, state: State, choose: Callable[[State, int], Action], names: Sequence[str]
) -> Iterator[Step]:
    """Plays on from `state` to the end. `choose` is given a state and a player."""
    while not env.is_over(state):
        stop_if_asked()
        mover = state.mover
        action = tuple(choose(state, seat) for seat in SEATS) if mover == EVERYONE else choose(state, mover)
        step = make_step(env, state, action, names)
        yield step
        state = step.state


def make_step(env: Environment, state: State, action: Action, names: Sequence[str]) -> Step:
    """The players' `names` serve to tell who broke the rules."""
    mover = state.mover
    try:
        after = env.step(state, action)
    except RulesError:
        raise
    except UsageError as error:
        who = " or ".join(names) if mover == EVERYONE else names[mover]
        raise UsageError(f"{who} broke the rules of {env.name} at move {state.moves + 1}: {error}") from None
    move = tuple(_name(env, state, own) for own in action) if mover == EVERYONE else _name(env, state, action)
    return Step(mover, action, move, after)


def _name(env: Environment, state: State, action: Action) -> str:
    return sys.intern(str(env.action_name(state, action)))  # a long match holds few names many times
