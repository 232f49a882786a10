"""Calls the rules through their table, from compiled code or from Python.

`rules` is the table, and `state` a row of `new_states`. Actions go to int32 arrays of `rules.actions`
entries, and rewards and probabilities to float64 arrays. `Functions` says what each rule does.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..environment import CHANCE, EVERYONE, NOBODY
from .jit import Array, Function, Record, compiled, inline
from .rules import SIGNATURES
from .streams import uniform


def brief(function: Function) -> Function:
    """`compiled`, but keeping the GIL: giving it up would take longer than the call."""
    return compiled(function, nogil=False)


def _caller(name: str) -> Any:
    """A compiled `call(address, setup, arguments)` of the C function with the rule's signature."""
    result, parameters = SIGNATURES[name]
    result_type = getattr(types, result)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [builder.inttoptr(values[1], cgutils.voidptr_t)]
        for kind, value in zip(signature.args[2], cgutils.unpack_tuple(builder, values[2]), strict=True):
            if isinstance(kind, types.Integer):
                arguments.append(context.cast(builder, value, kind, types.int64))
            else:
                data = (
                    context.make_array(kind)(context, builder, value).data
                    if isinstance(kind, types.Array)
                    else value
                )
                arguments.append(builder.bitcast(data, cgutils.voidptr_t))
        returned = ir.VoidType() if result == "void" else context.get_value_type(result_type)
        function_type = ir.FunctionType(returned, [argument.type for argument in arguments])
        outcome = builder.call(builder.inttoptr(values[0], function_type.as_pointer()), arguments)
        return context.get_dummy_value() if result == "void" else outcome

    def typer(typing: Any, address: Any, setup: Any, arguments: Any) -> Any:
        for given, wanted in zip(arguments, ("*uint8", *parameters), strict=True):
            if wanted.startswith("*") and (given.layout != "C" or str(given.dtype) != wanted[1:]):
                raise TypeError(f"{name} takes a contiguous array of {wanted[1:]}, not {given}")
        return result_type(address, setup, arguments), generate

    return intrinsic(typer)


_reset = _caller("reset")
_player = _caller("player")
_legal = _caller("legal")
_apply = _caller("apply")
_outcomes = _caller("outcomes")
_key = _caller("key")
_observe = _caller("observe")
_heuristic = _caller("heuristic")
_playout = _caller("playout")
_move_priority = _caller("move_priority")
_copy = _caller("copy")
_is_cut = _caller("is_cut")


@brief
def reset(rules: Record, state: Array, rng: Record) -> None:
    for index in range(len(state)):
        state[index] = 0
    _reset(rules.reset, rules.setup, (state, rng))


@brief
def player(rules: Record, state: Array) -> int:
    return _player(rules.player, rules.setup, (state,))


@brief
def legal(rules: Record, state: Array, mover: int, actions: Array) -> int:
    return _legal(rules.legal, rules.setup, (state, mover, actions))


@inline
def is_legal(rules: Record, state: Array, mover: int, action: int, scratch: Array) -> bool:
    found = False
    for index in range(legal(rules, state, mover, scratch)):
        found |= scratch[index] == action
    return found


@inline
def allows(rules: Record, state: Array, mover: int, action: int, listed: Array, odds: Array) -> bool:
    """Whether `mover`, who may be CHANCE, EVERYONE or NOBODY, can make this move. The arrays are scratch."""
    if mover == CHANCE:
        return action in listed[: outcomes(rules, state, listed, odds)]
    for deciding in range(rules.players):
        if mover in (deciding, EVERYONE):
            action, own = divmod(action, rules.actions)
            if not is_legal(rules, state, deciding, own, listed):
                return False
    return mover != NOBODY and action == 0


@brief
def apply(rules: Record, state: Array, action: int, rewards: Array, rng: Record) -> None:
    _apply(rules.apply, rules.setup, (state, action, rewards, rng))


@brief
def outcomes(rules: Record, state: Array, actions: Array, probabilities: Array) -> int:
    return _outcomes(rules.outcomes, rules.setup, (state, actions, probabilities))


@brief
def key(rules: Record, state: Array, observer: int) -> int:
    return _key(rules.key, rules.setup, (state, observer))


@brief
def observe(rules: Record, state: Array, observer: int, out: Array) -> None:
    _observe(rules.observe, rules.setup, (state, observer, out))


@brief
def heuristic(rules: Record, state: Array, observer: int) -> float:
    """0 if the environment has no heuristic."""
    return _heuristic(rules.heuristic, rules.setup, (state, observer)) if rules.heuristic else 0.0


@brief
def move_priority(rules: Record, state: Array, action: int) -> float:
    """0 if the environment has no such rule."""
    return _move_priority(rules.move_priority, rules.setup, (state, action)) if rules.move_priority else 0.0


@inline
def playout(rules: Record, state: Array, rewards: Array, rng: Record, actions: Array, movers: Array) -> int:
    """Only where `rules.playout` is set."""
    return _playout(rules.playout, rules.setup, (state, rewards, rng, actions, movers))


@inline
def is_cut(rules: Record, state: Array) -> bool:
    return rules.is_cut != 0 and _is_cut(rules.is_cut, rules.setup, (state,)) != 0


@inline
def copy(rules: Record, target: Array, source: Array) -> None:
    if rules.copy:
        _copy(rules.copy, rules.setup, (target, source))
    else:
        for index in range(len(source)):
            target[index] = source[index]


@inline
def sample_outcome(rules: Record, state: Array, rng: Record, actions: Array, probabilities: Array) -> int:
    """One move of CHANCE. The two arrays are scratch space."""
    last = outcomes(rules, state, actions, probabilities) - 1
    ticket = uniform(rng)
    for index in range(last):
        ticket -= probabilities[index]
        if ticket < 0:
            return actions[index]
    return actions[last]


@inline
def settle(
    rules: Record, state: Array, rewards: Array, rng: Record, actions: Array, probabilities: Array
) -> int:
    """Lets CHANCE move for as long as it is its turn, and returns who moves then."""
    while True:
        mover = player(rules, state)
        if mover != CHANCE:
            return mover
        apply(rules, state, sample_outcome(rules, state, rng, actions, probabilities), rewards, rng)
