"""A disk cache of machine code that is never stale, that processes can share, and that may fail.

numba's own cache looks only at the file of a function, so it would run old code after a helper or a table
changed elsewhere. Here an entry is named by a digest of all that the code depends on. It is one file with a
checksum, renamed into place. An entry that cannot be read or written only costs a compilation.
"""

import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import FunctionType
from typing import Any
from uuid import uuid4

import llvmlite
import numba
import numpy as np
from numba import config

from ..base.errors import notify
from .dependencies import Dependencies, forget_stale_helpers, note_compiled
from .internals import NullCache, dump_code, load_code, split_signature, user_cache_dir

SUFFIX = ".playout"
FOLDER_BYTES = 200 * 2**20  # beyond this, the entries that were used longest ago are deleted
BLOCK_BYTES = 4096  # what even the smallest file takes
# numba's settings that change machine code.
SETTINGS = "BOUNDSCHECK DEBUGINFO_DEFAULT DISABLE_INTEL_SVML LOOP_VECTORIZE OPT SLP_VECTORIZE"


class Entries:
    """The files that are cached for the code of one source file."""

    def __init__(self, source: str) -> None:
        beside = [Path(source).absolute().parent / "__pycache__"] if os.path.isfile(source) else []  # noqa: PTH113
        chosen = config.CACHE_DIR and [Path(config.CACHE_DIR, "playout")]
        self._folders = chosen or [*beside, Path(user_cache_dir("playout", appauthor=False))]

    def read(self, key: str) -> bytes | None:
        for folder in self._folders:
            with suppress(OSError):
                stored = (path := folder / (key + SUFFIX)).read_bytes()
                if stored[:32] == sha256(key.encode() + stored[32:]).digest():
                    with suppress(OSError):
                        os.utime(path)
                    return stored[32:]
        return None

    def write(self, key: str, content: bytes) -> None:
        for folder in self._folders:
            draft = folder / (uuid4().hex + SUFFIX)  # if a kill leaves it, it ages like an entry
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(sha256(key.encode() + content).digest() + content)
                draft.replace(folder / (key + SUFFIX))
                return _prune(folder)
            except OSError as error:
                cause = error.strerror
                with suppress(OSError):
                    draft.unlink()
        return _say_once(f"Compiled code is not cached: {cause}. Set NUMBA_CACHE_DIR to a folder with room.")


class Cache(NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles `function`, and tells afterwards."""

    def __init__(self, function: FunctionType, flags: dict[str, Any], lines: bool) -> None:
        self._function, self._name, self._flags, self._lines = function, function.__qualname__, flags, lines
        self._keys: dict[Any, str] = {}  # of the signatures that are being compiled

    def load_overload(self, signature: Any, context: Any) -> Any:
        arguments, result = split_signature(signature)
        dependencies = Dependencies(self._function, lines=self._lines)
        note_compiled(self._function, dependencies.digest())
        dependencies.add((self._name, arguments, result, self._flags, _toolchain(context)))
        key = dependencies.digest()[:32]
        with suppress(Exception):
            if stored := self._entries().read(key):
                return load_code(stored, arguments, context)
        _say_once("Compiling for first use. This takes some seconds, and is cached for later runs.")
        forget_stale_helpers(dependencies)
        self._keys[signature] = key
        # Machine code is linked by name, and another process may have compiled another closure of this name.
        self._function.__qualname__ = f"{self._name}_{key}"
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        key = self._keys.pop(signature)
        if compiled.lifted or compiled.library.has_dynamic_globals:  # it holds addresses of this process
            return
        with suppress(pickle.PicklingError, TypeError):
            self._entries().write(key, dump_code(compiled))

    def _entries(self) -> Entries:
        return Entries(self._function.__code__.co_filename)


def _toolchain(context: Any) -> str:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return repr(
        (versions, context.codegen().magic_tuple(), [getattr(config, name) for name in SETTINGS.split()])
    )


def _prune(folder: Path) -> None:
    entries, total = [], 0
    for path in folder.glob("*" + SUFFIX):
        with suppress(OSError):  # another process may prune too
            entries.append((path.stat(), path))
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
        if (total := total + max(status.st_size, BLOCK_BYTES)) > FOLDER_BYTES:
            with suppress(OSError):
                path.unlink()


_say_once = cache(notify)
