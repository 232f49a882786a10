"""Bitboards of any width for compiled code, so that a rule is written once for every board size.

A bitboard is a set of cells, kept in a record as 64-bit words. `load` turns it into one machine integer of
that width, which takes & | ^ ~ + == != and truth tests, and << >> by fewer than 64 places.
"""

import operator
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from framework.compiled import Record, inline, layout, unsigned

from .lowering import TRUE, WORD, as_integer, define, define_logic, primitive

Bits = int  # a loaded bitboard: bit n is cell n


def bitboard_layout(cells: int) -> np.dtype[np.void]:
    """The type of a field that holds a bitboard with room for this many cells."""
    return layout(words=(np.uint64, (-(-cells // 64),)))


class BitsType(types.Type):  # type: ignore[misc]
    def __init__(self, bitwidth: int) -> None:
        super().__init__(f"bits{bitwidth}")
        self.bitwidth = bitwidth


@register_model(BitsType)
class _BitsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: BitsType) -> None:
        super().__init__(manager, kind, ir.IntType(kind.bitwidth))


def _places(builder: Any, bits: Any, places: Any) -> Any:
    """A shift's distance. Knowing it to be under 64, LLVM moves no whole words."""
    return builder.zext(builder.trunc(places, ir.IntType(6)), bits.type)


def _compare(relation: str, builder: Any, bits: Any, other: Any) -> Any:
    return builder.icmp_unsigned(relation, bits, builder.zext(other, bits.type))


_TWO, _MIXED = [BitsType, BitsType], [BitsType, types.Integer]
define_logic(BitsType)
define([operator.add], _TWO, ir.IRBuilder.add)
define([operator.lshift], _MIXED, lambda builder, bits, by: builder.shl(bits, _places(builder, bits, by)))
define([operator.rshift], _MIXED, lambda builder, bits, by: builder.lshr(bits, _places(builder, bits, by)))
for _operands in (_TWO, _MIXED):
    define([operator.eq], _operands, partial(_compare, "=="), is_test=True)
    define([operator.ne], _operands, partial(_compare, "!="), is_test=True)


def split(builder: Any, bits: Any) -> list[Any]:
    return [builder.trunc(builder.lshr(bits, bits.type(low)), WORD) for low in range(0, bits.type.width, 64)]


def concatenate(builder: Any, parts: list[Any]) -> Any:
    width = parts[0].type.width
    result = ir.IntType(width * len(parts))(0)
    for index, part in enumerate(parts):
        result = builder.or_(result, builder.shl(builder.zext(part, result.type), result.type(index * width)))
    return result


@primitive(lambda board: BitsType(8 * board.size))
def load(builder: Any, board: Any) -> Any:
    """`load(field)` is the bitboard in a field of the setup or the state."""
    kind = ir.IntType(8 * board.type.pointee.count)
    return builder.load(builder.bitcast(board, kind.as_pointer()), align=8)


@primitive(lambda board, bits: bits)
def store(builder: Any, board: Any, bits: Any) -> Any:
    """`store(field, cells)` writes a bitboard to a field, and returns it."""
    builder.store(bits, builder.bitcast(board, bits.type.as_pointer()), align=8)
    return bits


@primitive(lambda bits: types.int64)
def capacity(builder: Any, bits: Any) -> Any:
    """`capacity(cells)` is how many cells the bitboard has room for: a constant."""
    return WORD(bits.type.width)


@primitive(lambda bits: types.int64)
def count(builder: Any, bits: Any) -> Any:
    """`count(cells)` is the number of cells in a bitboard, or on all axes of a quad."""
    return builder.trunc(builder.ctpop(as_integer(builder, bits)), WORD)


@primitive(lambda bits: types.int64)
def lowest(builder: Any, bits: Any) -> Any:
    """`lowest(cells)` is the first cell of a bitboard or word that is not empty."""
    return builder.trunc(builder.cttz(bits, TRUE), WORD)


@primitive(lambda bits: types.int64)
def highest(builder: Any, bits: Any) -> Any:
    """`highest(cells)` is the last cell of a bitboard that is not empty."""
    return builder.sub(WORD(bits.type.width - 1), builder.trunc(builder.ctlz(bits, TRUE), WORD))


@primitive(lambda bits, condition: bits)
def only_if(builder: Any, bits: Any, condition: Any) -> Any:
    """`only_if(cells, condition)` is the cells if the bool is true and none otherwise, without a branch."""
    return builder.and_(bits, builder.sext(condition, bits.type))


@primitive(lambda bits: types.UniTuple(types.uint64, bits.bitwidth // 64))
def words(builder: Any, bits: Any) -> Any:
    """The bitboard as a tuple of words, the lowest first."""
    return cgutils.pack_array(builder, split(builder, bits))


@primitive(lambda boards: BitsType(len(boards) * boards.dtype.bitwidth))
def join(builder: Any, boards: Any) -> Any:
    """`join(boards)` lays a tuple of bitboards or unsigned numbers end to end, as one bitboard."""
    return concatenate(builder, cgutils.unpack_tuple(builder, boards))


@inline
def contains(board: Record, cell: int) -> bool:
    """Whether the bitboard in the field `board` has the cell. It reads one word, and needs no `load`."""
    return bool(board.words[unsigned(cell) >> unsigned(6)] >> (unsigned(cell) & unsigned(63)) & unsigned(1))
