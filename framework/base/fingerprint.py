"""A digest of the code and the values that functions and classes depend on.

It is the same in every process and for every install folder, and ignores comments and line numbers. It reads
bytecode, so it needs no source file, and it differs between versions of Python.
"""

import os
import re
import sys
import sysconfig
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import sha256
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import PurePath
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from .bytecode import read_code, stable_text

ATOMS = {type(None), bool, float, complex, bytes, range, slice}
STANDARD_FOLDER = sysconfig.get_path("stdlib")
# Never followed, like Python's own modules.
FOUNDATIONS = {"builtins", "numpy", "numba", "llvmlite", "pydantic", "torch", "pytorch_lightning"}
INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")


def fingerprint(*objects: Any) -> str:
    """A digest of `objects`, which are functions, classes or values, and of all that they refer to.

    It follows globals, attributes of modules, closures, defaults, base classes, and imports inside functions.
    Values count as they are now, so a dict that a function fills as it runs changes the digest. Installed
    libraries count by name and version, and Playout's kernel by name, unless their code is compiled in or
    one of `objects` comes from them.
    """
    return Survey(*objects).digest()


class Survey:
    """One walk over all that some objects refer to. `reached` holds what it met, by id."""

    opaque: tuple[str, ...] = ("framework.compiled.",)  # where classes count by name, though functions do not

    def __init__(self, *objects: Any) -> None:
        self.reached: dict[int, tuple[int, Any]] = {}
        self._hash, self._pending = sha256(), deque[Any]()
        self._followed: set[str] = set()  # packages that are followed even if they are installed
        self._attributes: set[str] = set()  # that any of the code reads
        self._modules: dict[ModuleType, set[str]] = {}  # each with the attributes that were looked up in it
        for root in objects:
            owner = root if isinstance(root, type | FunctionType) else type(root)
            for part in getattr(owner, "__mro__", [owner]):
                self.follow(part.__module__)
        self.add(objects)

    def add(self, value: Any) -> None:
        self._hash.update(self._text(value).encode())
        while self._pending:
            while self._pending:
                self._hash.update(self._text(self.parts(self._pending.popleft())).encode())
            # A module may be passed from one function to another, so any attribute may be meant for it.
            for module, done in list(self._modules.items()):
                lazy = vars(module).get("__all__", ()) if self.is_followed(module.__name__) else ()
                for name in sorted((self._attributes & {*vars(module), *lazy}) - done):
                    done.add(name)
                    if self._counts(module, member := getattr(module, name, None)):
                        self._hash.update(self._text((name, member)).encode())

    def digest(self) -> str:
        return self._hash.hexdigest()

    def parts(self, value: Any) -> tuple[Any, ...]:
        """What an object consists of."""
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            if not self._opens(value.__module__) or value.__module__.startswith(self.opaque):
                return _name(value), getattr(value, "_fields", None)
            return value.__name__, value.__bases__, _members(vars(value))
        if isinstance(value, ModuleType):
            if not is_foundation(value.__name__):
                self._modules[value] = set()
            return () if self.is_followed(value.__name__) else (value.__name__, _version(value.__name__))
        if isinstance(value, Mapping):
            return type(value), *((key, value[key]) for key in sorted(value, key=stable_text))
        if isinstance(value, list | deque | bytearray):
            return type(value), *value
        return type(value), *self._state(value)

    def imported(self, name: str) -> Any:
        """What stands for a module that a function imports: its code, since importing may be slow."""
        digests, pending = {}, [name]
        while pending:
            if (name := pending.pop()) not in digests and self.is_followed(name) and not _is_kernel(name):
                digests[name] = ""
                with suppress(Exception):  # it may be a name within a module, or be broken and never needed
                    spec = _find(name)
                    code = read_code(spec.loader.get_code(name))
                    digests[name] = code.digest
                    pending += _absolute(code.imports, spec.parent)
        return tuple(sorted(digests.values()))

    def _text(self, value: Any) -> str:
        """A constant in full. Anything else is a number, and waits for its turn: it may refer to itself."""
        if known := self.reached.get(id(value)):
            return f"#{known[0]}"
        kind = type(value)
        if kind is tuple:
            return f"({','.join(map(self._text, value))})"
        if kind is str:
            return ascii(_without_folder(value) if value[:1] == "/" or value[1:3] == ":\\" else value)
        if kind is int:
            return hex(value)
        if kind in ATOMS:
            return repr(value)
        if isinstance(value, tuple | set | frozenset):
            items = value if isinstance(value, tuple) else sorted(value, key=stable_text)
            return f"{self._text(kind)}({','.join(map(self._text, items))})"
        if isinstance(value, np.dtype):
            return repr(value)
        if isinstance(value, np.ndarray | np.generic):
            data = self._text(value.tolist()).encode() if value.dtype.hasobject else _bytes(value)
            return f"{value.dtype!r}{value.shape}{value.strides}{sha256(data).hexdigest()}"
        self.reached[id(value)] = len(self.reached), value
        self._pending.append(value)
        return self._text(value)

    def _function(self, function: FunctionType) -> tuple[Any, ...]:
        scope, cells = function.__globals__, []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                cells.append(cell.cell_contents)
        if hasattr(function, "is_inline"):
            self.follow(function.__module__)
        if not self._opens(scope.get("__name__") or "__main__"):
            return _name(function), *(
                cell for cell in cells if isinstance(cell, FunctionType)
            )  # a decorator's
        code = read_code(function.__code__)
        self._attributes |= code.attributes
        return (
            code.digest,
            tuple((name, scope[name]) for name in code.globals if name in scope),
            (function.__defaults__, function.__kwdefaults__, tuple(cells)),
            tuple(map(self.imported, _absolute(code.imports, scope.get("__package__")))),
        )

    def _state(self, value: Any) -> tuple[Any, ...]:
        home = type(value).__module__
        if isinstance(value, MethodType | BuiltinMethodType):
            owner = None if isinstance(value.__self__, ModuleType) else value.__self__
            return getattr(value, "__func__", None) or _name(value), owner
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, PurePath):
            return (str(value),)
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        if "__wrapped__" in getattr(value, "__dict__", ()):
            if home.startswith("numba."):
                self.follow(value.__wrapped__.__module__)
            return value.__wrapped__, getattr(value, "targetoptions", None)
        if self._opens(home):
            slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
            number = value.real if isinstance(value, int | float) else None
            return number, _members(getattr(value, "__dict__", slots))
        with suppress(Exception):  # a table or tensor, whose text would leave numbers out
            if hasattr(value, "state_dict"):  # a layer of a network
                return stable_text(value), dict(value.state_dict()), *value.children()
            plain = value.detach().cpu() if hasattr(value, "detach") else value
            return (plain.toarray() if hasattr(plain, "toarray") else plain.__array__(),)
        return (stable_text(value),)

    def _counts(self, module: ModuleType, member: Any) -> bool:
        """Of a library only tables and compiled functions do: the rest may change as it runs."""
        return (
            self.is_followed(module.__name__)
            or isinstance(member, tuple | np.ndarray | np.generic | np.dtype)
            or (isinstance(member, FunctionType) and hasattr(member, "is_inline"))
            or type(member).__module__.startswith("numba.")
        )

    def _opens(self, module: str) -> bool:
        return module.startswith("framework.compiled.") if _is_kernel(module) else self.is_followed(module)

    def follow(self, module: str | None) -> None:
        """From here on, look into this module's package even if it is an installed library."""
        if not is_foundation(module):
            self._followed.add(_package(module))

    def is_followed(self, module: str | None) -> bool:
        return (package := _package(module)) in self._followed or not _is_library(package)


