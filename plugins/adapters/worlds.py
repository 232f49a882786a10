"""Environments that live in another library's object, so that only the latest position can be stepped."""

import weakref
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from framework import EVERYONE, NOBODY, Action, Environment, Options, State, UsageError

from .spaces import Senses


class WorldOptions(Options):
    id: str
    arguments: dict[str, Any]
    discount: float = Field(gt=0, le=1)

    def reaching_out(self) -> tuple[str, ...]:
        """An id such as package:World-v0 or package.world is imported."""
        return ("id",) if {".", ":"} & set(self.id) else ()


@dataclass
class Episode:
    world: Any
    moves: int = 0


class Moment(NamedTuple):
    episode: Episode
    moves: int
    observations: Sequence[NDArray[np.float32]]  # per player
    legal: Sequence[Sequence[int]]
    terminated: bool
    truncated: bool


class WorldEnvironment(Environment):
    options: WorldOptions
    simulated = False
    noisy = True
    maker: ClassVar[str]  # whose worlds these are, for messages

    def __init__(self, options: WorldOptions) -> None:
        super().__init__(options)
        self.discount = options.discount
        world = self._new_world()
        self._idle = [world]  # a world can be slow to make, so those of forgotten episodes are used again
        self.senses = self.inspect(world)
        self.players = len(self.senses)
        self.simultaneous = self.players > 1
        self.actions = max(len(own.actions) for own in self.senses)
        self.keyed = all(own.is_discrete for own in self.senses)
        shapes = {own.shape for own in self.senses}
        self.observation_shape = shapes.pop() if len(shapes) == 1 else ()

    @abstractmethod
    def make_world(self) -> Any: ...

    @abstractmethod
    def inspect(self, world: Any) -> list[Senses]:
        """Each player's spaces."""

    @abstractmethod
    def begin(self, episode: Episode, seed: int) -> Moment: ...

    @abstractmethod
    def advance(self, episode: Episode, action: Action) -> tuple[Moment, Sequence[float]]: ...

    def reset(self, seed: int) -> Moment:
        try:
            episode = Episode(self._idle.pop())
        except IndexError:
            episode = Episode(self._new_world())
        start = self.begin(episode, seed)  # a world that fails to start is not used again
        weakref.finalize(episode, self._idle.append, episode.world)
        return start

    def apply(self, position: Moment, action: Action, seed: int) -> tuple[Moment, Sequence[float]]:
        episode = position.episode
        if position.moves != episode.moves:
            raise UsageError(
                f"{self.options.id} cannot go back in time. Step the latest state of an episode."
            )
        episode.moves += 1
        return self.advance(episode, action)

    def mover(self, position: Moment) -> int:
        if position.terminated:
            return NOBODY
        return EVERYONE if self.simultaneous else 0

    def is_cut(self, position: Moment) -> bool:
        return position.truncated

    def legal(self, position: Moment, player: int) -> Sequence[int]:
        return position.legal[player]

    def observe(self, position: Moment, player: int) -> NDArray[np.float32]:
        return position.observations[player]

    def key(self, position: Moment, player: int) -> int:
        digest = blake2b(position.observations[player].tobytes(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    def render(self, state: State) -> str:
        return "\n".join(
            f"player {player} observes {own.describe(state.position.observations[player])}"
            for player, own in enumerate(self.senses)
        )

    def _new_world(self) -> Any:
        try:
            return self.make_world()
        except Exception as error:  # a wrong id or argument can fail in any way
            cause = str(error).partition(" was raised from the environment creator")[0]
            if isinstance(error.__cause__, ImportError):
                cause += f" ({error.__cause__})"
            raise UsageError(f"{self.maker} cannot make env.id={self.options.id}: {cause}") from None
