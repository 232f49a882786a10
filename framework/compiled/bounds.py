"""Compiles a rule a second time, so that it checks every index and knows the line of a failure.

A failure travels as numba's exceptions do, as a pointer. Each function on the way puts a frame of its own in
front, so that Python can read a traceback out of it.
"""

import ctypes
import pickle
from functools import cache
from typing import Any, NamedTuple

import numba
from llvmlite import ir as llvm
from numba import types
from numba.core import callconv, cgutils, compiler, cpu, ir, lowering, typed_passes, untyped_passes
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.dispatcher import Dispatcher
from numba.extending import models, register_model

from .entry import with_lowering

LOOP_LIMIT = 10**8  # rounds of `while` loops in one call of a function
CALL, INDEX, OUTPUT_INDEX, NUMBER, LOOP = range(5)  # what happened in a frame
WORD = llvm.IntType(64)
# A frame is seven words. The first is 0, where numba's own exceptions have the address of their pickle.
FRAME = ("pickled", "inner", "file", "line", "event", "index", "length")


class Output(types.Array):  # type: ignore[misc]
    """Stands for a rule's pointer argument. It has a length, and takes no negative index."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", name=f"pointer({dtype})")


register_model(Output)(models.ArrayModel)


class Failure(NamedTuple):
    problem: str
    places: list[tuple[str, int]]  # files and lines, from the rule inwards


def read_failure(address: int, lengths: str) -> Failure:
    """What went wrong, from the pointer that a checked or unchecked rule has failed with.

    `lengths` says how long the rule's pointer arguments are.
    """
    places: list[tuple[str, int]] = []
    while address and len(places) < 100:
        if pickled := ctypes.c_void_p.from_address(address).value:
            size = ctypes.c_int32.from_address(address + 8).value
            kind, arguments, place = pickle.loads(ctypes.string_at(pickled, size))
            problem = f"raises {kind.__name__ if kind else 'again'}: {' '.join(map(str, arguments or ()))}"
            return Failure(problem.removesuffix(": "), places + ([place[1:]] if place else []))
        _, address, file, line, event, index, length = (ctypes.c_int64 * len(FRAME)).from_address(address)
        places.append((ctypes.string_at(file).decode(), line))
        if event == INDEX:
            return Failure(f"uses the index {index} in an array of {length}", places)
        if event == OUTPUT_INDEX:
            return Failure(f"uses the index {index} in an argument of {length} entries. {lengths}", places)
        if event == NUMBER:
            return Failure("writes a number that is not finite: NaN or infinity", places)
        if event == LOOP:
            return Failure(f"does not leave a loop after {LOOP_LIMIT:,} rounds", places)
    return Failure("fails", places)


class CheckingCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(
        self, typing: Any, target: Any, library: Any, args: Any, result: Any, flags: Any, *rest: Any
    ):
        # numba's check backs ours up. The second flag does nothing else: by the two, helpers know the mode.
        flags.boundscheck = flags.dbg_directives_only = True
        super().__init__(typing, target, library, args, result, flags, *rest)

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_CheckCalledFunctions, untyped_passes.IRProcessing)
        return [with_lowering(pipeline, _CheckingLowering)]


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckCalledFunctions(FunctionPass):  # type: ignore[misc]
    """Helpers that are `@compiled` or `@njit` have one mode only, so each gets a checked twin."""

    _name = "playout_check_called_functions"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                source = assignment.value
                if isinstance(source, ir.Global | ir.FreeVar) and isinstance(source.value, Dispatcher):
                    source.value = _twin(source.value.py_func, tuple(source.value.targetoptions.items()))
        return True


@cache
def _twin(function: Any, options: tuple[tuple[str, Any], ...]) -> Any:
    return numba.jit(pipeline_class=CheckingCompiler, **dict(options))(function)


class _Tracing(callconv.CPUCallConv):  # type: ignore[misc]
    """Adds the line that is being compiled to each failure."""

    def return_user_exc(
        self, builder: Any, exc: Any, exc_args: Any = None, loc: Any = None, **rest: Any
    ) -> None:
        super().return_user_exc(builder, exc, exc_args, loc or self.context.lower.loc, **rest)

    def return_status_propagate(self, builder: Any, status: Any) -> None:
        frame = self._frame(builder, CALL, inner=address_of_failure(builder, status))
        super().return_status_propagate(builder, status._replace(excinfoptr=frame))

    def require(self, builder: Any, holds: Any, event: int, **numbers: Any) -> None:
        with cgutils.if_unlikely(builder, builder.not_(holds)):
            builder.store(
                self._frame(builder, event, **numbers), self._get_excinfo_argument(builder.function)
            )
            builder.ret(callconv.RETCODE_USEREXC)

    def _frame(self, builder: Any, event: int, **numbers: Any) -> Any:
        place, kind = self.context.lower.loc, llvm.ArrayType(WORD, len(FRAME))
        frame = cgutils.add_global_variable(builder.module, kind, "frame")
        frame.linkage, frame.initializer = "private", kind(None)
        file = self.context.insert_const_bytes(builder.module, place.filename.encode() + b"\0")
        numbers |= {"file": builder.ptrtoint(file, WORD), "line": WORD(place.line), "event": WORD(event)}
        for name, number in numbers.items():
            builder.store(number, cgutils.gep_inbounds(builder, frame, 0, FRAME.index(name)))
        return builder.bitcast(frame, callconv.excinfo_ptr_t)


class _TracingContext(cpu.CPUContext):  # type: ignore[misc]
    call_conv = property(_Tracing)


def address_of_failure(builder: Any, status: Any) -> Any:
    return builder.select(status.is_user_exc, builder.ptrtoint(status.excinfoptr, WORD), WORD(0))


class _CheckingLower(lowering.Lower):  # type: ignore[misc]
    context: Any

    def init(self) -> None:
        super().init()
        # With a store of its own for numba's inner functions, or unchecked code would share the checked ones.
        self.context = self.context.subtarget(cached_internal_func={})
        self.context.__class__, self.context.lower = _TracingContext, self
        self._rounds = None
        self._loop_starts = {
            id(self.blocks[loop.header].terminator)
            for loop in compute_cfg_from_blocks(self.func_ir.blocks).loops().values()
            if not any(self.blocks[loop.header].find_exprs("iternext"))
        }

    def lower_inst(self, inst: Any) -> Any:
        if isinstance(inst, ir.SetItem | ir.StaticSetItem):
            self._check_index(inst.target, inst.index if isinstance(inst, ir.SetItem) else inst.index_var)
            self._check_number(inst.target, inst.value)
        elif isinstance(inst, ir.Assign) and isinstance(read := inst.value, ir.Expr):
            if read.op in ("getitem", "static_getitem"):
                self._check_index(read.value, read.index if read.op == "getitem" else read.index_var)
        elif id(inst) in self._loop_starts:
            self._count_round()
        return super().lower_inst(inst)

    def _check_index(self, array: Any, index: Any) -> None:
        if index is None or not isinstance(array_type := self.typeof(array.name), types.Array):
            return
        builder, kind, value = self.builder, self.typeof(index.name), self.loadvar(index.name)
        is_tuple = isinstance(kind, types.BaseTuple)
        parts = zip(kind, cgutils.unpack_tuple(builder, value), strict=True) if is_tuple else [(kind, value)]
        shape = self.context.make_array(array_type)(self.context, builder, self.loadvar(array.name)).shape
        for (kind, value), length in zip(parts, cgutils.unpack_tuple(builder, shape), strict=False):
            if not isinstance(kind, types.Integer):
                return
            given = place = self.context.cast(builder, value, kind, types.int64)
            if kind.signed and not isinstance(array_type, Output):
                place = builder.select(cgutils.is_neg_int(builder, given), builder.add(given, length), given)
            is_inside = builder.icmp_unsigned("<", place, length)
            event = OUTPUT_INDEX if isinstance(array_type, Output) else INDEX
            self.call_conv.require(builder, is_inside, event, index=given, length=length)

    def _check_number(self, array: Any, value: Any) -> None:
        array_type, kind = self.typeof(array.name), self.typeof(value.name)
        if isinstance(array_type, Output) and isinstance(kind, types.Float):
            number = self.loadvar(value.name)
            zero = self.builder.fsub(number, number)
            self.call_conv.require(self.builder, self.builder.fcmp_ordered("ord", zero, zero), NUMBER)

    def _count_round(self) -> None:
        builder = self.builder
        if self._rounds is None:
            with builder.goto_entry_block():
                self._rounds = cgutils.alloca_once_value(builder, WORD(0))
        builder.store(rounds := builder.add(builder.load(self._rounds), WORD(1)), self._rounds)
        self.call_conv.require(builder, builder.icmp_signed("<", rounds, WORD(LOOP_LIMIT)), LOOP)


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckingLowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "playout_checking_lowering"
    lowering_class = _CheckingLower
