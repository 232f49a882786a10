"""What a function's bytecode is, and which globals, attributes and modules it mentions."""

import re
from collections.abc import Iterator
from dis import EXTENDED_ARG, get_instructions, opmap
from functools import lru_cache
from hashlib import sha256
from types import CodeType
from typing import Any, NamedTuple

LOAD_GLOBAL = opmap["LOAD_GLOBAL"]
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class Code(NamedTuple):
    digest: str
    globals: tuple[str, ...]
    attributes: frozenset[str]
    imports: tuple[str, ...]  # with a dot for each level of a relative import


@lru_cache(maxsize=4096)
def read_code(code: CodeType) -> Code:
    """What a function's bytecode is and mentions, with that of the functions inside it."""
    inner = [read_code(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    names, extension, operations = [], 0, code.co_code[::2]
    for operation, argument in zip(operations, code.co_code[1::2], strict=True):  # `dis` is far slower
        if operation == LOAD_GLOBAL:
            names.append(code.co_names[(extension | argument) >> 1])
        extension = (extension | argument) << 8 if operation == EXTENDED_ARG else 0
    imports = list(_imports(code)) if opmap["IMPORT_NAME"] in operations else []
    for other in inner:
        names += other.globals
        imports += other.imports
    constants = [stable_text(value) for value in code.co_consts if not isinstance(value, CodeType)]
    arguments = code.co_argcount, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    parts = (
        code.co_code,
        code.co_exceptiontable,
        code.co_names,
        arguments,
        constants,
        [c.digest for c in inner],
    )
    return Code(
        sha256(ascii(parts).encode()).hexdigest(),
        tuple(name for name in dict.fromkeys(names) if not name.startswith("__")),
        frozenset(name for name in code.co_names if not name.startswith("__")).union(
            *(other.attributes for other in inner)
        ),
        tuple(imports),
    )


def _imports(code: CodeType) -> Iterator[str]:
    steps = [step for step in get_instructions(code) if step.opcode != EXTENDED_ARG]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            yield (module := "." * level.argval + step.argval)
            yield from (f"{module}{'.' * bool(step.argval)}{name}" for name in names.argval or ())


def stable_text(value: Any) -> str:
    """A value's `repr`, but the same for every address and hash seed."""
    if isinstance(value, tuple):
        return f"({', '.join(map(stable_text, value))})"
    if isinstance(value, frozenset):
        return f"{{{', '.join(sorted(map(stable_text, value)))}}}"
    return repr(value) if type(value) is str else ADDRESS.sub("", repr(value))
