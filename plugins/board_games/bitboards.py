"""Bitboards of any width for compiled code, so that a rule is written once for every board size.

A bitboard is a set of cells, kept in a record as 64-bit words. `load` turns it into one machine integer of
that width, which takes & | ^ ~ == != and truth tests, and << >> by fewer than 64 places.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from framework.compiled import Pointer, Record, below, inline, layout, signed, unsigned

Bits = int  # a loaded bitboard: bit n is cell n
WORD = ir.IntType(64)


def bitboard_layout(cells: int) -> np.dtype[np.void]:
    return layout(words=(np.uint64, (-(-cells // 64),)))


class BitsType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__(f"bits{width}")
        self.width = width


@register_model(BitsType)
class _BitsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: BitsType) -> None:
        super().__init__(manager, kind, ir.IntType(kind.width))


def _define(
    operations: list[Any], operands: list[Any], emit: Callable[..., Any], is_test: bool = False
) -> None:
    """Teaches numba the operations, whose first operand is a bitboard. `emit` writes their LLVM code."""

    def result(*given: Any) -> Any:
        if all(map(isinstance, given, operands)):
            return types.boolean if is_test else given[0]
        return None

    typer = (lambda bits: result(bits)) if len(operands) == 1 else (lambda bits, other: result(bits, other))
    for operation in operations:
        type_callable(operation)(lambda context: typer)
        lower_builtin(operation, *operands)(lambda context, builder, _, values: emit(builder, *values))


def _places(builder: Any, bits: Any, places: Any) -> Any:
    """A shift's distance. Knowing it to be under 64, LLVM moves no whole words."""
    return builder.zext(builder.trunc(places, ir.IntType(6)), bits.type)


_ONE, _TWO, _SHIFT = [BitsType], [BitsType, BitsType], [BitsType, types.Integer]
_define([operator.and_, operator.iand], _TWO, ir.IRBuilder.and_)
_define([operator.or_, operator.ior], _TWO, ir.IRBuilder.or_)
_define([operator.xor, operator.ixor], _TWO, ir.IRBuilder.xor)
_define([operator.invert], _ONE, ir.IRBuilder.not_)
_define([operator.lshift], _SHIFT, lambda builder, bits, by: builder.shl(bits, _places(builder, bits, by)))
_define([operator.rshift], _SHIFT, lambda builder, bits, by: builder.lshr(bits, _places(builder, bits, by)))
_define([operator.eq], _TWO, lambda builder, one, two: builder.icmp_unsigned("==", one, two), is_test=True)
_define([operator.ne], _TWO, lambda builder, one, two: builder.icmp_unsigned("!=", one, two), is_test=True)
_define([bool], _ONE, lambda builder, bits: builder.icmp_unsigned("!=", bits, bits.type(0)), is_test=True)
_define(
    [operator.not_], _ONE, lambda builder, bits: builder.icmp_unsigned("==", bits, bits.type(0)), is_test=True
)


