"""Noise that a player sees, in rules without a key."""

import random

import numpy as np
import pytest

from framework import NOBODY, Environment, Options, UsageError
from framework.compiled import CompiledEnvironment, Functions, below, inline, layout, new_record

from .worlds import PLANNERS, plan

every_search = pytest.mark.parametrize("name", [*PLANNERS, "puct", "gumbel"])
START, OVER = -1, -2


class Coin(Environment):
    """Take 0.7, or toss a coin and then name its side for 1."""

    actions, noisy = 2, True

    def toss(self, seed):
        return random.Random(seed).randrange(2)

    def reset(self, seed):
        return START

    def mover(self, position):
        return NOBODY if position == OVER else 0

    def apply(self, position, action, seed):
        if position != START:
            return OVER, [float(action == round(position))]
        return (self.toss(seed), [0.0]) if action else (OVER, [0.7])


class Spinner(Coin):
    """The same with a number from 0 to 1, of which the nearer end is to be named."""

    def toss(self, seed):
        return random.Random(seed).random()


class KeyedSpinner(Spinner):
    keyed = True

    def key(self, position, player):
        return round(position)


@inline
def reset(setup, state, rng):
    state.side = START


@inline
def player(setup, state):
    return NOBODY if state.side == OVER else 0


@inline
def legal(setup, state, mover, actions):
    actions[0], actions[1] = 0, 1
    return 2


@inline
def apply(setup, state, action, rewards, rng):
    if state.side == START and action:
        state.side = below(rng, 2)
    else:
        rewards[0] += 0.7 if state.side == START else 1.0 if action == state.side else 0.0
        state.side = OVER


class FastCoin(CompiledEnvironment):
    actions, noisy = 2, True
    functions = Functions(reset, player, legal, apply)
    state_layout = layout(side=np.int8)
    setup = new_record(layout(unused=np.int8))


@every_search
@pytest.mark.parametrize("kind", [Coin, FastCoin, KeyedSpinner])
def test_a_coin_that_can_be_seen_is_tossed(name, kind):
    env = kind(Options())
    assert {plan(name, env, seed=seed).action for seed in range(30 if kind is FastCoin else 3)} == {1}


@every_search
def test_outcomes_that_never_come_again_are_refused_with_the_mend(name):
    with pytest.raises(UsageError, match=r"does not fit Spinner.*write a `key`"):
        plan(name, Spinner(Options()))
