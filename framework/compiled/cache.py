"""A disk cache of machine code that is never stale, and that processes can share.

numba checks only the file of a cached function, so it would run old code after a helper or a constant
changed elsewhere. It also writes an index before the code that it points to, so that a second process, or
the next one after a kill, can load the wrong code. Here an entry is one file, renamed into place, and it is
stamped with every source file that the function's module imports.
"""

import ast
import pickle
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.runtime import rtsys

LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
compiling_packages = {"framework"}  # installed packages whose files are followed too


class Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Entries(self.cache_path, self._impl.filename_base, _stamp(function.__module__))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without numba's refresh of all that it can compile, which takes a third of a second."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _Entries(caching.IndexDataCacheFile):  # type: ignore[misc]
    def save(self, key: Any, code: Any) -> None:
        with self._open_for_write(self._path(key)) as file:
            file.write(self._source_stamp + self._dump((key, code)))

    def load(self, key: Any) -> Any:
        with suppress(OSError), self._path(key).open("rb") as file:
            if file.read(len(self._source_stamp)) == self._source_stamp:
                stored_key, code = pickle.load(file)
                return code if stored_key == key else None
        return None

    def _path(self, key: Any) -> Path:
        return Path(self._data_path(self._data_name(int(sha256(repr(key).encode()).hexdigest()[:12], 16))))


@cache
def _stamp(module: str) -> bytes:
    digests: dict[str, bytes] = {}
    pending = [module]
    while pending:
        if (name := pending.pop()) not in digests:
            digests[name], imported = _read(name)
            pending.extend(filter(_is_followed, imported))
    return sha256(b"".join([numba.__version__.encode(), *sorted(digests.values())])).digest()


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
