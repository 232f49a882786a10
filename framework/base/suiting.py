"""Which environment the defaults are to suit, and which defaults have depended on that."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_env: ContextVar[dict[str, Any] | None] = ContextVar("suited_env", default=None)
_noted: ContextVar[tuple[set[str], ...]] = ContextVar("suitable_configs", default=())


def env() -> dict[str, Any] | None:
    """Its config, which is empty if the general defaults are wanted. None if nobody has said yet."""
    return _env.get()


@contextmanager
def to(env: dict[str, Any] | None) -> Iterator[None]:
    token = _env.set(env)
    try:
        yield
    finally:
        _env.reset(token)


@contextmanager
def noting() -> Iterator[set[str]]:
    """Gathers the configs, such as learner/dqn, that are read inside and depend on the environment."""
    token = _noted.set((*_noted.get(), paths := set[str]()))
    try:
        yield paths
    finally:
        _noted.reset(token)


def note(paths: Iterable[str]) -> None:
    for noted in _noted.get():
        noted.update(paths)
