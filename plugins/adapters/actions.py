"""Gymnasium's action spaces, which PettingZoo shares, as action ids."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from gymnasium import spaces

from framework import RulesError, UsageError

MASK = "action_mask"
MAX_COMBINATIONS = 2**16


class Actions:
    """One player's actions. Where an action has several parts, each combination has an id."""

    def __init__(self, env_name: str, space: spaces.Space[Any]) -> None:
        self._env_name = env_name
        self.values: Sequence[Any]  # by id, what the other library takes, in the space's own type
        if isinstance(space, spaces.Discrete):
            self._counts = [int(space.n)]
            self.values = list(space.start + np.arange(space.n, dtype=space.dtype))
        elif isinstance(space, spaces.MultiDiscrete | spaces.MultiBinary):
            counts = np.broadcast_to(getattr(space, "nvec", 2), space.shape)
            self._counts = counts.ravel().tolist()
            if (total := math.prod(self._counts)) > MAX_COMBINATIONS:
                raise UsageError(
                    f"{env_name} has {total:,} combinations of actions, and the limit is "
                    f"{MAX_COMBINATIONS:,}. Choose fewer with a wrapper in env.wrappers."
                )
            combinations = np.array(list(np.ndindex(*self._counts))).reshape(total, *space.shape)
            self.values = list((combinations + getattr(space, "start", 0)).astype(space.dtype))
        else:
            raise UsageError(
                f"{env_name} has the actions {space}. Choose one with Discrete actions, "
                "or make them so with a wrapper in env.wrappers."
            )
        self.ids = range(len(self.values))

    def legal(self, mask: Any) -> Sequence[int]:
        """The ids that a mask allows. An empty one, as at the end of an episode, leaves the first."""
        if mask is None:
            return self.ids
        flags = np.concatenate(mask, axis=None) if isinstance(mask, tuple) else np.ravel(mask)
        if len(self._counts) > 1 and len(flags) == sum(self._counts):  # a mask for each part
            parts = np.split(flags, np.cumsum(self._counts)[:-1])
            flags = np.ravel(reduce(np.logical_and.outer, parts))
        if len(flags) != len(self.ids):
            raise RulesError(
                f"{self._env_name} gives a mask of {len(flags)} values for its {len(self.ids)} actions."
            )
        return flags.nonzero()[0].tolist() or self.ids[:1]
