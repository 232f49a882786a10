"""Compiled wrappers around an author's rules, which let no wrong answer reach a loop.

A guard notes the first mistake in its thread's `watch`. From then on every game is over and offers one
action, so that any loop winds down safely, and leaving `with env.rules` raises the mistake.

Light guards look at movers, counts, the move made, rewards and exceptions, which costs next to nothing.
Thorough ones, those of the checked mode, look at all that a rule writes, and call it as `bounds` compiles it.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..base.mistakes import CHANCE_LIMIT, ODDS_TOLERANCE
from ..environment import CHANCE, EVERYONE, NOBODY
from .bounds import Output, RuleCompiler
from .failures import address_of_failure
from .internals import array_at
from .jit import FLAGS, Array, Pointer, Record, inline, unsigned
from .rules import SIGNATURES, Rule
from .watch import Mistake, numba_type

Guard = Callable[..., Any]
LEGAL, OUTCOMES = map(list(SIGNATURES).index, ("legal", "outcomes"))
UNWRITTEN = -(2**31)  # in a list of actions


def guard(name: str, rule: Rule, thorough: bool) -> Guard:
    """A function like the rule, whose first argument is a record of `setup` and `watch`."""
    return GUARDS[name](_attempt(name, rule, thorough), list(SIGNATURES).index(name), thorough)


def _reset(attempt: Any, rule: int, thorough: bool) -> Guard:
    def reset(room: Record, state: Record, rng: Record) -> None:
        if not room.watch.mistake:
            attempt(room, (state, rng))

    return reset


def _player(attempt: Any, rule: int, thorough: bool) -> Guard:
    def player(room: Record, state: Record) -> int:
        watch = room.watch
        if _failed(watch):
            return NOBODY
        mover = attempt(room, (state,))
        if _rarely(unsigned(mover) >= unsigned(watch.players)) and mover != NOBODY:
            if mover == CHANCE and watch.chance:
                watch.chance_moves += 1
                if watch.chance_moves < CHANCE_LIMIT:
                    return CHANCE
                _note(watch, rule, Mistake.ENDLESS_CHANCE, 0)
            elif not (mover == EVERYONE and watch.simultaneous):
                _note(watch, rule, Mistake.MOVER, mover)
        if watch.chance:
            watch.chance_moves = 0
        return NOBODY if _failed(watch) else mover

    return player


def _legal(attempt: Any, rule: int, thorough: bool) -> Guard:
    def legal(room: Record, state: Record, mover: int, pointer: Pointer) -> int:
        watch, actions = room.watch, _sized(pointer, room.watch.actions)
        if _failed(watch):
            return _one_action(actions)
        listed = _sized(watch.scratch, watch.actions) if thorough else actions
        if thorough:
            _fill(listed, UNWRITTEN)
        count = attempt(room, (state, mover, listed))
        _check_list(watch, rule, listed, count, actions, thorough)
        return _one_action(actions) if _failed(watch) else count

    return legal


def _apply(attempt: Any, rule: int, thorough: bool) -> Guard:
    def apply(room: Record, state: Record, action: int, pointer: Pointer, rng: Record) -> None:
        watch, rewards = room.watch, _sized(pointer, room.watch.players)
        if _rarely(unsigned(action) >= unsigned(watch.actions)) and not watch.simultaneous:
            _note(watch, OUTCOMES if watch.chance_moves else LEGAL, Mistake.ID, action)
        if not _failed(watch):
            attempt(room, (state, action, rewards, rng))
            _check_rewards(watch, rule, rewards)

    return apply


def _outcomes(attempt: Any, rule: int, thorough: bool) -> Guard:
    def outcomes(room: Record, state: Record, pointer: Pointer, odds_pointer: Pointer) -> int:
        watch, count = room.watch, 0
        actions, odds = _sized(pointer, watch.actions), _sized(odds_pointer, watch.actions)
        if not watch.mistake:
            listed = _sized(watch.scratch, watch.actions) if thorough else actions
            if thorough:
                _fill(listed, UNWRITTEN)
            count = attempt(room, (state, listed, odds))
            _check_list(watch, rule, listed, count, actions, thorough)
        if thorough and not watch.mistake:
            total = 0.0
            for index in range(count):
                total += odds[index] if odds[index] >= 0 else math.nan
            if not abs(total - 1) <= ODDS_TOLERANCE:
                watch.total = total
                _note(watch, rule, Mistake.ODDS, 0)
        if _failed(watch):
            odds[0] = 1.0
            return _one_action(actions)
        return count

    return outcomes


def _key(attempt: Any, rule: int, thorough: bool) -> Guard:
    def key(room: Record, state: Record, observer: int) -> int:
        return 0 if _failed(room.watch) else attempt(room, (state, observer))

    return key


def _observe(attempt: Any, rule: int, thorough: bool) -> Guard:
    def observe(room: Record, state: Record, observer: int, pointer: Pointer) -> None:
        watch, out = room.watch, _sized(pointer, room.watch.observation_size)
        if thorough:
            _fill(out, math.nan)
        if not _failed(watch):
            attempt(room, (state, observer, out))
        for index in range(len(out) if thorough else 0):
            if not math.isfinite(out[index]):
                _note(watch, rule, Mistake.OBSERVATION, index)
        if _failed(watch):
            _fill(out, 0.0)

    return observe


def _heuristic(attempt: Any, rule: int, thorough: bool) -> Guard:
    def heuristic(room: Record, state: Record, observer: int) -> float:
        return _finite(room.watch, rule, 0.0 if _failed(room.watch) else attempt(room, (state, observer)))

    return heuristic


def _move_priority(attempt: Any, rule: int, thorough: bool) -> Guard:
    def move_priority(room: Record, state: Record, action: int) -> float:
        if _rarely(unsigned(action) >= unsigned(room.watch.actions)):
            _note(room.watch, LEGAL, Mistake.ID, action)
        return _finite(room.watch, rule, 0.0 if _failed(room.watch) else attempt(room, (state, action)))

    return move_priority


def _playout(attempt: Any, rule: int, thorough: bool) -> Guard:
    def playout(room: Record, state: Record, paid: Pointer, rng: Record, played: Pointer, by: Pointer) -> int:
        watch, rewards = room.watch, _sized(paid, room.watch.players)
        actions, movers = _sized(played, watch.move_limit), _sized(by, watch.move_limit)
        if _failed(watch):
            return 0
        count = attempt(room, (state, rewards, rng, actions, movers))
        _check_rewards(watch, rule, rewards)
        if count < 0:
            _note(watch, rule, Mistake.COUNT, count)
        has_ids = count <= watch.move_limit and not watch.simultaneous
        for index in range(count if thorough and has_ids else 0):
            if not 0 <= actions[index] < watch.actions:
                _note(watch, rule, Mistake.ID, actions[index])
            if not 0 <= movers[index] < watch.players:
                _note(watch, rule, Mistake.MOVER, movers[index])
        return 0 if _failed(watch) else count

    return playout


GUARDS = {
    make.__name__.lstrip("_"): make
    for make in (
        _reset,
        _player,
        _legal,
        _apply,
        _outcomes,
        _key,
        _observe,
        _heuristic,
        _move_priority,
        _playout,
    )
}


@inline
def _failed(watch: Record) -> bool:
    return _rarely(watch.mistake != 0)


@inline
def _note(watch: Record, rule: int, mistake: Mistake, number: int) -> None:
    if not watch.mistake:
        watch.mistake, watch.rule, watch.number = mistake.value, rule, number


@inline
def _finite(watch: Record, rule: int, number: float) -> float:
    if math.isfinite(number):
        return number
    _note(watch, rule, Mistake.NOT_FINITE, 0)
    return 0.0


@inline
def _one_action(actions: Array) -> int:
    actions[0] = 0
    return 1


@inline
def _fill(array: Array, value: float) -> None:
    for index in range(len(array)):
        array[index] = value


@inline
def _check_list(watch: Record, rule: int, listed: Array, count: int, actions: Array, thorough: bool) -> None:
    """When thorough, it also copies the list to `actions`."""
    if _rarely(not 0 < count <= watch.actions):
        _note(watch, rule, Mistake.COUNT, count)
    elif thorough:
        seen = _sized(watch.seen, watch.actions)
        _fill(seen, 0)
        for index in range(count):
            action = actions[index] = listed[index]
            if action == UNWRITTEN:
                _note(watch, rule, Mistake.GAP, index)
            elif not 0 <= action < watch.actions:
                _note(watch, rule, Mistake.ID, action)
            elif seen[action]:
                _note(watch, rule, Mistake.REPEATED_ID, action)
            else:
                seen[action] = 1


@inline
def _check_rewards(watch: Record, rule: int, rewards: Array) -> None:
    if len(rewards) > 2 or _rarely(not math.isfinite(rewards[0] + rewards[len(rewards) - 1])):
        for player in range(len(rewards)):
            if not math.isfinite(rewards[player]):
                _note(watch, rule, Mistake.REWARD, player)
                rewards[player] = 0.0


def _attempt(name: str, rule: Rule, thorough: bool) -> Any:
    """A compiled `attempt(room, arguments)`, which calls the rule and notes its failure in the watch."""
    result, index = numba_type(SIGNATURES[name][0]), list(SIGNATURES).index(name)

    def failed(watch: Record, address: int) -> None:
        _note(watch, index, Mistake.FAILURE, address)

    def typer(typing: Any, room: Any, arguments: Any) -> Any:
        kinds = [types.CPointer(a.dtype) if isinstance(a, Output) and not thorough else a for a in arguments]
        signature = result(room.typeof("setup"), *kinds)
        options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **FLAGS}
        pipeline = {"pipeline_class": RuleCompiler} if thorough else {}
        code = numba.njit(signature, **options, **pipeline)(rule).overloads[signature.args]

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            setup, watch = (
                context.get_getattr(room, field)(context, builder, room, values[0], field)
                for field in ("setup", "watch")
            )
            given = [
                value if kind == wanted else context.make_array(kind)(context, builder, value).data
                for kind, wanted, value in zip(
                    arguments, kinds, cgutils.unpack_tuple(builder, values[1]), strict=True
                )
            ]
            context.add_linking_libs([code.library])
            status, answer = context.call_internal_no_propagate(
                builder, code.fndesc, signature, [setup, *given]
            )
            with cgutils.if_unlikely(builder, status.is_error):
                noting = types.void(room.typeof("watch"), types.int64)
                context.compile_internal(
                    builder, failed, noting, [watch, address_of_failure(builder, status)]
                )
            return answer

        return result(room, arguments), generate

    return intrinsic(typer)


def _with_length(typing: Any, start: Any, length: Any) -> Any:
    """`_sized(start, length)` is the array at a pointer, or the array of int32 at an address."""
    return Output(getattr(start, "dtype", types.int32))(start, types.intp), array_at


def _expect_false(typing: Any, condition: Any) -> Any:
    """`_rarely(condition)` is the condition. It keeps the code for mistakes out of the way of sound rules."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bit = values[0].type
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [values[0], bit(0)])

    return types.boolean(types.boolean), generate


_sized, _rarely = intrinsic(_with_length), intrinsic(_expect_false)
