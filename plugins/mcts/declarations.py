"""Finds the mistakes in a part's class, fields and tables that show before anything is compiled."""

import keyword
from collections.abc import Mapping
from difflib import get_close_matches
from traceback import walk_tb
from types import FunctionType
from typing import Any

import numpy as np

from framework import UsageError
from framework.compiled import blame_definition, compiled_methods, is_built_in

NUMBERS = "Use np.bool_, a whole number type, np.float32 or np.float64"
LIKENESS = 0.75  # from which the name of a method that nothing calls is taken for a misspelt hook


def check_names(part: Any) -> None:
    """A misspelt hook would be passed over, and the search would run without it."""
    classes = type(part).__mro__[:-1]
    hooks = {name for base in classes if is_built_in(base) for name in (*vars(base), *part.needs_one_of)}
    own = {
        name: member
        for base in classes
        if not is_built_in(base)
        for name, member in vars(base).items()
        if isinstance(member, FunctionType)
    }
    used = {name for function in own.values() for name in function.__code__.co_names}
    for name in sorted(own.keys() - hooks - used):
        callable_hooks = [hook for hook in hooks if callable(getattr(part, hook, len)) and hook[0] != "_"]
        if near := get_close_matches(name.lower(), callable_hooks, 1, LIKENESS):
            problem = f"is no hook, and nothing calls it. Did you mean {near[0]}?"
            raise blame_definition(f"{type(part).__name__}.{name} {problem}", own[name])


def check_fields(part: Any, fields: Any) -> None:
    if not isinstance(fields, Mapping):
        raise UsageError(f"{part.name}: `fields` must map names to types, as in {{'squares': np.float64}}.")
    for name, kind in fields.items():
        _check_name(part, "field", name)
        try:
            is_sound = _is_numeric(np.dtype(kind), in_record=True)
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise UsageError(
                f"{part.name}: the field {name} has the type {kind!r}. {NUMBERS}, or a pair as (np.int8, 4)."
            )


def given_by(part: Any, method: Any, hook: str, arguments: tuple[Any, ...]) -> Mapping[str, Any]:
    """What the `method` gives, if it is sound. It is the part's `tables` or `workspace`, as `hook` says."""
    subject = f"{type(part).__name__}.{hook}"
    if not isinstance(method, FunctionType):
        raise UsageError(f"{subject} must be a method that gives a dict of arrays.")
    if is_built_in(method):
        return method(part, *arguments)
    try:
        values = method(part, *arguments)
    except (UsageError, MemoryError):
        raise
    except Exception as error:
        lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code is method.__code__]
        problem = f"{subject} raises {type(error).__name__}: {error}"
        raise blame_definition(problem, method, *lines[:1]) from error
    if not isinstance(values, Mapping):
        raise blame_definition(f"{subject} must give a dict of arrays, not {type(values).__name__}", method)
    for name, value in values.items():
        _check_name(part, f"entry of `{hook}`", name)
        problem = ""
        if name in compiled_methods(type(part)):
            problem = "which is also the name of a method. Rename one"
        elif not _is_compilable(value):
            kind = getattr(value, "dtype", type(value).__name__)
            problem = f"of the type {kind}. Give a numpy array or a record. {NUMBERS}"
        elif hook == "workspace" and part.kind != "evaluation" and _is_filled(value):
            problem = "which is not all zeros, as a workspace starts. Give it in `tables`"
        if problem:
            raise blame_definition(f"{subject} gives {name}, {problem}", method)
    return values


def _check_name(part: Any, what: str, name: Any) -> None:
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name) or name[0] == "_":
        raise UsageError(
            f"{part.name}: the {what} {name!r} needs another name. "
            "Use letters, digits and underscores, start with a letter, and avoid Python's keywords."
        )


def _is_numeric(kind: np.dtype[Any], in_record: bool = False) -> bool:
    if kind.base.names:
        return all(_is_numeric(kind.base[name], in_record=True) for name in kind.base.names)
    if kind.base == np.bool_:
        return not (in_record and kind.shape)  # numba cannot keep an array of them in a record
    return kind.base.isnative and (kind.base.kind in "iu" or kind.base in (np.float32, np.float64))


def _is_compilable(value: Any) -> bool:
    if isinstance(value, tuple):
        return hasattr(value, "_fields") and all(map(_is_compilable, value))
    return isinstance(value, int | float | np.ndarray | np.generic) and _is_numeric(np.asarray(value).dtype)


def _is_filled(value: Any) -> bool:
    """By its start only, since reading all of it would make the system back it with memory."""
    return isinstance(value, np.ndarray) and not value.dtype.names and bool(value.flat[:4096].any())
