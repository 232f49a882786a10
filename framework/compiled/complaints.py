"""Turns numba's long complaints, and the failures of checked code, into short messages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..base.errors import UsageError, suggest
from ..base.mistakes import Place, definition, pointing_at
from .failures import Site
from .internals import places_in_hand

COMPLAINTS = NumbaError, UnsupportedBytecodeError, KeyError  # the last says that a record lacks a field
UNCHECKED = "unchecked_"  # leads the name of a method that a check stands in for
NOT_THE_AUTHORS = {Path(numba.__file__).parent, Path(__file__).parent}
# Words in numba's message, and what they mostly mean.
HINTS = {
    r"[gs]etitem\(.*, (\w*Tuple\(.*)?float": (
        "An index must be a whole number, and this one is a float. Divide with //, or cast with int(). "
        "A signed and an unsigned number together make a float too"
    ),
    r"Untyped global name.*class 'function'": "Mark every function that it calls with @inline",
    r"NRT required|returning of array": "Compiled code cannot make arrays or lists. Use {scratch}",
    r"Cannot resolve setattr: \(\w+\)": "The attributes of `self` cannot be set. Keep the value in {scratch}",
}


class MethodError(UsageError):
    """A mistake in a compiled method of the class that is named `owner`, which is empty if unknown."""

    owner = ""


def is_built_in(code: Any) -> bool:
    """Whether a class or a function is Playout's own."""
    return str(code.__module__).startswith("framework.")


def site_of(function: Any, arguments: Sequence[Any], place: Place | None = None) -> Site:
    """A `place` in a function that has arguments of these types. Without one, where the function begins."""
    methods = dict(getattr(arguments[0], "methods", ())) if arguments else {}
    name = next((name for name, method in methods.items() if method is function), "")
    origin = methods.get(UNCHECKED + name, function)
    place = place if place and origin is function else definition(origin)
    owner = arguments[0].instance_class.__name__ if name else ""
    return Site(*place, is_built_in(origin), owner, name.removeprefix(UNCHECKED), origin is not function)


def blame(problem: str, sites: Sequence[Site]) -> MethodError:
    """The error for a `problem` at the last of these `sites`. It names the author's innermost method."""
    own = [site for site in sites if not site.is_built_in]
    methods = [site for site in own or sites if site.method]
    subject, owner = "Compiled code", ""
    if methods:
        inner, outer = methods[-1], methods[-2:][0]
        is_helper = own and outer.method != inner.method and not inner.is_check
        owner = inner.owner
        subject = f"{owner}.{inner.method}" + (f", called by {outer.method}," if is_helper else "")
    shown = [site for site in own if not site.is_check or site is own[-1]] or sites[-1:]
    error = MethodError(pointing_at(f"{subject} {problem}", dict.fromkeys(site[:2] for site in shown)))
    error.owner = owner if own else ""
    return error


def blame_definition(sentence: str, function: Any, line: int | None = None) -> UsageError:
    """The error that shows where the `function` begins, or this `line` of it."""
    file, begin = definition(function)
    return UsageError(pointing_at(sentence, [(file, line or begin)]))


def shorten(error: Exception, arguments: Iterable[Any], scratch: str) -> tuple[str, list[Place]]:
    """The problem in one of the COMPLAINTS and its places, for a function with arguments of these types.

    `scratch` says where its author can keep data. numba reports the innermost failure first.
    """
    kinds = list(_within(arguments))
    if isinstance(error, KeyError):
        fields = {name for kind in kinds if isinstance(kind, types.Record) for name in kind.fields}
        advice = suggest(error.args[0], fields)
        return f"uses the unknown field {error}. {advice}", _own(places_in_hand(error))
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    mentions = [found for found in re.finditer(r'File "(.+?)", line (\d+)', report) if _own([(found[1], 0)])]
    places = _own((found[1], int(found[2])) for found in reversed(mentions))
    innermost = report[: mentions[0].start()] if mentions else report
    innermost = re.split(r"Failed in nopython mode pipeline.*", innermost)[-1]
    cause = " ".join(re.split(r"There are \d+ candidate|During:|File \"|raised from", innermost)[0].split())
    for kind in sorted(kinds, key=lambda kind: -len(str(kind))):
        if isinstance(kind, types.Record | types.BaseNamedTuple):
            cause = cause.replace(str(kind), getattr(kind, "instance_class", types.Record).__name__)
    if unknown := re.match(r"Unknown attribute '(\w+)' of type (\w+)", cause):
        for kind in kinds:
            if isinstance(kind, types.BaseNamedTuple) and kind.instance_class.__name__ == unknown[2]:
                return _unknown_attribute(kind, unknown[1]), places
    cause = re.sub(r"Record\(.*;\d+;(True|False)\)", "Record", cause)[:400].rstrip(".")
    hints = [hint.format(scratch=scratch) for words, hint in HINTS.items() if re.search(words, cause)]
    return ". ".join(["does not compile", *hints, f"numba says: {cause}"]), places


def _unknown_attribute(kind: Any, name: str) -> str:
    owner = getattr(kind.instance_class, "__owner__", None)
    if callable(getattr(owner, name, None)):
        return f"calls the method {name}, which is not compiled. Mark it with @inline"
    methods = [method for method, _ in getattr(kind, "methods", ()) if not method.startswith(UNCHECKED)]
    advice = suggest(name, [*kind.fields, *methods])
    if owner:
        advice += " Compiled code sees only numeric options, tables, the workspace and compiled methods"
    return f"uses the unknown attribute '{name}' of {kind.instance_class.__name__}. {advice}"


def _within(kinds: Iterable[Any]) -> Iterator[Any]:
    for kind in kinds:
        yield kind
        if isinstance(kind, types.Array):
            yield from _within([kind.dtype])
        elif isinstance(kind, types.BaseTuple):
            yield from _within(kind)


def _own(places: Iterable[Place]) -> list[Place]:
    own = (place for place in places if not NOT_THE_AUTHORS & set(Path(place[0]).resolve().parents))
    return list(dict.fromkeys(own))
