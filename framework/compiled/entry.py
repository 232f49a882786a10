"""Compiles a rule into one C function. numba's own C wrapper calls the rule, which makes two calls of one."""

from typing import Any

from llvmlite import ir

from .internals import Compiler, Lower

STAGGER = 448  # instructions for each argument, which tells the rules of a hot loop apart


class _EntryLower(Lower):  # type: ignore[misc]
    def create_cfunc_wrapper(self) -> None:
        context, rule = self.context, self.fndesc
        module, kinds = context.create_module("entry"), map(context.get_value_type, rule.argtypes)
        signature = ir.FunctionType(context.get_value_type(rule.restype), list(kinds))
        _pad(module, f"pad.{rule.llvm_func_name}", STAGGER * (len(rule.argtypes) - 2))
        entry = ir.Function(module, signature, rule.llvm_cfunc_wrapper_name)
        builder, body = ir.IRBuilder(entry.append_basic_block()), context.declare_function(module, rule)
        builder.ret(self.call_conv.call_function(builder, body, rule.restype, rule.argtypes, entry.args)[1])
        self.library.add_ir_module(module)
        self.library.get_function(rule.llvm_func_name).linkage = "linkonce_odr"  # dropped once it is inlined


def _pad(module: Any, name: str, length: int) -> None:
    """Code that is never run. Without it each rule starts a page, and processors confuse their branches."""
    nothing = ir.FunctionType(ir.VoidType(), [])
    builder = ir.IRBuilder(ir.Function(module, nothing, name).append_basic_block())
    trap = module.declare_intrinsic("llvm.debugtrap", fnty=nothing)
    for _ in range(length):
        builder.call(trap, [])
    builder.ret_void()


class EntryCompiler(Compiler):
    """For functions that only the table calls. They must not raise, which guards see to."""

    lower = _EntryLower
