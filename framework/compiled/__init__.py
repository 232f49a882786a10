"""Rules as compiled functions over a flat state, and the tools to write and call them."""

from . import call
from .batch import Batch
from .environment import CompiledEnvironment
from .jit import Array, Pointer, Record, compiled, inline, layout, new_record, signed, unsigned, view
from .objects import new_object
from .rules import Functions, Rules
from .streams import STREAM, below, draw, mix, new_stream, normal, uniform

__all__ = [
    "STREAM",
    "Array",
    "Batch",
    "CompiledEnvironment",
    "Functions",
    "Pointer",
    "Record",
    "Rules",
    "below",
    "call",
    "compiled",
    "draw",
    "inline",
    "layout",
    "mix",
    "new_object",
    "new_record",
    "new_stream",
    "normal",
    "signed",
    "uniform",
    "unsigned",
    "view",
]
