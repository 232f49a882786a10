"""The engine's side of GTP version 2: lines in, answers out."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from framework import UsageError

Handler = Callable[..., str | None]  # of the command's arguments, as text
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]")  # and a file's byte-order mark
SYNTAX_ERROR = "syntax error"


def converse(lines: Iterable[str], handlers: Mapping[str, Handler]) -> Iterator[str]:
    """An answer to each command, up to `quit`. A handler fails by raising a UsageError."""
    known: dict[str, Handler] = {
        "protocol_version": lambda: "2",
        "known_command": lambda name: str(name in known).lower(),
        "list_commands": lambda: "\n".join(known),
        "quit": lambda: None,
        **handlers,
    }
    for line in lines:
        words = CONTROL_CHARACTERS.sub("", line).partition("#")[0].split()
        if not words:
            continue
        number = words.pop(0) if words[0].isdecimal() else ""
        name, *arguments = words or [""]
        try:
            status, text = "=", _call(known.get(name), arguments) or ""
        except UsageError as error:
            status, text = "?", str(error)
        text = re.sub(r"\n\s*\n", "\n", text.rstrip())  # an empty line would end the answer
        yield f"{status}{number} {text}\n\n"
        if name == "quit" and status == "=":
            return


def _call(handler: Handler | None, arguments: list[str]) -> str | None:
    if handler is None:
        raise UsageError("unknown command")
    try:
        inspect.signature(handler).bind(*arguments)
    except TypeError:
        raise UsageError(SYNTAX_ERROR) from None
    return handler(*arguments)
