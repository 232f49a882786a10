"""Finds the nth cell of a bitboard without a branch, which is how playouts choose their moves."""

from collections.abc import Iterator
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

from .bits import concatenate, split
from .lowering import TRUE, WORD, Word

ONES, TOPS = 0x0101010101010101, 0x8080808080808080  # a bit in every byte


def _bytes_within(totals: Any, rank: Any) -> Any:
    """How many of a word's bytes, each under 128, are at most the rank."""
    return (((rank * ONES | TOPS) - totals) >> 7 & ONES) * ONES >> 56


def _nth_bit_portably(builder: Any, word: Any, rank: Any) -> Any:
    """Finds the byte by running totals (Vigna 2008), then the bit likewise."""
    word, rank = Word(builder, word), Word(builder, rank)
    tally = word - (word >> 1 & 0x55 * ONES)
    tally = (tally & 0x33 * ONES) + (tally >> 2 & 0x33 * ONES)
    totals = ((tally + (tally >> 4)) & 0x0F * ONES) * ONES
    skipped = _bytes_within(totals, rank) * 8 & 63
    rank_in_byte = rank - (totals << 8 >> skipped & 0xFF)
    bit_a_byte = (word >> skipped & 0xFF) * ONES & 0x8040201008040201
    place = _bytes_within(((bit_a_byte + 0x7F * ONES) >> 7 & ONES) * ONES, rank_in_byte)
    exists = (rank - (totals >> 56)) >> 63
    return (exists << (skipped + place & 63)).value


def _has_bmi2() -> bool:
    """Of the processor that numba compiles for: this one, unless NUMBA_CPU_FEATURES describes another."""
    features = numba.config.CPU_FEATURES
    return "+bmi2" in (binding.get_host_cpu_features().flatten() if features is None else features)


def _nth_bit_of_word(builder: Any, word: Any, rank: Any) -> Any:
    """For a rank from 0 to 63."""
    if not _has_bmi2():
        return _nth_bit_portably(builder, word, rank)
    deposit = builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=ir.FunctionType(WORD, [WORD] * 2))
    return builder.call(deposit, [builder.shl(WORD(1), rank), word])


def _ranked_words(builder: Any, bits: Any, rank: Any) -> Iterator[tuple[Any, Any]]:
    """Each word, with the rank less the cells of the words before it."""
    for word in split(builder, bits):
        yield word, rank
        rank = builder.sub(rank, builder.ctpop(word))


def _nth_bit(typing: Any, bits: Any, rank: Any) -> Any:
    """`nth_bit(bits, rank)` holds only the cell that has `rank` cells before it, or none if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = []
        for word, left in _ranked_words(builder, *values):
            candidates = builder.and_(word, builder.sext(builder.icmp_unsigned("<", left, WORD(64)), WORD))
            parts.append(_nth_bit_of_word(builder, candidates, builder.and_(left, WORD(63))))
        return concatenate(builder, parts)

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
        return builder.add(first_cell, builder.cttz(_nth_bit_of_word(builder, word, left), TRUE))

    return types.int64(bits, types.int64), generate


nth_bit, nth_cell = intrinsic(_nth_bit), intrinsic(_nth_cell)
