"""The two decorators of compiled code, and its records.

Compiled code allocates nothing: callers own every array. That spares it reference counting, and lets it
run without the GIL.
"""

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable
from numpy.typing import DTypeLike, NDArray

from .cache import Cache
from .internals import Compiler, callers_flag, set_cache

Record = Any  # named fields, read as `state.row` in compiled code and as `state["row"]` in Python
Pointer = Any  # indexed like an array, but without a length
Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Casts. numba turns a mix of signed and unsigned into a float, and indexes faster by unsigned numbers.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]

FLAGS = {"_nrt": False, "error_model": "numpy", "forceinline": True, "boundscheck": False}


def inline(function: Function) -> Function:
    """Marks a rule or a helper: it is compiled into its callers, and stays plain Python otherwise."""
    function.is_inline = True  # type: ignore[attr-defined]  # so that fingerprints follow it into any package
    return register_jitable(**FLAGS, no_cfunc_wrapper=True, pipeline_class=_callers_compiler)(function)


def compiled(function: Function, lines: bool = False, **flags: Any) -> Function:
    """Marks a function that Python calls. It is compiled on first use, and cached on disk.

    The function may be a closure, or be made by `exec`. `flags` are options of `numba.njit`. With `lines`, it
    is compiled again when its code moves to other lines.
    """
    if numba.config.DISABLE_JIT:  # `Rules` says that this cannot work
        return function
    own: Any = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    own.__defaults__, own.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
    own.__qualname__, own.__doc__ = function.__qualname__, function.__doc__
    own.__module__ = function.__module__ if function.__module__ in sys.modules else __name__
    options = {"nogil": True, "no_cfunc_wrapper": True, **FLAGS, **flags}
    dispatcher = numba.njit(**options)(own)
    set_cache(dispatcher, Cache(own, options | {"helpers": FLAGS}, lines))
    return dispatcher


def _callers_compiler(*arguments: Any) -> Any:
    """A helper is checked as its caller is."""
    if not callers_flag("dbg_directives_only"):
        return Compiler(*arguments)
    from .bounds import LoopCompiler, RuleCompiler

    return (RuleCompiler if callers_flag("boundscheck") else LoopCompiler)(*arguments)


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
