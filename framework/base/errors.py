"""How mistakes and notices reach the user."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches

from tqdm import tqdm


class UsageError(Exception):
    """A mistake that the user can mend. The message names the cause and the mend."""


class RulesError(UsageError):
    """A mistake in an environment's rules. It is never the fault of the agent that met it."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence offering the choice nearest to a misspelt word, or all of them if none is near."""
    names = sorted(choices)
    if nearest := get_close_matches(str(word).strip().lower(), names, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Choose from: {', '.join(names)}." if names else "There is nothing to choose from."


def printable(text: str) -> str:
    """So that a control character cannot hide part of it on a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def notify(message: str) -> None:
    """Print a line to standard error without tearing a progress bar."""
    tqdm.write(message, file=sys.stderr)
