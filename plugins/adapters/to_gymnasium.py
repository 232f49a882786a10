"""Our single-agent environments for Gymnasium. Importing this module registers them as playout/NAME-v0."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

import framework
from framework.needs import LISTED_ACTIONS, ONE_PLAYER, EnvironmentUser
from framework.registry import registry

MAX_EMPTY_EPISODES = 1000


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
        self.render_mode, self.illegal_reward = render_mode, illegal_reward
        self.action_space = spaces.Discrete(self.env.actions)
        shape, bound = self.env.observation_shape, float(np.finfo(np.float32).max)
        self.observation_space = spaces.Box(-bound, bound, shape) if shape else spaces.Discrete(1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._tries = 0
        for _ in range(MAX_EMPTY_EPISODES):  # Gymnasium cannot say that an episode is over at its start
            self.state = self.env.initial_state(int(self.np_random.integers(2**63)))
            if not self.env.is_terminal(self.state):
                return self._observation(), self._info()
        raise framework.UsageError(f"Episodes of {self.env.name} are over before their first move.")

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        reward = self.illegal_reward
        self._tries += 1
        if int(action) in self.env.legal_actions(self.state):
            before, self.state = self.state, self.env.step(self.state, int(action))
            reward = self.state.returns[0] - before.returns[0]
        terminated = self.env.is_terminal(self.state)
        truncated = not terminated and (self._tries >= self.env.move_limit or self.env.is_over(self.state))
        return self._observation(), reward, terminated, truncated, self._info()

    def render(self) -> Any:
        return self.env.render(self.state) if self.render_mode == "ansi" else None

    def action_masks(self) -> NDArray[np.int8]:
        mask = np.zeros(self.env.actions, np.int8)
        mask[self.env.legal_actions(self.state)] = 1
        return mask

    def _observation(self) -> Any:
        return self.env.observe(self.state.position, 0) if self.env.observation_shape else np.int64(0)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks(), **self.env.measure(self.state)}


for _name in registry().offers["env"]:
    gymnasium.register(f"playout/{_name}-v0", f"{__name__}:Exported", kwargs={"name": _name})
