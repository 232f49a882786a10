"""Vectors of 128 bytes for compiled code. They stay in registers, which the compiler's own would not."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike

from framework.compiled import Array

BYTES = 128
SHORTS, FLOATS = BYTES // 2, BYTES // 4  # in a vector


def aligned_array(size: int, dtype: DTypeLike) -> Array:
    """Zeros that start at a multiple of a vector's size, so that no load straddles two cache lines."""
    spare = np.zeros(size * np.dtype(dtype).itemsize + BYTES, np.uint8)
    return spare[-spare.ctypes.data % BYTES :][: len(spare) - BYTES].view(dtype)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        number = manager[kind.dtype].get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, 8 * BYTES // kind.dtype.bitwidth))


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    start = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
    return builder.bitcast(start, context.get_value_type(Vector(array.dtype)).as_pointer())


def _load(typing: Any, array: Any, start: Any) -> Any:
    """`load(array, start)` gives the entries of a contiguous array from this flat index on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values), align=1)

    return Vector(array.dtype)(array, types.int64), generate


def _store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, values), align=1)

    return types.void(array, types.int64, Vector(array.dtype)), generate


def _plus(typing: Any, one: Any, other: Any) -> Any:
    """Whole numbers wrap around."""
    add = ir.IRBuilder.fadd if one.dtype == types.float32 else ir.IRBuilder.add
    return one(one, one), lambda context, builder, signature, values: add(builder, *values)


def _minus(typing: Any, one: Any, other: Any) -> Any:
    """Of whole numbers."""
    return one(one, one), lambda context, builder, signature, values: builder.sub(*values)


def _multiply_add(typing: Any, start: Any, vector: Any, factor: Any) -> Any:
    """`start + vector * factor` in floats. The factor is a vector or a number."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second, factors = values
        if factor != vector:
            places = ir.VectorType(ir.IntType(32), FLOATS)
            alone = builder.insert_element(first.type(None), factors, places.element(0))
            factors = builder.shuffle_vector(alone, alone, places(0))
        return builder.fadd(first, builder.fmul(second, factors, flags=["contract"]), flags=["contract"])

    return vector(vector, vector, vector if factor == vector else types.float32), generate


def _total(typing: Any, vector: Any) -> Any:
    """Of floats."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = values[0].type.element
        kind, name = (
            ir.FunctionType(number, [number, values[0].type]),
            f"llvm.vector.reduce.fadd.v{FLOATS}f32",
        )
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [number(-0.0), values[0]], fastmath=("reassoc",))

    return types.float32(vector), generate


def _zeros(typing: Any) -> Any:
    """Of floats."""
    kind = Vector(types.float32)
    return kind(), lambda context, builder, signature, values: context.get_value_type(kind)(None)


load, store, plus, minus = map(intrinsic, (_load, _store, _plus, _minus))
multiply_add, total, zeros = map(intrinsic, (_multiply_add, _total, _zeros))
