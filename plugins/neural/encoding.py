"""Two observations of one shape may still be laid out or scaled in different ways.

An environment that has several such ways names the one in use in its attribute `encoding`. A network
remembers it, and is refused under another.
"""

from collections.abc import Sequence

from framework import Environment


def encoding_of(env: Environment) -> str:
    return str(getattr(env, "encoding", ""))


def described(shape: Sequence[int], encoding: str) -> str:
    """For messages."""
    return f"the shape {tuple(shape)}, " + (f"as {encoding}" if encoding else "in the plain encoding")
