"""Lists the cells of a byte in one vector store."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# For each byte, the places of its set bits, a byte each.
BYTE_PLACES = np.array(
    [int.from_bytes([bit for bit in range(8) if byte >> bit & 1], "little") for byte in range(256)], np.uint64
)


def _write_eight(typing: Any, out: Any, index: Any, places: Any, first: Any) -> Any:
    """Writes `first` plus each of the eight bytes of `places` to a list, in one unchecked store."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        out, index, places, first = values
        if isinstance(signature.args[0], types.Array):
            out = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=out).data
        entry = out.type.pointee
        eight = ir.VectorType(entry, 8)
        cells = builder.zext(builder.bitcast(places, ir.VectorType(ir.IntType(8), 8)), eight)
        firsts = builder.insert_element(eight(None), builder.trunc(first, entry), entry(0))
        cells = builder.add(cells, builder.shuffle_vector(firsts, firsts, eight(None)))
        builder.store(cells, builder.bitcast(builder.gep(out, [index]), eight.as_pointer()), align=4)

    return types.void(out, types.int64, types.uint64, types.int64), generate


write_eight = intrinsic(_write_eight)
