"""A Gymnasium environment as one of ours. It lives outside, so only its latest position can be stepped."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from framework import NOBODY, Action, Environment, Options, State, UsageError, derive_seed

try:
    import gymnasium
    from gymnasium import spaces
except ImportError:
    raise UsageError("Gymnasium is not installed. Install Playout with its gymnasium extra.") from None


class GymnasiumOptions(Options):
    id: str
    arguments: dict[str, Any]
    discount: float = Field(gt=0, le=1)


@dataclass
class Episode:
    world: gymnasium.Env[Any, Any]
    moves: int = 0


class Moment(NamedTuple):
    episode: Episode
    moves: int
    observation: NDArray[np.float32]
    legal: Sequence[int]
    terminated: bool
    truncated: bool


class GymnasiumEnvironment(Environment):
    options: GymnasiumOptions
    simulated = False
    noisy = True

    def __init__(self, options: GymnasiumOptions) -> None:
        super().__init__(options)
        self.discount = options.discount
        world = self._make()
        self._idle = [world]  # a world can be slow to make, so those of forgotten episodes are used again
        if not isinstance(world.action_space, spaces.Discrete):
            raise UsageError(
                f"{options.id} has the actions {world.action_space}. Choose one with Discrete actions."
            )
        self.actions, self._first_action = int(world.action_space.n), int(world.action_space.start)
        if world.spec and world.spec.max_episode_steps:
            self.move_limit = world.spec.max_episode_steps
        self._space = space = world.observation_space
        if not space.is_np_flattenable:
            raise UsageError(f"The observations of {options.id} have no fixed size: {space}.")
        self._is_image = isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) == 3
        self.observation_shape = self._encode(space.sample()).shape
        self.keyed = _is_discrete(space)

    def reset(self, seed: int) -> Moment:
        try:
            episode = Episode(self._idle.pop())
        except IndexError:
            episode = Episode(self._make())
        weakref.finalize(episode, self._idle.append, episode.world)
        observation, info = episode.world.reset(seed=seed)
        return self._moment(episode, observation, False, False, info)

    def mover(self, position: Moment) -> int:
        return NOBODY if position.terminated else 0

    def is_cut(self, position: Moment) -> bool:
        return position.truncated

    def legal(self, position: Moment, player: int) -> Sequence[int]:
        return position.legal

    def apply(self, position: Moment, action: Action, seed: int) -> tuple[Moment, Sequence[float]]:
        episode = position.episode
        if position.moves != episode.moves:
            raise UsageError(
                f"{self.options.id} cannot go back in time. Step the latest state of an episode."
            )
        observation, reward, terminated, truncated, info = episode.world.step(self._first_action + action)
        episode.moves += 1
        return self._moment(episode, observation, terminated, truncated, info), (float(reward),)

    def observe(self, position: Moment, player: int) -> NDArray[np.float32]:
        return position.observation

    def key(self, position: Moment, player: int) -> int:
        return derive_seed(0, *np.flatnonzero(position.observation).tolist())

    def render(self, state: State) -> str:
        observation = state.position.observation
        if self.keyed:
            return f"observation {spaces.unflatten(self._space, observation.ravel())}"
        return f"observation {np.array2string(observation, precision=3, threshold=60, suppress_small=True)}"

    def _make(self) -> gymnasium.Env[Any, Any]:
        try:
            return gymnasium.make(self.options.id, **self.options.arguments)
        except Exception as error:  # a wrong id or argument can fail in any way
            cause = str(error).partition(" was raised from the environment creator")[0]
            raise UsageError(f"Gymnasium cannot make env.id={self.options.id}: {cause}") from None

    def _encode(self, observation: Any) -> NDArray[np.float32]:
        if self._is_image:  # planes first, from 0 to 1
            return np.moveaxis(observation, -1, 0).astype(np.float32) / 255
        return np.array(spaces.flatten(self._space, observation), np.float32)

    def _moment(
        self, episode: Episode, observation: Any, terminated: bool, truncated: bool, info: dict[str, Any]
    ) -> Moment:
        legal = np.flatnonzero(info["action_mask"]).tolist() if "action_mask" in info else range(self.actions)
        return Moment(
            episode, episode.moves, self._encode(observation), legal, bool(terminated), bool(truncated)
        )


def _is_discrete(space: spaces.Space[Any]) -> bool:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return all(
            map(_is_discrete, space.spaces if isinstance(space, spaces.Tuple) else space.spaces.values())
        )
    return isinstance(space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)
