"""Turns an environment's functions into machine code, or numba's complaints into a short message."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import from_dtype, types

from ..base.mistakes import broken
from .complaints import COMPLAINTS, shorten
from .dependencies import Dependencies
from .entry import EntryCompiler
from .jit import compiled
from .rules import SIGNATURES, Functions, Rule
from .watch import numba_type, room_layout

if TYPE_CHECKING:
    from .environment import CompiledEnvironment

SEE_FUNCTIONS = "See `Functions` in framework/compiled/rules.py"


class Guards(Enum):
    NONE = auto()
    LIGHT = auto()
    THOROUGH = auto()


_addresses: dict[str, dict[str, int]] = {}  # by the digest of all that they depend on
_machine_code: list[object] = []  # keeps alive what the addresses point to


def addresses(env: "CompiledEnvironment", functions: Functions, guards: Guards) -> dict[str, int]:
    """The address of each of the environment's rules, compiled or loaded from the cache."""
    state = _state_in_use(env) if guards is Guards.THOROUGH else env.state_layout
    lines = guards is Guards.THOROUGH
    key = Dependencies(functions, env.setup.dtype, state, guards.name, lines=lines).digest()
    if key not in _addresses:
        rules = {name: rule for name, rule in functions._asdict().items() if rule is not None}
        _addresses[key] = {name: _build(env, name, rule, state, guards) for name, rule in rules.items()}
    return _addresses[key]


def _build(
    env: "CompiledEnvironment", name: str, rule: Rule, state: np.dtype[np.void], guards: Guards
) -> int:
    result, parameters = SIGNATURES[name]
    setup, function = env.setup.dtype, getattr(rule, "py_func", rule)
    most = function.__code__.co_argcount
    if not most - len(function.__defaults__ or ()) <= 2 + len(parameters) <= most:
        raise broken(env, name, f"must take {2 + len(parameters)} arguments. {SEE_FUNCTIONS} on their order")
    if guards is not Guards.NONE:
        from .guards import guard

        setup, function = room_layout(setup), guard(name, function, guards is Guards.THOROUGH)
    signature = numba_type(result)(from_dtype(setup), from_dtype(state), *map(numba_type, parameters))
    dispatcher: Any = compiled(
        function,
        lines=guards is Guards.THOROUGH,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=False,
        pipeline_class=EntryCompiler,
    )
    try:
        dispatcher.compile(signature)
    except COMPLAINTS as error:
        problem, places = shorten(
            error, map(from_dtype, (env.setup.dtype, state)), "`setup` as scratch space"
        )
        if "No conversion from" in problem:
            problem += f". It returns the wrong type. {SEE_FUNCTIONS}"
        raise broken(env, name, problem, places) from None
    pointer = types.CompileResultWAP(dispatcher.overloads[signature.args])
    _machine_code.append(pointer)
    return pointer.__wrapper_address__()


def _state_in_use(env: "CompiledEnvironment") -> np.dtype[np.void]:
    """The layout with its last field cut to `tail_length`, since the rest does not exist."""
    if env.tail_length is None:
        return env.state_layout
    fields: Any = dict(env.state_layout.fields or {})
    name, (tail, offset, *_) = fields.popitem()
    fields[name] = np.dtype((tail.base, (env.tail_length, *tail.shape[1:]))), offset
    return np.dtype(fields, align=env.state_layout.isalignedstruct)