def _primitive(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Makes `emit(builder, ...)` a compiled function of one or two arguments. `result` gives its type."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def typed(*given: Any) -> Any:
            return result(*given)(*given), lambda context, builder, _, values: emit(builder, *values)

        if emit.__code__.co_argcount == 2:
            return intrinsic(lambda typing, first: typed(first))
        return intrinsic(lambda typing, first, second: typed(first, second))

    return decorate


def _split(builder: Any, bits: Any) -> list[Any]:
    return [builder.trunc(builder.lshr(bits, bits.type(low)), WORD) for low in range(0, bits.type.width, 64)]


@_primitive(lambda board: BitsType(8 * board.size))
def load(builder: Any, board: Any) -> Any:
    """The bitboard in a field."""
    kind = ir.IntType(8 * board.type.pointee.count)
    return builder.load(builder.bitcast(board, kind.as_pointer()), align=8)


@_primitive(lambda board, bits: bits)
def store(builder: Any, board: Any, bits: Any) -> Any:
    """Writes a bitboard to a field."""
    builder.store(bits, builder.bitcast(board, bits.type.as_pointer()), align=8)
    return bits


@_primitive(lambda bits: types.int64)
def capacity(builder: Any, bits: Any) -> Any:
    """How many cells the bitboard has room for: a constant."""
    return WORD(bits.type.width)


@_primitive(lambda bits: types.int64)
def count(builder: Any, bits: Any) -> Any:
    return builder.trunc(builder.ctpop(bits), WORD)


@_primitive(lambda bits: types.int64)
def lowest(builder: Any, bits: Any) -> Any:
    """The first cell of a bitboard or word that is not empty."""
    return builder.trunc(builder.cttz(bits, ir.IntType(1)(1)), WORD)


@_primitive(lambda bits, condition: bits)
def only_if(builder: Any, bits: Any, condition: Any) -> Any:
    """The cells if the condition holds and none otherwise, without a branch to mispredict."""
    return builder.and_(bits, builder.sext(condition, bits.type))


@_primitive(lambda bits: types.UniTuple(types.uint64, bits.width // 64))
def words(builder: Any, bits: Any) -> Any:
    """The bitboard as a tuple of words, the lowest first."""
    parts = _split(builder, bits)
    result = ir.ArrayType(WORD, len(parts))(ir.Undefined)
    for index, part in enumerate(parts):
        result = builder.insert_value(result, part, index)
    return result


@_primitive(lambda boards: BitsType(len(boards) * getattr(boards.dtype, "width", 64)))
def join(builder: Any, boards: Any) -> Any:
    """A tuple of bitboards or words, laid end to end as one bitboard."""
    width = boards.type.element.width
    kind = ir.IntType(width * boards.type.count)
    result = kind(0)
    for index in range(boards.type.count):
        part = builder.zext(builder.extract_value(boards, index), kind)
        result = builder.or_(result, builder.shl(part, kind(index * width)))
    return result


def _choose(builder: Any, condition: Any, if_true: list[Any], if_false: list[Any]) -> list[Any]:
    """One of two lists of values, marked so that LLVM makes no branch of a choice that is random."""
    chosen = [builder.select(condition, *pair) for pair in zip(if_true, if_false, strict=True)]
    for value in chosen:
        value.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


def _nth_in_word(builder: Any, word: Any, rank: Any, can_deposit: bool) -> Any:
    if can_deposit:  # x86's BMI2 has an instruction for it
        deposit = builder.module.declare_intrinsic(
            "llvm.x86.bmi.pdep.64", fnty=ir.FunctionType(WORD, [WORD] * 2)
        )
        return builder.cttz(builder.call(deposit, [builder.shl(WORD(1), rank), word]), ir.IntType(1)(1))
    cell = WORD(0)
    for half in (32, 16, 8, 4, 2, 1):
        lower = builder.ctpop(builder.and_(builder.lshr(word, cell), WORD(2**half - 1)))
        upper = [builder.add(cell, WORD(half)), builder.sub(rank, lower)]
        cell, rank = _choose(builder, builder.icmp_signed(">=", rank, lower), upper, [cell, rank])
    return cell


def _nth(typing: Any, bits: Any, rank: Any) -> Any:
    """`nth(bits, rank)` is the cell that has `rank` cells of the bitboard before it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts, left = _split(builder, values[0]), values[1]
        found = [parts[0], left, WORD(0)]
        for index in range(1, len(parts)):
            left = builder.sub(left, builder.ctpop(parts[index - 1]))
            is_further = builder.icmp_signed(">=", left, WORD(0))
            found = _choose(builder, is_further, [parts[index], left, WORD(64 * index)], found)
        word, rank_in_word, first_cell = found
        features = context.codegen().magic_tuple()[-1].split(",")
        return builder.add(first_cell, _nth_in_word(builder, word, rank_in_word, "+bmi2" in features))

    return types.int64(bits, types.int64), generate


nth = intrinsic(_nth)


@inline
def random_cell(rng: Record, bits: Bits) -> int:
    return nth(bits, below(rng, count(bits)))


@inline
def list_cells(bits: Bits, spacing: int, offset: int, out: Pointer, length: int) -> int:
    """Appends `spacing * cell + offset` per cell to a list of `length` entries; gives the new length."""
    for word in words(bits):
        while word:
            out[length] = spacing * lowest(word) + offset
            length += 1
            word &= word - unsigned(1)
        offset += spacing * 64
    return length


@inline
def random_move(rng: Record, kinds: tuple[Bits, ...]) -> int:
    """Uniformly one of the moves in a bitboard per kind, numbered `len(kinds) * cell + kind`."""
    place, room = unsigned(random_cell(rng, join(kinds))), unsigned(capacity(kinds[0]))
    return len(kinds) * signed(place % room) + signed(place // room)


@inline
def list_moves(kinds: tuple[Bits, ...], out: Pointer) -> int:
    """All that `random_move` may draw."""
    length = 0
    for kind, cells in enumerate(kinds):
        length = list_cells(cells, len(kinds), kind, out, length)
    return length
