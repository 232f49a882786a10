"""Many trees, walks or the like in one named tuple, whose arrays have a row for each."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload


def stack(example: Any, count: int) -> Any:
    """Numbers and records are repeated. Arrays start as zeros, which take no memory until written."""
    if isinstance(example, tuple):
        return type(example)(*(stack(part, count) for part in example))
    if isinstance(example, np.ndarray):
        return np.zeros((count, *example.shape), example.dtype)
    return np.full(count, example)


def row(parts: Any, index: int) -> Any:
    """One of the stack, without a copy. It works in compiled code too."""
    return type(parts)(*(row(part, index) for part in parts)) if isinstance(parts, tuple) else parts[index]


def _row_type(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return kind.copy(ndim=kind.ndim - 1) if kind.ndim > 1 else kind.dtype
    members = [_row_type(part) for part in kind]
    if hasattr(kind, "methods"):
        return type(kind)(members, kind.instance_class, kind.methods)
    return types.BaseTuple.from_types(members, kind.instance_class)


def _row(typing: Any, parts: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def take(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                getitem = context.get_function(operator.getitem, _row_type(kind)(kind, index))
                return getitem(builder, (value, values[1]))
            members = map(take, kind, cgutils.unpack_tuple(builder, value))
            return context.make_tuple(builder, _row_type(kind), list(members))

        return take(parts, values[0])

    return _row_type(parts)(parts, index), generate


_compiled_row = intrinsic(_row)
lower_row = overload(row, strict=False, inline="always", jit_options={"no_cfunc_wrapper": True})
lower_row(lambda parts, index: lambda parts, index: _compiled_row(parts, index))


def _zero_from(typing: Any, record: Any, start: Any) -> Any:
    """`zero_from(record, start)` clears a record from that byte on, whatever fields it has."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, first = builder.bitcast(values[0], cgutils.voidptr_t), values[1]
        cgutils.memset(builder, builder.gep(data, [first]), builder.sub(first.type(record.size), first), 0)

    return types.void(record, types.int64), generate


zero_from = intrinsic(_zero_from)