def _find(module: str) -> Any:
    """`find_spec`, without its import of the parent package."""
    parent = module.rpartition(".")[0]
    if not parent or parent in sys.modules:
        return find_spec(module)
    return PathFinder.find_spec(module, _find(parent).submodule_search_locations or [])


def _absolute(imports: tuple[str, ...], package: str | None) -> list[str]:
    return [resolve_name(name, package) for name in imports if package or not name.startswith(".")]


def _members(namespace: Mapping[str, Any]) -> tuple[Any, ...]:
    """Without Python's and pydantic's own bookkeeping."""
    return tuple(
        (name, member)
        for name, member in sorted(namespace.items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    )


def _bytes(array: Any) -> bytes:
    """Without the padding between fields, which may hold anything."""
    return (
        b"".join(_bytes(array[name]) for name in array.dtype.names) if array.dtype.names else array.tobytes()
    )


def _without_folder(text: str) -> str:
    """What does not depend on the install's place, if the text is a path."""
    path = PurePath(text)
    if len(path.parts) > 2 and os.path.isdir(path.parent):  # noqa: PTH112  # Path's raises on long names
        return path.name if path.suffix else "a folder"
    return text


def _name(value: Any) -> str:
    return f"{value.__module__}.{value.__qualname__} {_version(value.__module__)}"


def _version(module: str | None) -> str:
    return str(getattr(sys.modules.get(_package(module)), "__dict__", {}).get("__version__", ""))


@cache
def _package(module: str | None) -> str:
    return (module or "__main__").partition(".")[0]


@cache
def _is_kernel(module: str) -> bool:
    return _package(module) == "framework" and not module.startswith("framework.plugins")


def is_foundation(module: str | None) -> bool:
    """Whether a module belongs to Python itself, or to a library whose version says all about it."""
    package = _package(module)
    return package in FOUNDATIONS or (package in sys.stdlib_module_names and _is_library(package))


@cache
def _is_library(package: str) -> bool:
    if package in ("framework", "__main__"):
        return False
    with suppress(ImportError, ValueError):
        if spec := find_spec(package):
            place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
            is_standard = place in ("built-in", "frozen") or place.startswith(STANDARD_FOLDER)
            return is_standard or bool(INSTALLED.search(place))
    return False
