"""Keeps numba's disk cache honest.

numba checks only the file of a cached function, so it would run stale code after a helper or a constant
changed elsewhere. These locators stamp an entry with every source file that the function's module imports.
"""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from numba.core import caching, config
from numba.core.compiler_lock import global_compiler_lock

LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
compiling_packages = {"framework"}  # installed packages whose files are followed too


class _StampedWithImports:
    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)  # type: ignore[call-arg]
        self._module = function.__module__

    def get_source_stamp(self) -> list[bytes]:
        return _stamp(self._module)


class ChosenFolder(_StampedWithImports, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """NUMBA_CACHE_DIR, if it is set."""


class BesideSource(_StampedWithImports, caching.InTreeCacheLocator):  # type: ignore[misc]
    """The source's __pycache__."""


class UserFolder(_StampedWithImports, caching.UserWideCacheLocator):  # type: ignore[misc]
    """The user's cache folder, for a read-only install."""


@contextmanager
def stamping_imports() -> Iterator[None]:
    """Functions whose caching is switched on in this block use the locators above."""
    with global_compiler_lock:
        theirs = config.CACHE_LOCATOR_CLASSES
        ours = (ChosenFolder, BesideSource, UserFolder)
        config.CACHE_LOCATOR_CLASSES = ",".join(f"{__name__}.{locator.__name__}" for locator in ours)
        try:
            yield
        finally:
            config.CACHE_LOCATOR_CLASSES = theirs


@cache
def _stamp(module: str) -> list[bytes]:
    digests: dict[str, bytes] = {}
    pending = [module]
    while pending:
        if (name := pending.pop()) not in digests:
            digests[name], imported = _read(name)
            pending.extend(filter(_is_followed, imported))
    return sorted(digests.values())


def _is_followed(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    is_ours = module.partition(".")[0] in compiling_packages or not file.startswith(LIBRARY_FOLDERS)
    # The kernel's front page only passes names on; its constants come in through framework.compiled.
    return file.endswith(".py") and is_ours and module != "framework"


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """The digest of a module's source, and what its top level may import."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), sys.modules[module].__package__)
            imported += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return sha256(source).digest(), imported
