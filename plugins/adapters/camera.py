"""Pictures of an episode. Drawing is slow, so it is done afterwards, by playing the episode again."""

import math
import os
import sys
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from framework import Action, notify

from .observations import Observations
from .worlds import Moment, World

LONGEST_SIDE = 640  # pixels; a larger picture is thinned, since a replay holds hundreds


class Camera:
    """Follows one episode at a time, in a world that draws."""

    def __init__(
        self,
        env_name: str,
        new_world: Callable[[], World],
        observations: Sequence[Observations],
    ) -> None:
        self._env_name, self._observations = env_name, observations
        self._new_world = new_world
        self._world: World | None = None
        self._episode: list[Action] | None = None
        self._works = True

    def picture(self, moment: Moment) -> NDArray[np.uint8] | None:
        """RGB pixels, or None if the world cannot show this moment."""
        if not (self._works and "rgb_array" in moment.world.render_modes):
            return None
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
            os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # or pygame reports an error on a server
        try:
            return _as_bytes(self._brought_to(moment).inner.render())
        except Exception as error:  # a missing library, say. Results are not lost for a picture.
            self._works = False
            notify(f"The replay is in text, because {self._env_name} cannot be drawn: {error}")
            return None

    def _brought_to(self, moment: Moment) -> World:
        world = self._world
        is_behind = world and self._episode is moment.played and len(world.played) <= moment.moves
        if not (world and is_behind and world.loan.alive):
            if world:
                world.close()
            world = self._world = self._new_world()
            self._episode = moment.played
            world.reset(moment.seed)
        for action in moment.played[len(world.played) : moment.moves]:
            world.step(action)
        if not all(map(np.array_equal, world.moment(self._observations).observations, moment.observations)):
            raise ValueError("the same seed and actions gave another episode.")
        return world


def _as_bytes(picture: NDArray[np.generic]) -> NDArray[np.uint8]:
    stride = math.ceil(max(picture.shape[:2]) / LONGEST_SIDE)
    pixels = np.asarray(picture[::stride, ::stride, :3], np.float32)
    is_fractional = picture.dtype.kind == "f" and pixels.max() <= 1  # as MinAtar draws
    return (pixels * (255 if is_fractional else 1)).round().astype(np.uint8)
