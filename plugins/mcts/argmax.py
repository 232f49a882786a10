"""The innermost loop of selection, in vector instructions that the compiler would not find itself."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8  # arrays need this many entries to spare, since the last step reads past the stretch
INDICES = ir.VectorType(ir.IntType(32), LANES)


def _highest(typing: Any, values: Any, bonuses: Any, factor: Any, first: Any, count: Any) -> Any:
    """`first + argmax((values + factor * bonuses)[first : first + count])`, for floats of one type."""
    return types.int64(values, bonuses, values.dtype, types.int64, types.int32), _generate


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values, bonuses, factor, first, count = arguments
    floats = ir.VectorType(factor.type, LANES)

    def in_every_lane(number: Any) -> Any:
        lanes = builder.insert_element(ir.VectorType(number.type, LANES)(None), number, count.type(0))
        return builder.shuffle_vector(lanes, lanes, INDICES(0))

    def load(array: Any, offset: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, array).data
        start = builder.gep(builder.gep(data, [first]), [offset])
        return builder.load(builder.bitcast(start, floats.as_pointer()), align=4)

    def reduce(operation: str, lanes: Any) -> Any:
        kind = ir.FunctionType(lanes.type.element, [lanes.type])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.{operation}")
        return builder.call(function, [lanes], fastmath=("nnan",) if lanes.type == floats else ())

    # Each lane keeps its best score, and the offset at which it first saw it.
    best = cgutils.alloca_once_value(builder, floats(-math.inf))
    where = cgutils.alloca_once_value(builder, INDICES(0))
    with cgutils.for_range_slice(builder, count.type(0), count, count.type(LANES)) as (offset, _):
        offsets = builder.add(in_every_lane(offset), INDICES(list(range(LANES))))
        scores = builder.fadd(
            load(values, offset), builder.fmul(in_every_lane(factor), load(bonuses, offset))
        )
        is_inside = builder.icmp_signed("<", offsets, in_every_lane(count))
        scores = builder.select(is_inside, scores, floats(-math.inf))
        is_better = builder.fcmp_ordered(">", scores, builder.load(best))
        builder.store(builder.select(is_better, scores, builder.load(best)), best)
        builder.store(builder.select(is_better, offsets, builder.load(where)), where)

    is_top = builder.fcmp_ordered(
        "==",
        builder.load(best),
        in_every_lane(reduce(f"fmax.v8f{signature.args[2].bitwidth}", builder.load(best))),
    )
    earliest = reduce("umin.v8i32", builder.select(is_top, builder.load(where), INDICES(-1)))
    return builder.add(first, builder.zext(earliest, first.type))


highest = intrinsic(_highest)
