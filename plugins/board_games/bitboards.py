"""Bitboards of any width for compiled code, so that a rule is written once for every board size.

A bitboard is a set of cells, kept in a record as 64-bit words. `load` turns it into one machine integer of
that width, which takes & | ^ ~ + == != and truth tests, and << >> by fewer than 64 places.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from framework.compiled import Pointer, Record, below, inline, layout, unsigned

from .lowering import WORD, as_integer, define, define_logic, primitive

Bits = int  # a loaded bitboard: bit n is cell n
TRUE = ir.IntType(1)(1)
ONES, TOPS = unsigned(0x0101010101010101), unsigned(0x8080808080808080)  # a bit in every byte
BYTE = unsigned(0xFF)
# For each byte, the places of its set bits, a byte each.
BYTE_PLACES = np.array(
    [int.from_bytes([bit for bit in range(8) if byte >> bit & 1], "little") for byte in range(256)], np.uint64
)


def bitboard_layout(cells: int) -> np.dtype[np.void]:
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


_TWO, _SHIFT = [BitsType, BitsType], [BitsType, types.Integer]
define_logic(BitsType)
define([operator.add], _TWO, ir.IRBuilder.add)
define([operator.lshift], _SHIFT, lambda builder, bits, by: builder.shl(bits, _places(builder, bits, by)))
define([operator.rshift], _SHIFT, lambda builder, bits, by: builder.lshr(bits, _places(builder, bits, by)))
define([operator.eq], _TWO, lambda builder, one, two: builder.icmp_unsigned("==", one, two), is_test=True)
define([operator.ne], _TWO, lambda builder, one, two: builder.icmp_unsigned("!=", one, two), is_test=True)


def _split(builder: Any, bits: Any) -> list[Any]:
    return [builder.trunc(builder.lshr(bits, bits.type(low)), WORD) for low in range(0, bits.type.width, 64)]


def _concatenate(builder: Any, parts: list[Any]) -> Any:
    width = parts[0].type.width
    result = ir.IntType(width * len(parts))(0)
    for index, part in enumerate(parts):
        result = builder.or_(result, builder.shl(builder.zext(part, result.type), result.type(index * width)))
    return result


@primitive(lambda board: BitsType(8 * board.size))
def load(builder: Any, board: Any) -> Any:
    """The bitboard in a field."""
    kind = ir.IntType(8 * board.type.pointee.count)
    return builder.load(builder.bitcast(board, kind.as_pointer()), align=8)


@primitive(lambda board, bits: bits)
def store(builder: Any, board: Any, bits: Any) -> Any:
    """Writes a bitboard to a field."""
    builder.store(bits, builder.bitcast(board, bits.type.as_pointer()), align=8)
    return bits


@primitive(lambda bits: types.int64)
def capacity(builder: Any, bits: Any) -> Any:
    """How many cells the bitboard has room for: a constant."""
    return WORD(bits.type.width)


@primitive(lambda bits: types.int64)
def count(builder: Any, bits: Any) -> Any:
    return builder.trunc(builder.ctpop(as_integer(builder, bits)), WORD)


@primitive(lambda bits: types.int64)
def lowest(builder: Any, bits: Any) -> Any:
    """The first cell of a bitboard or word that is not empty."""
    return builder.trunc(builder.cttz(bits, TRUE), WORD)


@primitive(lambda bits: types.int64)
def highest(builder: Any, bits: Any) -> Any:
    """The last cell of a bitboard that is not empty."""
    return builder.sub(WORD(bits.type.width - 1), builder.trunc(builder.ctlz(bits, TRUE), WORD))


@primitive(lambda bits, condition: bits)
def only_if(builder: Any, bits: Any, condition: Any) -> Any:
    """The cells if the condition holds and none otherwise, without a branch to mispredict."""
    return builder.and_(bits, builder.sext(condition, bits.type))


@primitive(lambda bits: types.UniTuple(types.uint64, bits.bitwidth // 64))
def words(builder: Any, bits: Any) -> Any:
    """The bitboard as a tuple of words, the lowest first."""
    return cgutils.pack_array(builder, _split(builder, bits))


@primitive(lambda boards: BitsType(len(boards) * boards.dtype.bitwidth))
def join(builder: Any, boards: Any) -> Any:
    """A tuple of bitboards or unsigned numbers, laid end to end as one bitboard."""
    return _concatenate(builder, cgutils.unpack_tuple(builder, boards))


@inline
def _bytes_within(totals: int, rank: int) -> int:
    """How many of a word's bytes, each under 128, are at most the rank."""
    return (((rank * ONES | TOPS) - totals) >> unsigned(7) & ONES) * ONES >> unsigned(56)


