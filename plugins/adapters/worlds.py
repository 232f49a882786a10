"""A world is another library's environment object. It plays one episode at a time, and only forwards."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from framework import Action, UsageError

from .actions import Actions
from .observations import Observations, Rows


class Moment(NamedTuple):
    """The position of a world: what it said after some moves of an episode."""

    world: "World"
    seed: int
    played: list[Action]  # the episode's own list, which may since have grown
    moves: int
    observations: Sequence[Rows]  # per player, flat
    legal: Sequence[Sequence[int]]
    info: Mapping[Any, Any]
    terminated: bool
    truncated: bool

    @property
    def is_latest(self) -> bool:
        return self.played is self.world.played and self.moves == len(self.played)


class World(ABC):
    """Speaks to one library, and keeps what it last said."""

    observations: Sequence[Any]  # per player, as the library gave them; None for one who is absent
    legal: Sequence[Sequence[int]]  # per player
    info: Mapping[Any, Any]
    terminated: bool
    truncated: bool
    loan: "weakref.finalize[..., World]"  # gives `inner` back to its pool

    def __init__(self, inner: Any, actions: Sequence[Actions], seed_width: int) -> None:
        self.inner, self.actions, self._seeds = inner, actions, 2**seed_width
        self.render_modes = getattr(inner, "metadata", {}).get("render_modes") or ()
        self.seed = 0
        self.played: list[Action] = []  # a new list for each episode

    def reset(self, seed: int) -> None:
        self.seed, self.played = seed, []
        self.terminated = self.truncated = False
        try:
            self.begin(seed % self._seeds)
        except BaseException:  # a world that fails to start is not used again
            self.close()
            raise

    def close(self) -> None:
        if self.loan.detach():
            inner, self.inner = self.inner, _Closed()
            inner.close()

    @abstractmethod
    def begin(self, seed: int) -> None:
        """Resets `inner`."""

    @abstractmethod
    def step(self, action: Action) -> Sequence[float]:
        """Plays an id, or one for each of several players, and notes it. Returns each player's reward."""

    def moment(self, observations: Sequence[Observations]) -> Moment:
        """A copy of the present, given how each player's observations are flattened."""
        flat = [own.flatten([seen])[0] for own, seen in zip(observations, self.observations, strict=True)]
        said = self.legal, dict(self.info), bool(self.terminated), bool(self.truncated)
        return Moment(self, self.seed, self.played, len(self.played), flat, *said)


def gone_back(env_name: str) -> UsageError:
    return UsageError(f"{env_name} cannot go back in time. Step the latest state of an episode.")


class Pool:
    """Lends worlds, takes each back when nothing refers to it, and closes them."""

    def __init__(self, reuses: bool) -> None:
        self.reuses = reuses  # whether a world is lent again, which saves making one
        self._idle: list[Any] = []
        self._lent: weakref.WeakSet[World] = weakref.WeakSet()

    def take(self, make: Callable[[], Any]) -> Any:
        """A library's object that is idle, or else a new one."""
        try:
            return self._idle.pop()
        except IndexError:
            return make()

    def lend(self, world: World) -> World:
        world.loan = weakref.finalize(world, self.give_back, world.inner)
        self._lent.add(world)
        return world

    def give_back(self, inner: Any) -> None:
        if self.reuses:
            self._idle.append(inner)
        else:
            inner.close()

    def close(self) -> None:
        for world in list(self._lent):
            world.close()
        while self._idle:
            self._idle.pop().close()


class _Closed:
    def __getattr__(self, name: str) -> NoReturn:
        raise UsageError("This episode ended when its environment was closed. Start another.")
