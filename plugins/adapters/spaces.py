"""Gymnasium's spaces, which PettingZoo shares, as our actions and observations."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from framework import UsageError


class Senses:
    """What one player can do and see."""

    def __init__(self, world: str, actions: spaces.Space[Any], observations: spaces.Space[Any]) -> None:
        if not isinstance(actions, spaces.Discrete):
            raise UsageError(f"{world} has the actions {actions}. Choose one with Discrete actions.")
        if not observations.is_np_flattenable:
            raise UsageError(f"The observations of {world} have no fixed size: {observations}.")
        self.actions, self.first_action = range(int(actions.n)), int(actions.start)
        self.encode = _encoder(observations)
        self.shape = self.encode(observations.sample()).shape
        self.is_discrete = _is_discrete(observations)
        self._space = observations

    def legal(self, mask: Any) -> Sequence[int]:
        """An empty mask, as at the end of an episode, leaves the first action."""
        return self.actions if mask is None else np.flatnonzero(mask).tolist() or self.actions[:1]

    def describe(self, observation: NDArray[np.float32]) -> str:
        if self.is_discrete and observation.any():
            return str(spaces.unflatten(self._space, observation[: self.shape[0]]))
        return np.array2string(observation, precision=3, threshold=60, suppress_small=True)


def _encoder(space: spaces.Space[Any]) -> Callable[[Any], NDArray[np.float32]]:
    """Each makes a copy, since a world may write its next observation into the same array."""
    if _is_image(space):  # planes first, from 0 to 1
        return lambda pixels: np.moveaxis(pixels, -1, 0).astype(np.float32) / 255
    if isinstance(space, spaces.Box):
        return lambda numbers: np.array(numbers, np.float32).ravel()
    return lambda observation: np.array(spaces.flatten(space, observation), np.float32)


def _is_image(space: spaces.Space[Any]) -> bool:
    if not (isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) == 3):
        return False
    return bool(space.high.max() == 255)


def _is_discrete(space: spaces.Space[Any]) -> bool:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return all(map(_is_discrete, space.spaces if isinstance(space, spaces.Tuple) else space.values()))
    if isinstance(space, spaces.Box):
        return not (np.issubdtype(space.dtype, np.floating) or _is_image(space))
    return isinstance(space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)
