"""Carries exceptions, Ctrl-C among them, out of Python functions that compiled code calls.

ctypes would print an exception and let the loop go on with garbage. Since Ctrl-C can strike on the way into
a function, before any `try`, a signal handler never raises inside this file while a loop runs.
"""

import _signal  # type: ignore[import-not-found]  # `signal` without its enums, which take microseconds
import threading
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any


class _Thread(threading.local):
    def __init__(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        self.signals = (_signal.SIGINT, _signal.SIGTERM) if is_main else ()
        self.blocks: list[list[tuple[int, Any]]] = []  # for each that is open, the handlers to put back
        self.error: BaseException | None = None


_thread = _Thread()


@dataclass
class SafeHandler:
    """A signal handler whose exception a `Shelter` cannot lose."""

    handler: Callable[[int, FrameType | None], None]

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            self.handler(number, frame)
        except BaseException as error:
            if _thread.blocks:
                _thread.error = error
            if not (_thread.blocks and frame and frame.f_globals is globals()):
                raise


class Shelter:
    """A `with` block around compiled code. Leaving it raises what a `guarded` function raised within."""

    _table: Any  # what the block gives

    def __enter__(self) -> Any:
        theirs = []
        for number in _thread.signals:
            handler = _signal.getsignal(number)
            if callable(handler) and not isinstance(handler, SafeHandler):  # those of a run are safe already
                theirs.append((number, handler))
                _signal.signal(number, SafeHandler(handler))
        _thread.blocks.append(theirs)  # last, so that Ctrl-C cannot leave it open
        return self._table

    def __exit__(self, *failure: object) -> None:
        theirs, error, _thread.error = _thread.blocks.pop(), _thread.error, None
        for number, handler in theirs:
            _signal.signal(number, handler)
        if error is not None:
            raise error


def guarded(function: Callable[..., Any], after_failure: Callable[..., Any]) -> Callable[..., Any]:
    """The function, for which `after_failure` answers from the first exception in a `Shelter` on."""

    def call(*arguments: Any) -> Any:
        if _thread.error is None:
            try:
                return function(*arguments)
            except BaseException as error:
                _thread.error = error
        return after_failure(*arguments)

    return call
