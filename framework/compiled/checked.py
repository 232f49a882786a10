"""The checked mode for any compiled function over objects, and the memory of what has passed it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import typeof

from .cache import Entries
from .complaints import blame
from .dependencies import Dependencies
from .failures import read_failure
from .jit import compiled


def machine_code(function: Any, arguments: tuple[Any, ...], is_checked: bool = False) -> Callable[..., Any]:
    """The `@compiled` function, for arguments of these types only. A call of it does not look at them.

    If it `is_checked`, it gives the same results far more slowly, and raises a UsageError with the author's
    line for a wrong index, a NaN, an endless loop, an exception, a wrong call of the rules or a `require`.
    """
    signature = tuple(map(typeof, arguments))
    if not is_checked:
        return function.compile(signature)
    code = _checked(function).compile(signature)

    def run(*given: Any) -> Any:
        try:
            return code(*given)
        except RuntimeError as error:
            raise blame(*read_failure(error.args[0])) from None

    return run


def pass_once(trial: Callable[[], None], facts: tuple[Any, ...], source: str) -> None:
    """Runs the `trial`, unless it has passed for the code and the values in `facts`.

    That is remembered on disk, beside the machine code of the file `source`.
    """
    key, passed = Dependencies(*facts).digest()[:32], Entries(source)
    if passed.read(key) is None:
        trial()
        passed.write(key, b"")


@cache
def _checked(function: Any) -> Any:
    from .bounds import LoopCompiler

    return compiled(function.py_func, lines=True, pipeline_class=LoopCompiler)
