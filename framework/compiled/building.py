"""Turns an environment's functions into machine code, or numba's complaints into a short message."""

import re
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numba
import numpy as np
from numba import from_dtype, types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..base.errors import RulesError, suggest
from ..base.mistakes import broken
from .dependencies import Dependencies
from .entry import EntryCompiler
from .jit import compiled
from .rules import SIGNATURES, Functions, Rule
from .watch import numba_type, room_layout

if TYPE_CHECKING:
    from .environment import CompiledEnvironment

NUMBAS_FOLDER = Path(numba.__file__).parent
# Words in numba's message, and what they mostly mean in a rule.
HINTS = {
    r"[gs]etitem\(.*, (\w*Tuple\(.*)?float": (
        "An index must be a whole number, and this one is a float. Divide with //, or cast with int(). "
        "A signed and an unsigned number together make a float too"
    ),
    r"Untyped global name.*class 'function'": "Mark every function that a rule calls with @inline",
    r"NRT required|returning of array": "Rules cannot make arrays or lists. Use `setup` as scratch space",
    r"No conversion from": "It returns the wrong type. See `Functions` in framework/compiled/rules.py",
}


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
        where = "See `Functions` in framework/compiled/rules.py, also for their order"
        raise broken(env, name, f"must take {2 + len(parameters)} arguments. {where}")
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
    except KeyError as error:  # how numba says that a record lacks a field
        advice = suggest(error.args[0], [*(env.setup.dtype.names or ()), *(state.names or ())])
        raise broken(env, name, f"uses the unknown field {error}. {advice}") from error
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise _shortened(env, name, str(error)) from None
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


def _shortened(env: "CompiledEnvironment", name: str, report: str) -> RulesError:
    """numba reports the innermost failure first, and then that of each caller."""
    report = re.sub(r"\x1b\[[\d;]*m", "", report)
    mentions = [
        mention
        for mention in re.finditer(r'File "(.+?)", line (\d+)', report)
        if not {NUMBAS_FOLDER, Path(__file__).parent} & set(Path(mention[1]).resolve().parents)
    ]
    innermost = report[: mentions[0].start()] if mentions else report
    innermost = re.split(r"Failed in nopython mode pipeline.*", innermost)[-1]
    cause = " ".join(re.split(r"There are \d+ candidate|During:|File \"|raised from", innermost)[0].split())
    cause = re.sub(r"Record\(.*;\d+;(True|False)\)", "Record", cause)[:400].rstrip(".")
    hints = [hint for words, hint in HINTS.items() if re.search(words, cause)]
    places = dict.fromkeys((mention[1], int(mention[2])) for mention in reversed(mentions))
    return broken(env, name, ". ".join(["does not compile", *hints, f"numba says: {cause}"]), places)
