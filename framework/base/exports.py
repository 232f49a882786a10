"""A plugin's public names, imported on first use, because every run imports its `__init__.py`."""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any


def lazy_exports(package: str) -> Callable[[str], Any]:
    """The `__getattr__` of a `package`, which makes its imports for type checkers work at run time too.

        if TYPE_CHECKING:
            from .network import Network
        else:
            __getattr__ = lazy_exports(__name__)

        __all__ = ["Network"]

    A public name must differ from the names of the package's modules.
    """

    def load(name: str) -> Any:
        module = sys.modules[package]
        if name not in vars(module).get("__all__", ()) or name not in _origins(package):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        origin, original = _origins(package)[name]
        setattr(module, name, found := getattr(import_module(origin, package), original))
        return found

    return load


@cache
def _origins(package: str) -> dict[str, tuple[str, str]]:
    """For each name that the package's source imports, its module and its name there."""
    return {
        alias.asname or alias.name: ("." * node.level + (node.module or ""), alias.name)
        for node in ast.walk(ast.parse(inspect.getsource(sys.modules[package])))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
