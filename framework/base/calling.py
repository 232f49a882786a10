"""Calls a hook in pluggy's order and with its wrappers, but keeps each plugin's faults to that plugin.

pluggy's own call stops at the first exception, and cannot say whose it was.
"""

import errno
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from functools import partial
from typing import Any, NamedTuple

import pluggy

from .errors import UsageError, notify

BUILT_IN = "framework.plugins"
FAULTS = (Exception, SystemExit)
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)

Guard = Callable[[str], AbstractContextManager[None]]  # takes a plugin's name, and deals with its fault


class Call(NamedTuple):
    plugin: str
    function: Callable[[], Any]


def calls(manager: pluggy.PluginManager, hook: str, wrappers: bool, **arguments: Any) -> list[Call]:
    """The hook's plain implementations, or else its `wrappers`, from first to last."""
    caller = getattr(manager.hook, hook, None)
    return [
        Call(own.plugin_name, partial(own.function, *(arguments[name] for name in own.argnames)))
        for own in reversed(caller.get_hookimpls() if caller else [])
        if own.wrapper == wrappers
    ]


def wrapped(
    work: Callable[[], Any], wrappers: list[Call], guard: Guard, check: Callable[[Any], object] = id
) -> Any:
    """The result of `work` inside the `wrappers`. One that fails, or fails the `check`, is passed over."""
    if not wrappers:
        return work()
    (plugin, start), inner, steps = wrappers[0], partial(wrapped, work, wrappers[1:], guard, check), None
    with guard(plugin):
        next(started := start())
        steps = started
    if steps is None:
        return inner()
    try:
        result = inner()
    except BaseException as error:  # the wrapper may clean up, or answer in its place
        return _returned(partial(steps.throw, error))
    with guard(plugin):
        own_copy = list(map(copy, result)) if isinstance(result, list) else result
        check(changed := _returned(partial(steps.send, own_copy)))
        return changed
    return result


def _returned(resume: Callable[[], object]) -> Any:
    try:
        resume()
    except StopIteration as end:
        return end.value
    raise UsageError("a wrapper must yield once only")


@contextmanager
def survivable(hook: str, plugin: str) -> Iterator[None]:
    """A `Guard` that turns the fault into a notice."""
    try:
        yield
    except FAULTS as error:
        # A fault of Playout's own is not to be played down, and a resume mends what a full disk cut short.
        if plugin.startswith(BUILT_IN) or getattr(error, "errno", None) in DISK_FULL:
            raise
        notify(f"The plugin {plugin} failed in {hook}: {cause(error)}")


def first_result(manager: pluggy.PluginManager, hook: str, **arguments: Any) -> Any:
    """The first answer that is not None. The plugin that answers does the work, so its errors are raised."""

    def work() -> Any:
        answers = (call.function() for call in calls(manager, hook, False, **arguments))
        return next((answer for answer in answers if answer is not None), None)

    return wrapped(work, calls(manager, hook, True, **arguments), partial(survivable, hook))


def all_results(
    manager: pluggy.PluginManager,
    hook: str,
    arguments: Mapping[str, Any],
    check: Callable[[Any], object] = id,
) -> list[Any]:
    """Every answer that is not None and passes the `check`. A plugin's fault costs only its own answer."""
    guard = partial(survivable, hook)

    def work() -> list[Any]:
        answers = []
        for plugin, function in calls(manager, hook, False, **arguments):
            with guard(plugin):
                if (answer := function()) is not None:
                    check(answer)
                    answers.append(answer)
        return answers

    wrappers = calls(manager, hook, True, **arguments)
    return wrapped(work, wrappers, guard, lambda answers: [check(own) for own in answers or ()]) or []


def cause(error: BaseException) -> str:
    return str(error) if isinstance(error, UsageError) else f"{type(error).__name__}: {error}"
