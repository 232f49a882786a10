"""Fans: a bitboard for each of the four axes, in vector registers, so that a rule runs along all at once.

A fan takes & | ^ ~, truth tests and `count`. `fan << strides` and `fan >> strides` shift each axis by its own
distance, from 1 to 63. Element `4 * word + axis` of the vector is that word of that axis.
"""

import operator
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model
from numpy.typing import ArrayLike

from framework.compiled import Record, layout, new_record

from .bitboards import BitsType
from .lowering import WORD, define, define_logic, primitive

Fan = int
AXES = 4


def pack_fan(words_by_axis: ArrayLike) -> Record:
    """The value of a field for `load_fan`. Strides are a fan of one word."""
    words = np.array(words_by_axis, np.uint64).T.ravel()
    return new_record(layout(words=(np.uint64, words.shape)), words=words)


class FanType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int) -> None:
        super().__init__(f"fan{words}")
        self.words = words


@register_model(FanType)
class _FanModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: FanType) -> None:
        super().__init__(manager, kind, ir.VectorType(WORD, AXES * kind.words))


def _gather(builder: Any, vector: Any, indices: Sequence[int]) -> Any:
    """The elements at these indices, and zeros for those outside the vector."""
    size = vector.type.count
    chosen = [index if 0 <= index < size else size for index in indices]
    return builder.shuffle_vector(
        vector, vector.type(None), ir.VectorType(ir.IntType(32), len(chosen))(chosen)
    )


def _for_each_word(builder: Any, by_axis: Any, like: Any) -> Any:
    return _gather(builder, by_axis, [index % AXES for index in range(like.type.count)])


def _union_of_words(builder: Any, fan: Any) -> Any:
    words = (_gather(builder, fan, range(first, first + AXES)) for first in range(0, fan.type.count, AXES))
    return reduce(builder.or_, words)


def _shift(builder: Any, fan: Any, strides: Any, is_left: bool) -> Any:
    along, against = (builder.shl, builder.lshr) if is_left else (builder.lshr, builder.shl)
    offset = -AXES if is_left else AXES
    spilling = _gather(builder, fan, range(offset, offset + fan.type.count))
    places = _for_each_word(builder, strides, fan)
    rest = builder.sub(fan.type([64] * fan.type.count), places)
    return builder.or_(along(fan, places), against(spilling, rest))


define_logic(FanType)
define([operator.lshift], [FanType, FanType], partial(_shift, is_left=True))
define([operator.rshift], [FanType, FanType], partial(_shift, is_left=False))


@primitive(lambda field: FanType(field.size // (8 * AXES)))
def load_fan(builder: Any, field: Any) -> Any:
    kind = ir.VectorType(WORD, field.type.pointee.count // 8)
    return builder.load(builder.bitcast(field, kind.as_pointer()), align=8)


@primitive(lambda bits: FanType(bits.bitwidth // 64))
def spread(builder: Any, bits: Any) -> Any:
    """The same bitboard on every axis."""
    words = builder.bitcast(bits, ir.VectorType(WORD, bits.type.width // 64))
    return _gather(builder, words, [index // AXES for index in range(AXES * words.type.count)])


@primitive(lambda fan: BitsType(64 * fan.words))
def merge(builder: Any, fan: Any) -> Any:
    """The cells that are on any axis."""
    size = fan.type.count
    for partner in (2, 1):
        fan = builder.or_(fan, _gather(builder, fan, [index ^ partner for index in range(size)]))
    return builder.bitcast(_gather(builder, fan, range(0, size, AXES)), ir.IntType(64 * size // AXES))


@primitive(lambda fan, condition: fan)
def only_where(builder: Any, fan: Any, condition: Any) -> Any:
    """The fan, emptied on each axis where `condition` is empty."""
    union = _union_of_words(builder, condition)
    is_kept = builder.sext(builder.icmp_unsigned("!=", union, union.type(None)), union.type)
    return builder.and_(fan, _for_each_word(builder, is_kept, fan))
