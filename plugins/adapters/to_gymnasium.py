"""Our single-agent environments for Gymnasium. Importing this module registers them as playout/NAME-v0."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

import framework
from framework.compiled import Batch
from framework.needs import LISTED_ACTIONS, ONE_PLAYER, EnvironmentUser
from framework.registry import registry


class _Gymnasium(EnvironmentUser):
    name = "Gymnasium"
    needs = (ONE_PLAYER, LISTED_ACTIONS)


class Exported(gymnasium.Env[Any, Any]):
    """Any action may be tried: an illegal one changes nothing, earns `illegal_reward` and uses up a move."""

    metadata = {"render_modes": ["ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self, name: str, render_mode: str | None = None, illegal_reward: float = -1.0, **options: Any
    ) -> None:
        self.env: framework.Environment = framework.make("env", name, **options)
        _Gymnasium().check(self.env)
        self._batch = Batch(self.env, [0])
        self.render_mode, self.illegal_reward = render_mode, illegal_reward
        self.action_space = spaces.Discrete(self.env.actions)
        shape, bound = self.env.observation_shape, float(np.finfo(np.float32).max)
        self.observation_space = spaces.Box(-bound, bound, shape) if shape else spaces.Discrete(1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._tries = 0
        self._batch.truncated[:] = True
        # Gymnasium cannot say that an episode is over at its start.
        self._batch.restart(lambda count: self.np_random.integers(2**63, size=count).tolist())
        return self._look()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch, reward = self._batch, self.illegal_reward
        self._tries += 1
        if action in range(self.env.actions) and self.action_masks()[action]:
            batch.step(action)
            reward = float(batch.rewards[0, 0])
        terminated = bool(batch.terminated[0])
        truncated = not terminated and (self._tries >= self.env.move_limit or bool(batch.truncated[0]))
        observation, info = self._look()
        return observation, reward, terminated, truncated, info

    @property
    def state(self) -> framework.State:
        return self._batch.state(0)

    def render(self) -> Any:
        return self.env.render(self.state) if self.render_mode == "ansi" else None

    def close(self) -> None:
        self.env.close()

    def action_masks(self) -> NDArray[np.int8]:
        return self._batch.legal(0)[0].view(np.int8)

    def _look(self) -> tuple[Any, dict[str, Any]]:
        shape = self.env.observation_shape
        observation = self._batch.observe(0).reshape(shape) if shape else np.int64(0)
        return observation, {"action_mask": self.action_masks(), **self.env.measure(self.state)}


for _name in registry().offers["env"]:
    gymnasium.register(f"playout/{_name}-v0", f"{__name__}:Exported", kwargs={"name": _name})
