"""Compiles a function a second time, so that it checks every index and loop, and knows a failure's line."""

from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any, ClassVar

import numba
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from . import call, checked_call
from .complaints import site_of
from .failures import WORD, Site, Tracing
from .internals import Compiler, Dispatcher, Lower, context_with, loops
from .internals import numba_ir as ir

LOOP_LIMIT = 10**8  # rounds in one call of a function
HELPER_LOOP_LIMIT = 10**6  # of `while` in a method or its helper, where one round may be a whole playout


class Output(types.Array):  # type: ignore[misc]
    """Stands for a rule's pointer argument. It has a length, and takes no negative index."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", name=f"pointer({dtype})")


register_model(Output)(models.ArrayModel)


class _CheckingLower(Lower):  # type: ignore[misc]
    context: Any

    def init(self) -> None:
        super().init()
        self.context = context_with(self, Tracing)
        self._limits = {id(start): self.loop_limit(is_for) for start, is_for in loops(self.func_ir)}

    def loop_limit(self, is_for: bool) -> int | None:
        return None if is_for else LOOP_LIMIT

    def site(self) -> Site:
        return site_of(self.func_ir.func_id.func, self.fndesc.argtypes, (self.loc.filename, self.loc.line))

    def lower_inst(self, inst: Any) -> Any:
        if isinstance(inst, ir.SetItem | ir.StaticSetItem):
            self._check_index(inst.target, inst.index if isinstance(inst, ir.SetItem) else inst.index_var)
            if isinstance(self.typeof(inst.target.name), Output):
                self._check_number(inst.value, "writes a number that is not finite: NaN or infinity", True)
        elif isinstance(inst, ir.Assign) and isinstance(read := inst.value, ir.Expr):
            if read.op in ("getitem", "static_getitem"):
                self._check_index(read.value, read.index if read.op == "getitem" else read.index_var)
        elif limit := self._limits.get(id(inst)):
            self._count_round(limit)
        return super().lower_inst(inst)

    def _check_index(self, array: Any, index: Any) -> None:
        if index is None or not isinstance(array_type := self.typeof(array.name), types.Array):
            return
        builder, kind, value = self.builder, self.typeof(index.name), self.loadvar(index.name)
        is_tuple, is_output = isinstance(kind, types.BaseTuple), isinstance(array_type, Output)
        parts = zip(kind, cgutils.unpack_tuple(builder, value), strict=True) if is_tuple else [(kind, value)]
        shape = self.context.make_array(array_type)(self.context, builder, self.loadvar(array.name)).shape
        where = "an argument of {length} entries. {lengths}" if is_output else "an array of {length}"
        for (kind, value), length in zip(parts, cgutils.unpack_tuple(builder, shape), strict=False):
            if isinstance(kind, types.SliceType):
                continue
            if not isinstance(kind, types.Integer):
                return
            given = place = self.context.cast(builder, value, kind, types.int64)
            if kind.signed and not is_output:
                place = builder.select(cgutils.is_neg_int(builder, given), builder.add(given, length), given)
            is_inside, problem = builder.icmp_unsigned("<", place, length), "uses the index {number} in "
            self.call_conv.require(builder, is_inside, problem + where, number=given, length=length)

    def _check_number(self, value: Any, problem: str, is_finite: bool = False) -> None:
        if isinstance(self.typeof(value.name), types.Float):
            number = self.loadvar(value.name)
            number = self.builder.fsub(number, number) if is_finite else number
            self.call_conv.require(self.builder, self.builder.fcmp_ordered("ord", number, number), problem)

    def _count_round(self, limit: int) -> None:
        builder, counter = self.builder, cgutils.alloca_once(self.builder, WORD)  # 0 at the start of a call
        builder.store(rounds := builder.add(builder.load(counter), WORD(1)), counter)
        problem = f"does not leave a loop after {limit:,} rounds"
        self.call_conv.require(builder, builder.icmp_signed("<", rounds, WORD(limit)), problem)


class _StrictLower(_CheckingLower):
    """Also stops a NaN at the line that stores or returns it."""

    def loop_limit(self, is_for: bool) -> int | None:
        return LOOP_LIMIT if is_for or not self.flags.no_cpython_wrapper else HELPER_LOOP_LIMIT

    def lower_inst(self, inst: Any) -> Any:
        self.loc = inst.loc
        if isinstance(inst, ir.Return):
            self._check_number(inst.value, "gives NaN. Look for 0 / 0, inf - inf, or a root or log below 0")
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem | ir.SetAttr):
            self._check_number(inst.value, "writes NaN. Look for 0 / 0, inf - inf, or a root or log below 0")
        return super().lower_inst(inst)


def _use_twins(function_ir: Any, compiler: type, stand_ins: Mapping[int, Any]) -> None:
    """Helpers that are `@compiled` or `@njit` have one mode only, so each gets a checked twin."""
    modules: dict[str, ModuleType] = {}
    for block in function_ir.blocks.values():
        for assignment in block.find_insts(ir.Assign):
            source, value = assignment.value, None
            if isinstance(source, ir.Global | ir.FreeVar):
                value = source.value
            elif isinstance(source, ir.Expr) and source.op == "getattr" and source.value.name in modules:
                value = getattr(modules[source.value.name], source.attr, None)
            if isinstance(value, ModuleType):
                modules[assignment.target.name] = value
            elif id(value) in stand_ins or isinstance(value, Dispatcher):
                twin = stand_ins.get(id(value)) or _twin(value, compiler)
                assignment.value = ir.Global(value.__name__, twin, source.loc)  # type: ignore[union-attr]


@cache
def _twin(dispatcher: Any, compiler: type) -> Any:
    options = dispatcher.targetoptions | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.jit(pipeline_class=compiler, **options)(dispatcher.py_func)


def _check_rules_helpers(function_ir: Any) -> None:
    _use_twins(function_ir, RuleCompiler, {})


def _check_loops_helpers(function_ir: Any) -> None:
    if function_ir.func_id.func.__module__ != checked_call.__name__:
        stand_ins = {id(getattr(call, own.__name__)): own for own in checked_call.ALL}
        _use_twins(function_ir, LoopCompiler, stand_ins)


class RuleCompiler(Compiler):
    """For rules, which run checked for every move that is played, and so are optimised."""

    # numba's check backs ours up. The second flag does nothing else: by it, helpers know the mode.
    flags: ClassVar = {"boundscheck": True, "dbg_directives_only": True}
    rewrite, lower = _check_rules_helpers, _CheckingLower


class LoopCompiler(Compiler):
    """For a loop over objects, which mostly runs checked for a moment only, and so is not optimised."""

    flags: ClassVar = {"boundscheck": False, "forceinline": False, "dbg_directives_only": True}
    rewrite, lower, optimises = _check_loops_helpers, _StrictLower, False
