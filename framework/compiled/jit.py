"""The two decorators of compiled code, and its records.

Compiled code allocates nothing: callers own every array. That spares it reference counting, and lets it
run without the GIL.
"""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic, register_jitable
from numpy.typing import DTypeLike, NDArray

from ..errors import notify
from .cache import Cache, compiling_packages

Record = Any  # named fields, read as `state.row` in compiled code and as `state["row"]` in Python
Pointer = Any  # indexed like an array, but without a length
Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Casts. numba turns a mix of signed and unsigned into a float, and indexes faster by unsigned numbers.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]

FLAGS = {"_nrt": False, "error_model": "numpy", "forceinline": True}
_entry_points: set[Any] = set()


def inline(function: Function) -> Function:
    """Marks a rule or a helper: it is compiled into its callers, and stays plain Python otherwise."""
    compiling_packages.add(function.__module__.partition(".")[0])
    function.is_inline = True  # type: ignore[attr-defined]  # so that its fingerprint follows it anywhere
    return register_jitable(**FLAGS)(function)


def compiled(function: Function, **flags: bool) -> Function:
    """Marks a function that Python calls. It is compiled on first use, and cached on disk."""
    compiling_packages.add(function.__module__.partition(".")[0])
    dispatcher = numba.njit(**{"nogil": True, **FLAGS, **flags})(function)
    if function.__code__.co_filename == getattr(sys.modules.get(function.__module__), "__file__", None):
        dispatcher._cache = Cache(function)
    _entry_points.add(dispatcher)
    return dispatcher


def layout(**fields: DTypeLike) -> np.dtype[np.void]:
    """The type of a record, as in `layout(mover=np.int8, board=(np.int8, 361))`."""
    for name, kind in fields.items():
        if np.dtype(kind).shape and np.dtype(kind).base == np.bool_:
            raise TypeError(f"numba cannot keep an array of booleans in a record. Make {name} np.int8.")
    return np.dtype([(name, np.dtype(kind)) for name, kind in fields.items()], align=True)


def new_record(dtype: np.dtype[np.void], **values: Any) -> Record:
    """A record of zeros but for `values`. Compiled code changes it in place."""
    record = np.zeros(1, dtype)[0]
    for name, value in values.items():
        record[name] = value
    return record


def _view(typing: Any, state: Any, dtype: Any) -> Any:
    """In compiled code, `view(state, LAYOUT)` gives the named fields of a flat state, without a copy."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(state)(context, builder, values[0]).data
        return builder.bitcast(data, context.get_value_type(dtype.dtype))

    return dtype.dtype(state, dtype), generate


view = intrinsic(_view)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"] in _entry_points:
            _announce()

    def on_end(self, happening: Any) -> None:
        pass


@cache
def _announce() -> None:
    notify("Compiling for first use. This takes some seconds, and is cached for later runs.")


event.register("numba:compile", _CompileNotice())
