"""The one door to numba's private parts. When a new numba moves or renames one, mend it here.

No other file imports them, or reads an attribute of numba's that starts with an underscore.
"""

import copy
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from traceback import walk_tb
from typing import Any, ClassVar

from llvmlite import binding as llvm
from numba import types
from numba.core import callconv, codegen, compiler, cpu, imputils, pythonapi, serialize, sigutils, typing
from numba.core import ir as numba_ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.caching import NullCache
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.datamodel import default_manager
from numba.core.dispatcher import Dispatcher
from numba.core.lowering import Lower
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import BaseNativeLowering, NativeLowering
from numba.core.typing import templates
from numba.core.typing.templates import AttributeTemplate
from numba.core.untyped_passes import IRProcessing
from numba.misc.appdirs import user_cache_dir
from numba.np.arrayobj import populate_array

# Classes that are extended elsewhere, and functions that need no wrapping.
__all__ = ["AttributeTemplate", "Dispatcher", "Lower", "NullCache", "numba_ir", "user_cache_dir"]


class Compiler(compiler.Compiler):  # type: ignore[misc]
    """numba's pipeline, with the changes that a subclass declares."""

    flags: ClassVar[dict[str, bool]] = {}  # to set, whatever the function's options say
    rewrite: ClassVar[Callable[[Any], None] | None] = None  # changes numba's IR before it is typed
    lower: ClassVar[type] = Lower  # writes LLVM's IR
    optimises = True

    def __init__(
        self, typing: Any, target: Any, library: Any, args: Any, result: Any, flags: Any, *rest: Any
    ) -> None:
        for name, value in self.flags.items():
            setattr(flags, name, value)
        super().__init__(typing, target, library, args, result, flags, *rest)

    def compile_extra(self, function: Any) -> Any:
        if not self.optimises:
            state = self.state
            state.library = _QuickLibrary(state.targetctx.codegen(), function.__qualname__)
            state.library.enable_object_caching()
            state.library.is_helper = state.flags.no_cpython_wrapper
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        (pipeline,), own = super().define_pipelines(), type(self)
        if own.rewrite:
            pipeline.add_pass_after(_rewriting_pass(own.rewrite), IRProcessing)
        pipeline.passes = [
            (_lowering_pass(own.lower) if step is NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class _QuickLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A function's LLVM IR, barely optimised. Only the outermost function links, and gets machine code."""

    is_helper = False
    _pointer = ""  # to the function's Python objects, which numba sets and `print` needs

    def add_ir_module(self, module: Any) -> None:
        self._pointer += "".join(f"{own}\n" for name, own in module.globals.items() if "NumbaEnv" in name)
        super().add_ir_module(module)

    def finalize(self) -> None:
        if self.is_helper:
            empty = self._codegen._create_empty_module(self.name)
            self._codegen._add_module(llvm.parse_assembly(f"{empty}\n{self._pointer}"))
            self._codegen._engine.finalize_object()
            self._finalized = True
            return
        for library in (linked := self._linking_libraries):
            if isinstance(library, _QuickLibrary):
                linked += [other for other in library._linking_libraries if other not in linked]
        super().finalize()

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """It drops what is unused, such as most members of tuples. Their machine code would take longer."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "internal"
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_dead_arg_elimination_pass()
        passes.add_dead_code_elimination_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._codegen._pass_builder())
        for function in self._final_module.functions:
            if not (function.is_declaration or b"alwaysinline" in b"".join(function.attributes)):
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")


@cache
def _rewriting_pass(rewrite: Callable[[Any], Any]) -> Any:
    members = {
        "_name": f"playout_{rewrite.__name__}",
        "__init__": lambda self: None,
        "run_pass": lambda self, state: rewrite(state.func_ir) or True,
    }
    return register_pass(mutates_CFG=False, analysis_only=False)(type("Rewrite", (FunctionPass,), members))


@cache
def _lowering_pass(lower: type) -> Any:
    members = {"_name": f"playout_{lower.__name__}", "lowering_class": lower}
    return register_pass(mutates_CFG=True, analysis_only=False)(type("Lower", (BaseNativeLowering,), members))


def callers_flag(name: str) -> bool:
    """A flag of the function that is being compiled. numba keeps a helper's code apart by these flags."""
    return bool(getattr(ConfigStack.top_or_none(), name, False))


def loops(function_ir: Any) -> Iterator[tuple[Any, bool]]:
    """For each loop, an instruction that every round passes, and whether it is a `for` loop."""
    for loop in compute_cfg_from_blocks(function_ir.blocks).loops().values():
        header = function_ir.blocks[loop.header]
        yield header.terminator, any(header.find_exprs("iternext"))


def places_in_hand(error: BaseException) -> list[tuple[str, int]]:
    """The files and lines that numba was compiling when this error arose, the outermost first."""
    places = (getattr(frame.f_locals.get("self"), "loc", None) for frame, _ in walk_tb(error.__traceback__))
    return [(place.filename, place.line) for place in places if isinstance(place, numba_ir.Loc)]


class CallConvention(callconv.CPUCallConv):  # type: ignore[misc]
    """How compiled functions return, and pass a failure on as a pointer."""

    def return_failure(self, builder: Any, pointer: Any) -> None:
        slot = self._get_excinfo_argument(builder.function)
        builder.store(builder.bitcast(pointer, callconv.excinfo_ptr_t), slot)
        builder.ret(callconv.RETCODE_USEREXC)


def context_with(lower: Any, convention: type) -> Any:
    """A copy of the context of `lower`. It has its own store of numba's inner functions, to share none."""
    context = lower.context.subtarget(cached_internal_func={})
    context.__class__, context.lower = _context_class(convention), lower
    return context


@cache
def _context_class(convention: type) -> type:
    return type("Context", (cpu.CPUContext,), {"call_conv": property(convention)})


def array_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Writes an intrinsic that makes a flat array of a pointer or an address, and a length."""
    array = context.make_array(signature.return_type)(context, builder)
    cast = builder.inttoptr if isinstance(signature.args[0], types.Integer) else builder.bitcast
    width = context.get_constant(types.intp, signature.return_type.dtype.bitwidth // 8)
    data = cast(values[0], array.data.type)
    return populate_array(array, data, [values[1]], [width], width, None)._getvalue()


def set_cache(dispatcher: Any, cache: Any) -> None:
    dispatcher._cache = cache


def split_signature(signature: Any) -> tuple[tuple[Any, ...], Any]:
    arguments, result = sigutils.normalize_signature(signature)
    return tuple(arguments), result


def dump_code(compiled: Any) -> bytes:
    """Without the arguments' types, whose classes and functions would come back as copies."""
    description = copy.copy(compiled.fndesc)
    description.argtypes = None
    bare = compiled._replace(fndesc=description, signature=compiled.signature.return_type, type_annotation="")
    return serialize.dumps(bare._reduce())


def load_code(stored: bytes, arguments: tuple[Any, ...], context: Any) -> Any:
    """Without numba's refresh of all that it can compile, which takes a third of a second."""
    rtsys.initialize(context)
    library, description, environment, result, *rest = pickle.loads(stored)
    description.argtypes = arguments
    signature = typing.signature(result, *arguments)
    return compiler.CompileResult._rebuild(context, library, description, environment, signature, *rest)


def registries() -> tuple[Any, Any]:
    """Those of typing and of lowering, to which numba's extensions add."""
    return templates.builtin_registry, imputils.builtin_registry


def representation(kind: type) -> list[Any]:
    """The data model of a class of types, and how its values pass to Python and back."""
    tables = default_manager._handlers, pythonapi._boxers.functions, pythonapi._unboxers.functions
    return [table.get(kind) for table in tables]


def typer_of(template: Any) -> Any:
    """The code that types a template's calls. None for an intrinsic, which leads to its own code."""
    if hasattr(template, "_definition_func"):
        return None
    return getattr(template, "_overload_func", None) or getattr(template, "generic", template)


def details_of(template: Any) -> tuple[Any, ...]:
    return tuple(getattr(template, name, None) for name in ("key", "_attr", "_jit_options"))


def kept_code(template: Any) -> dict[Any, Any] | None:
    """What an overload has compiled in this process."""
    return getattr(template, "_impl_cache", None)
