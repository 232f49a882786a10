"""How a failure leaves checked code: as numba's exceptions do, as a pointer.

Each function on the way puts a frame of its own in front, so that Python can read a traceback out of it.
"""

import ctypes
import json
import pickle
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .internals import CallConvention

WORD = ir.IntType(64)
# A frame is five words. The first is 0, where numba's own exceptions have the address of their pickle.
FRAME = ("pickled", "inner", "text", "number", "length")


class Site(NamedTuple):
    """A line of compiled code."""

    file: str
    line: int
    is_built_in: bool = True
    owner: str = ""  # the class, if the line is in a method
    method: str = ""
    is_check: bool = False  # of that method's result; the line is then where the method begins


class Failure(NamedTuple):
    problem: str
    sites: list[Site]  # from the outermost call inwards


def read_failure(address: int, lengths: str = "") -> Failure:
    """What went wrong, from the pointer that checked or unchecked code has failed with.

    `lengths` says how long a rule's pointer arguments are.
    """
    sites: list[Site] = []
    while address and len(sites) < 100:
        if pickled := ctypes.c_void_p.from_address(address).value:
            size = ctypes.c_int32.from_address(address + 8).value
            kind, arguments, place = pickle.loads(ctypes.string_at(pickled, size))
            return Failure(raises(kind, arguments), sites + ([Site(*place[1:])] if place else []))
        _, address, text, number, length = (ctypes.c_int64 * len(FRAME)).from_address(address)
        problem, *site = json.loads(ctypes.string_at(text))
        sites.append(Site(*site))
        if problem:
            for name, value in {"{number}": number, "{length}": length, "{lengths}": lengths}.items():
                problem = problem.replace(name, str(value))
            return Failure(problem, sites)
    return Failure("fails", sites)


def raises(kind: type | None, arguments: Any) -> str:
    return f"raises {kind.__name__ if kind else 'again'}: {' '.join(map(str, arguments or ()))}".rstrip(": ")


def address_of_failure(builder: Any, status: Any) -> Any:
    return builder.select(status.is_user_exc, builder.ptrtoint(status.excinfoptr, WORD), WORD(0))


class Tracing(CallConvention):
    """Adds the line that is being compiled to each failure."""

    def return_user_exc(self, builder: Any, exc: Any, exc_args: Any = None, *_: Any, **__: Any) -> None:
        self._fail(builder, raises(exc, exc_args))

    def return_status_propagate(self, builder: Any, status: Any) -> None:
        self._fail(builder, "", inner=address_of_failure(builder, status))

    def raise_error(self, builder: Any, python: Any, status: Any) -> None:
        """Python gets a RuntimeError that holds the failure's address."""
        address = python.long_from_longlong(address_of_failure(builder, status))
        python.err_set_object("PyExc_RuntimeError", address)

    def require(self, builder: Any, holds: Any, problem: str, **numbers: Any) -> None:
        with cgutils.if_unlikely(builder, builder.not_(holds)):
            self._fail(builder, problem, **numbers)

    def _fail(self, builder: Any, problem: str, **numbers: Any) -> None:
        kind, text = ir.ArrayType(WORD, len(FRAME)), json.dumps([problem, *self.context.lower.site()])
        frame = cgutils.add_global_variable(builder.module, kind, "frame")
        frame.linkage, frame.initializer = "private", kind(None)
        constant = cgutils.make_bytearray(text.encode() + b"\0")
        stored = cgutils.global_constant(builder.module, "text", constant, "private")
        for name, number in (numbers | {"text": stored.ptrtoint(WORD)}).items():
            builder.store(number, frame.gep([WORD(0), WORD(FRAME.index(name))]))
        self.return_failure(builder, frame)


def _require(typing: Any, holds: Any, problem: Any, number: Any) -> Any:
    """`require(holds, problem, number)` fails in the checked mode unless it `holds`, and else does nothing.

    `problem` is a constant text that follows a method's name. `{number}` in it stands for the whole `number`.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(context.call_conv, Tracing):
            context.call_conv.require(builder, values[0], problem.literal_value, number=values[2])
        return context.get_dummy_value()

    return types.void(types.boolean, problem, types.int64), generate


require = intrinsic(prefer_literal=True)(_require)
