"""Rules as compiled functions over a flat state, and the tools to write and call them."""

from . import call
from .batch import Batch
from .checked import machine_code, pass_once
from .checked_call import is_allowed
from .complaints import MethodError, blame_definition, is_built_in
from .environment import CompiledEnvironment
from .failures import require
from .jit import Array, Pointer, Record, compiled, inline, layout, new_record, signed, unsigned, view
from .objects import compiled_methods, new_object, with_checks
from .rules import Functions, Rules
from .streams import STREAM, below, draw, mix, new_stream, normal, uniform

__all__ = [
    "STREAM",
    "Array",
    "Batch",
    "CompiledEnvironment",
    "Functions",
    "MethodError",
    "Pointer",
    "Record",
    "Rules",
    "below",
    "blame_definition",
    "call",
    "compiled",
    "compiled_methods",
    "draw",
    "inline",
    "is_allowed",
    "is_built_in",
    "layout",
    "machine_code",
    "mix",
    "new_object",
    "new_record",
    "new_stream",
    "normal",
    "pass_once",
    "require",
    "signed",
    "uniform",
    "unsigned",
    "view",
    "with_checks",
]
