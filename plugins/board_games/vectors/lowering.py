"""Short ways to give numba a new operation, as the LLVM code that it stands for."""

import operator
from collections.abc import Callable
from functools import partialmethod
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

WORD, TRUE = ir.IntType(64), ir.IntType(1)(1)
Emitter = Callable[..., Any]  # takes an LLVM builder and the arguments' values, and returns the result's


def define(operations: list[Any], operands: list[Any], emit: Emitter, is_test: bool = False) -> None:
    """Python's operators on these classes of type. Their result is a bool or like the first operand."""

    def result(*given: Any) -> Any:
        if all(map(isinstance, given, operands)):
            return types.boolean if is_test else given[0]
        return None

    typer = (
        (lambda first: result(first)) if len(operands) == 1 else (lambda first, second: result(first, second))
    )
    for operation in operations:
        type_callable(operation)(lambda context: typer)
        lower_builtin(operation, *operands)(lambda context, builder, _, values: emit(builder, *values))


def define_logic(kind: type) -> None:
    """& | ^ ~ and the truth test."""
    define([operator.and_, operator.iand], [kind, kind], ir.IRBuilder.and_)
    define([operator.or_, operator.ior], [kind, kind], ir.IRBuilder.or_)
    define([operator.xor, operator.ixor], [kind, kind], ir.IRBuilder.xor)
    define([operator.invert], [kind], ir.IRBuilder.not_)
    define([bool], [kind], _is_nonzero, is_test=True)
    define(
        [operator.not_], [kind], lambda builder, bits: builder.not_(_is_nonzero(builder, bits)), is_test=True
    )


def as_integer(builder: Any, bits: Any) -> Any:
    return (
        builder.bitcast(bits, ir.IntType(64 * bits.type.count))
        if isinstance(bits.type, ir.VectorType)
        else bits
    )


def _is_nonzero(builder: Any, bits: Any) -> Any:
    return cgutils.is_not_null(builder, as_integer(builder, bits))


def primitive(result: Callable[..., Any]) -> Callable[[Emitter], Any]:
    """Makes `emit(builder, ...)` a compiled function of one or two arguments. `result` gives its type."""

    def decorate(emit: Emitter) -> Any:
        def typed(*given: Any) -> Any:
            return result(*given)(*given), lambda context, builder, _, values: emit(builder, *values)

        if emit.__code__.co_argcount == 2:
            return intrinsic(lambda typing, first: typed(first))
        return intrinsic(lambda typing, first, second: typed(first, second))

    return decorate


class Word:
    """An LLVM word with Python's operators, so that arithmetic can be written as a formula."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def _emit(self, instruction: str, other: "Word | int") -> "Word":
        operand = other.value if isinstance(other, Word) else WORD(other)
        return Word(self.builder, getattr(self.builder, instruction)(self.value, operand))

    __add__, __sub__ = partialmethod(_emit, "add"), partialmethod(_emit, "sub")
    __and__, __or__ = partialmethod(_emit, "and_"), partialmethod(_emit, "or_")
    __lshift__, __rshift__ = partialmethod(_emit, "shl"), partialmethod(_emit, "lshr")
    __mul__ = partialmethod(_emit, "mul")


def _copy_to_stack(typing: Any, record: Any) -> Any:
    """A copy of a record that no pointer can reach, so that LLVM may keep its fields in registers.

    A record far too large for them is passed on as it is.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if record.size > 128:
            return values[0]
        copy = cgutils.alloca_once(builder, values[0].type.pointee)
        copy.align = 8
        cgutils.raw_memcpy(builder, copy, values[0], WORD(record.size), 1)
        return copy

    return record(record), generate


local_copy = intrinsic(_copy_to_stack)
