"""Quad bitboards: a bitboard for each of the four axes, in vector registers, for rules along all at once.

A quad takes & | ^ ~, truth tests and `count`. `quad << strides` and `quad >> strides` shift each axis by its
own distance, from 1 to 63. Element `4 * word + axis` of the vector is that word of that axis.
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

from .bits import BitsType
from .lowering import WORD, define, define_logic, primitive

Quad = int  # a loaded quad bitboard
AXES = 4


def pack_quad(words_by_axis: ArrayLike) -> Record:
    """The value of a field for `load_quad`, from the `words` of four bitboards, or of four strides."""
    words = np.array(words_by_axis, np.uint64).T.ravel()
    return new_record(layout(words=(np.uint64, words.shape)), words=words)


class QuadType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int) -> None:
        super().__init__(f"quad{words}")
        self.words = words


@register_model(QuadType)
class _QuadModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: QuadType) -> None:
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


def _union_of_words(builder: Any, quad: Any) -> Any:
    words = (_gather(builder, quad, range(first, first + AXES)) for first in range(0, quad.type.count, AXES))
    return reduce(builder.or_, words)


def _shift(builder: Any, quad: Any, strides: Any, is_left: bool) -> Any:
    along, against = (builder.shl, builder.lshr) if is_left else (builder.lshr, builder.shl)
    offset = -AXES if is_left else AXES
    spilling = _gather(builder, quad, range(offset, offset + quad.type.count))
    places = _for_each_word(builder, strides, quad)
    rest = builder.sub(quad.type([64] * quad.type.count), places)
    return builder.or_(along(quad, places), against(spilling, rest))


define_logic(QuadType)
define([operator.lshift], [QuadType, QuadType], partial(_shift, is_left=True))
define([operator.rshift], [QuadType, QuadType], partial(_shift, is_left=False))


@primitive(lambda field: QuadType(field.size // (8 * AXES)))
def load_quad(builder: Any, field: Any) -> Any:
    """`load_quad(field)` is the quad in a field."""
    kind = ir.VectorType(WORD, field.type.pointee.count // 8)
    return builder.load(builder.bitcast(field, kind.as_pointer()), align=8)


@primitive(lambda bits: QuadType(bits.bitwidth // 64))
def broadcast(builder: Any, bits: Any) -> Any:
    """`broadcast(cells)` is the quad with this bitboard on every axis."""
    words = builder.bitcast(bits, ir.VectorType(WORD, bits.type.width // 64))
    return _gather(builder, words, [index // AXES for index in range(AXES * words.type.count)])


@primitive(lambda quad: BitsType(64 * quad.words))
def on_any_axis(builder: Any, quad: Any) -> Any:
    """`on_any_axis(quad)` is the bitboard of the cells that any of its axes has."""
    size = quad.type.count
    for partner in (2, 1):
        quad = builder.or_(quad, _gather(builder, quad, [index ^ partner for index in range(size)]))
    return builder.bitcast(_gather(builder, quad, range(0, size, AXES)), ir.IntType(64 * size // AXES))


@primitive(lambda quad, condition: quad)
def only_where(builder: Any, quad: Any, condition: Any) -> Any:
    """`only_where(quad, condition)` is the quad, emptied on each axis where the quad `condition` is empty."""
    union = _union_of_words(builder, condition)
    is_kept = builder.sext(builder.icmp_unsigned("!=", union, union.type(None)), union.type)
    return builder.and_(quad, _for_each_word(builder, is_kept, quad))
