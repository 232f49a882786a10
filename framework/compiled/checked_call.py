"""Stands in for `call` in a checked loop. Compiled rules trust their caller, and would write anywhere."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from . import call
from .failures import require
from .internals import array_at
from .jit import Array, Record, inline, signed

_allocate = types.ExternalFunction("malloc", types.voidptr(types.intp))
_release = types.ExternalFunction("free", types.void(types.voidptr))


def _array_at(typing: Any, address: Any, length: Any, number: Any) -> Any:
    """`numba.carray`, which code that counts no references cannot call."""
    kind = types.Array(number.instance_type, 1, "C")
    return kind(address, types.intp, number), array_at


_array = intrinsic(_array_at)


@call.brief
def _is_allowed(rules: Record, state: Array, action: int) -> bool:
    ids, odds = _allocate(4 * rules.actions), _allocate(8 * rules.actions)
    lists = _array(ids, rules.actions, np.int32), _array(odds, rules.actions, np.float64)
    answer = call.allows(rules, state, call.player(rules, state), action, *lists)
    _release(ids)
    _release(odds)
    return answer


@inline
def is_allowed(rules: Record, state: Array, action: int) -> bool:
    """Whether this move can be made now. It needs no scratch space, and is slow: use it in checks."""
    return _is_allowed(rules, state, signed(action))


@inline
def _check(rules: Record, state: Array, player: int, given: int, wanted: int) -> None:
    require(len(state) == rules.state_bytes, "gives the rules a state that is not from `new_states`", 0)
    require(0 <= player < rules.players, "asks the rules about player {number}, who does not exist", player)
    require(given >= wanted, "gives the rules an array that is too short: they need {number} entries", wanted)


@inline
def legal(rules: Record, state: Array, mover: int, actions: Array) -> int:
    _check(rules, state, mover, len(actions), rules.actions)
    return call.legal(rules, state, mover, actions)


@inline
def apply(rules: Record, state: Array, action: int, rewards: Array, rng: Record) -> None:
    _check(rules, state, signed(0), len(rewards), rules.players)
    require(is_allowed(rules, state, action), "makes the move {number}, which is not legal there", action)
    call.apply(rules, state, action, rewards, rng)


@inline
def outcomes(rules: Record, state: Array, actions: Array, probabilities: Array) -> int:
    _check(rules, state, signed(0), min(len(actions), len(probabilities)), rules.actions)
    require(rules.outcomes != 0, "asks for the outcomes of chance, which these rules do not have", 0)
    return call.outcomes(rules, state, actions, probabilities)


@inline
def key(rules: Record, state: Array, observer: int) -> int:
    _check(rules, state, observer, signed(0), signed(0))
    require(rules.key != 0, "asks for a key, which these rules do not have. Add KEYS to `needs`", 0)
    return call.key(rules, state, observer)


@inline
def observe(rules: Record, state: Array, observer: int, out: Array) -> None:
    _check(rules, state, observer, len(out), rules.observation_size)
    require(rules.observation_size > 0, "asks for an observation, which these rules do not have", 0)
    call.observe(rules, state, observer, out)


@inline
def heuristic(rules: Record, state: Array, observer: int) -> float:
    _check(rules, state, observer, signed(0), signed(0))
    return call.heuristic(rules, state, observer)


@inline
def move_priority(rules: Record, state: Array, action: int) -> float:
    _check(rules, state, signed(0), signed(0), signed(0))
    require(
        is_allowed(rules, state, action), "asks about the move {number}, which is not legal there", action
    )
    return call.move_priority(rules, state, action)


@inline
def playout(rules: Record, state: Array, rewards: Array, rng: Record, actions: Array, movers: Array) -> int:
    require(rules.playout != 0, "asks for a playout, which these rules do not have", 0)
    _check(rules, state, signed(0), len(rewards), rules.players)
    _check(rules, state, signed(0), min(len(actions), len(movers)), rules.move_limit)
    return call.playout(rules, state, rewards, rng, actions, movers)


@inline
def player(rules: Record, state: Array) -> int:
    _check(rules, state, signed(0), signed(0), signed(0))
    return call.player(rules, state)


ALL = legal, apply, outcomes, key, observe, heuristic, move_priority, playout, player
