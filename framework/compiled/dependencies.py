"""All that a function's machine code depends on: its fingerprint, and the extensions of numba it uses."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import FunctionType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from numba import types

from ..base.fingerprint import Survey, is_foundation
from .internals import Dispatcher, details_of, kept_code, registries, representation, typer_of


class Dependencies(Survey):
    """A fingerprint that also follows overloads, lowerings and numba's types.

    With `lines` it includes where the code stands, for machine code that reports its file and line.
    """

    opaque = ()  # the kernel has classes that write machine code

    def __init__(self, *objects: Any, lines: bool = False) -> None:
        self._lines = lines
        _extensions.update()
        self._waiting = sorted(_extensions.of_types, key=lambda extension: extension.order)
        super().__init__(*objects)

    def add(self, value: Any) -> None:
        super().add(value)
        met = self.reached.keys()
        if due := [extension for extension in self._waiting if extension.kinds <= met]:
            self._waiting = [extension for extension in self._waiting if not extension.kinds <= met]
            self.add(tuple(map(self._opened, due)))

    def parts(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, types.Type):
            return type(value), _identity(value)
        if isinstance(value, type) and issubclass(value, tuple):  # compiled code cannot call its methods
            return value.__name__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
        extra: list[Any] = list(map(self._opened, _extensions.of_functions.get(id(value), ())))
        if isinstance(value, FunctionType):
            extra += value.__module__, hasattr(value, "is_inline")  # loading machine code imports the module
            if self._lines:
                extra += value.__code__.co_filename.encode(), tuple(value.__code__.co_lines())
        elif _is_own_type(value):
            extra += representation(value)
        return *super().parts(value), *extra

    def imported(self, name: str) -> Any:
        """The module itself, whose values may be compiled in."""
        with suppress(Exception):
            return import_module(name) if self.is_followed(name) else None

    def _opened(self, extension: "_Extension") -> tuple[Any, ...]:
        for code in extension.code:
            self.follow(code.__module__)
        return extension.code, extension.details


# The digest that each function had when this process last made machine code of it.
_compiled_as: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def note_compiled(function: Any, digest: str) -> None:
    _compiled_as.setdefault(function, digest)


def forget_stale_helpers(dependencies: Dependencies) -> None:
    """numba keeps a helper's machine code for the whole process, even if a notebook changes what it reads."""
    recompiled = []
    for _, helper in list(dependencies.reached.values()):
        overloads = _extensions.overloads.get(id(helper), ())
        if isinstance(helper, Dispatcher) or (overloads and isinstance(helper, FunctionType)):
            function = getattr(helper, "py_func", helper)
            if _compiled_as.get(function) != (digest := Dependencies(function).digest()):
                _compiled_as[function] = digest
                recompiled += [helper] if isinstance(helper, Dispatcher) else []
                for code in overloads:
                    code.clear()
    for dispatcher in reversed(recompiled):
        dispatcher.recompile()


class _Extension(NamedTuple):
    code: tuple[Any, ...]  # functions and classes from outside numba
    details: Any
    kinds: frozenset[int] = frozenset()  # the ids of the classes of type that it is for
    order: str = ""


class _Extensions:
    """What others than numba have added to its registries."""

    def __init__(self) -> None:
        self.of_functions: dict[int, list[_Extension]] = defaultdict(list)  # by the function's id
        self.of_types: list[_Extension] = []  # operators, methods, casts and the like
        self.overloads: dict[int, list[Any]] = defaultdict(list)
        self._read: dict[int, int] = defaultdict(int)

    def update(self) -> None:
        typing, lowering = registries()
        for function, kind in self._news(typing.globals):
            for template in getattr(kind, "templates", ()):
                self._add_template(function, template)
        for template in self._news(typing.attributes):
            self._add_template(None, template)
        for implementation, function, operands in self._news(lowering.functions):
            self._add(function, _outside_numba(implementation), operands)
        for entries in (lowering.getattrs, lowering.setattrs, lowering.casts, lowering.constants):
            for implementation, *details in self._news(entries):
                self._add(None, _outside_numba(implementation), tuple(details))

    def _news(self, entries: list[Any]) -> list[Any]:
        start, self._read[id(entries)] = self._read[id(entries)], len(entries)
        return entries[start:]

    def _add_template(self, function: Any, template: Any) -> None:
        code = _outside_numba(typer) if (typer := typer_of(template)) else ()
        if code and (kept := kept_code(template)) is not None:
            self.overloads[id(function)].append(kept)
        if not (hasattr(function, "is_inline") and code == (function,)):
            self._add(function, code, details_of(template))

    def _add(self, function: Any, code: tuple[Any, ...], details: Any) -> None:
        if not code:
            return
        if callable(function) and not is_foundation(getattr(function, "__module__", None) or "numpy"):
            self.of_functions[id(function)].append(_Extension(code, details))
        else:  # no name in the bytecode gives an operator away, so it counts wherever its types occur
            survey = Survey(*code, details, function)
            kinds = frozenset(key for key, (_, value) in survey.reached.items() if _is_own_type(value))
            self.of_types.append(_Extension(code, (function, details), kinds, survey.digest()))


_extensions = _Extensions()


def _outside_numba(code: Any) -> tuple[Any, ...]:
    """The code, or what it wraps if it is one of numba's wrappers."""
    if not (getattr(code, "__module__", None) or "").startswith("numba."):
        return (code,)
    return tuple(inner for inner in _enclosed(code) if not (inner.__module__ or "").startswith("numba."))


def _enclosed(function: Any) -> Iterator[FunctionType]:
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # an empty cell
            if isinstance(inner := cell.cell_contents, FunctionType) and not is_foundation(inner.__module__):
                yield inner


def _is_own_type(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, types.Type) and not is_foundation(value.__module__)


def _identity(kind: Any) -> Any:
    """What tells a type from the others of its class, without addresses."""
    if isinstance(kind, types.Dispatcher):
        return kind.dispatcher
    if isinstance(kind, types.Function):
        return kind.typing_key
    return kind.value if isinstance(kind, types.Omitted) else kind.key