def _nth_bit_portably(word: int, rank: int) -> int:
    """Finds the byte by running totals (Vigna 2008), then the bit likewise, without a branch."""
    tally = word - (word >> unsigned(1) & unsigned(0x55) * ONES)
    tally = (tally & unsigned(0x33) * ONES) + (tally >> unsigned(2) & unsigned(0x33) * ONES)
    totals = ((tally + (tally >> unsigned(4))) & unsigned(0x0F) * ONES) * ONES
    skipped = unsigned(8) * _bytes_within(totals, rank) & unsigned(63)
    rank_in_byte = rank - (totals << unsigned(8) >> skipped & unsigned(0xFF))
    bit_a_byte = (word >> skipped & unsigned(0xFF)) * ONES & unsigned(0x8040201008040201)
    place = _bytes_within(((bit_a_byte + ~TOPS) >> unsigned(7) & ONES) * ONES, rank_in_byte)
    return unsigned(rank < totals >> unsigned(56)) << (skipped + place)


def _nth_bit_of_word(context: Any, builder: Any, word: Any, rank: Any) -> Any:
    """For a rank from 0 to 63."""
    if "+bmi2" not in context.codegen().magic_tuple()[-1]:
        signature = types.uint64(types.uint64, types.uint64)
        return context.compile_internal(builder, _nth_bit_portably, signature, [word, rank])
    deposit = builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=ir.FunctionType(WORD, [WORD] * 2))
    return builder.call(deposit, [builder.shl(WORD(1), rank), word])


def _ranked_words(builder: Any, bits: Any, rank: Any) -> Iterator[tuple[Any, Any]]:
    """Each word, with the rank less the cells of the words before it."""
    for word in _split(builder, bits):
        yield word, rank
        rank = builder.sub(rank, builder.ctpop(word))


def _nth_bit(typing: Any, bits: Any, rank: Any) -> Any:
    """`nth_bit(bits, rank)` holds only the cell that has `rank` cells before it, or none if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = []
        for word, left in _ranked_words(builder, *values):
            candidates = builder.and_(word, builder.sext(builder.icmp_unsigned("<", left, WORD(64)), WORD))
            parts.append(_nth_bit_of_word(context, builder, candidates, builder.and_(left, WORD(63))))
        return _concatenate(builder, parts)

    return bits(bits, types.int64), generate


def _nth_cell(typing: Any, bits: Any, rank: Any) -> Any:
    """`nth_cell(bits, rank)` is the number of that cell, which must exist."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found, *others = [
            (*ranked, WORD(64 * index)) for index, ranked in enumerate(_ranked_words(builder, *values))
        ]
        for other in others:
            is_further = builder.icmp_signed(">=", other[1], WORD(0))
            found = tuple(builder.select(is_further, *pair) for pair in zip(other, found, strict=True))
            for choice in found:  # or LLVM would branch on what is random
                choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        word, left, first_cell = found
        return builder.add(first_cell, builder.cttz(_nth_bit_of_word(context, builder, word, left), TRUE))

    return types.int64(bits, types.int64), generate


nth_bit, nth_cell = intrinsic(_nth_bit), intrinsic(_nth_cell)


@inline
def holds(board: Record, cell: int) -> bool:
    """Of a bitboard in a field, at the cost of one word."""
    return bool(board.words[unsigned(cell) >> unsigned(6)] >> (unsigned(cell) & unsigned(63)) & unsigned(1))


@inline
def random_cell(rng: Record, bits: Bits) -> int:
    return nth_cell(bits, below(rng, count(bits)))


@inline
def random_bit(rng: Record, bits: Bits) -> Bits:
    return nth_bit(bits, below(rng, count(bits)))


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


def _write_eight(typing: Any, out: Any, index: Any, places: Any, first: Any) -> Any:
    """Writes `first` plus each of the eight bytes of `places` to a list, in one store."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        out, index, places, first = values
        if isinstance(signature.args[0], types.Array):
            array = context.make_array(signature.args[0])(context, builder, out)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, builder.add(index, WORD(7)), array.nitems)
            out = array.data
        entry = out.type.pointee
        eight = ir.VectorType(entry, 8)
        cells = builder.zext(builder.bitcast(places, ir.VectorType(ir.IntType(8), 8)), eight)
        firsts = builder.insert_element(eight(None), builder.trunc(first, entry), entry(0))
        cells = builder.add(cells, builder.shuffle_vector(firsts, firsts, eight(None)))
        builder.store(cells, builder.bitcast(builder.gep(out, [index]), eight.as_pointer()), align=4)

    return types.void(out, types.int64, types.uint64, types.int64), generate


write_eight = intrinsic(_write_eight)


@inline
def list_many_cells(bits: Bits, out: Pointer) -> int:
    """Lists a crowded bitboard a byte at a time. Spare entries are written only where later cells will be."""
    length, total = 0, count(bits)
    for index, word in enumerate(words(bits)):
        first = 64 * index
        while word and length + 8 <= total:
            write_eight(out, length, BYTE_PLACES[word & BYTE], first)
            length, first, word = length + count(word & BYTE), first + 8, word >> unsigned(8)
        length = list_cells(join((word,)), 1, first, out, length)
    return length


@inline
def list_moves(kinds: tuple[Bits, ...], out: Pointer) -> int:
    """Lists the moves in a bitboard per kind, numbered `len(kinds) * cell + kind`."""
    length = 0
    for kind, cells in enumerate(kinds):
        length = list_cells(cells, len(kinds), kind, out, length)
    return length
