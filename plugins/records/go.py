"""Which environments SGF records are for."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from framework import State


@runtime_checkable
class PlaysGo(Protocol):
    """Rules that set out black and white stones and count the score, as `go` does."""

    def arrange(self, black: Sequence[int], white: Sequence[int], mover: int) -> State: ...

    def score(self, state: State) -> float: ...
