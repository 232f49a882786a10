"""Says which extra to install for a library that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from framework import UsageError


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """Around the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"env={extra} needs {error.name}, which is not installed. "
            f"Install Playout with its {extra} extra, as in: pip install '.[{extra}]'"
        ) from None
