"""A Gymnasium environment as one of ours."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any, ClassVar

from framework import Action

from .extras import from_extra

with from_extra("gymnasium"):
    import gymnasium
    from gymnasium.wrappers import OrderEnforcing, TimeLimit

    from .actions import MASK, Actions
    from .environment import Spaces, WorldEnvironment
    from .worlds import World

# By the start of an id, packages that register their environments when they are imported.
PACKAGES = {"ALE/": "ale_py", "BabyAI-": "minigrid", "MiniGrid-": "minigrid"}


class GymnasiumWorld(World):
    def __init__(self, inner: Any, actions: Sequence[Actions], seed_width: int) -> None:
        super().__init__(inner, actions, seed_width)
        self._values, self._unmasked = actions[0].values, (actions[0].ids,)
        space = inner.observation_space
        self._observes_mask = isinstance(space, gymnasium.spaces.Dict) and MASK in space.spaces
        self._ask_for_mask = inner.get_wrapper_attr("action_masks") if _has_mask_method(inner) else None
        self._has_own_mask = self._observes_mask or self._ask_for_mask
        self._core, self._time_limit = _core(inner)

    def begin(self, seed: int) -> None:
        observation, self.info = self.inner.reset(seed=seed)
        self.observations, self.legal = (observation,), self._legal(observation)

    def step(self, action: Action) -> Sequence[float]:
        self.played.append(action)
        observation, reward, self.terminated, truncated, info = self._core.step(self._values[action])
        self.truncated = truncated or len(self.played) >= self._time_limit
        self.observations, self.info = (observation,), info
        self.legal = self._legal(observation) if self._has_own_mask or MASK in info else self._unmasked
        return (float(reward),)

    def close(self) -> None:
        super().close()
        self._core = self.inner

    def _legal(self, observation: Any) -> Sequence[Sequence[int]]:
        mask = observation[MASK] if self._observes_mask else self.info.get(MASK)
        if mask is None and self._ask_for_mask and not self.terminated:
            mask = self._ask_for_mask()
        return (self.actions[0].legal(mask),)


class GymnasiumEnvironment(WorldEnvironment):
    library = "Gymnasium"
    own_wrappers: ClassVar[ModuleType] = gymnasium.wrappers
    world_class = GymnasiumWorld
    seed_widths = (64, 32, 31)

    def make_world(self, arguments: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
        if self.options.id not in gymnasium.registry:
            _register(self.name)
        # The checker costs a call a step, and Ctrl-C in one of its first calls breaks it for good.
        settings = {"disable_env_checker": True, "max_episode_steps": self.options.move_limit}
        return gymnasium.make(self.options.id, **{**settings, **arguments})

    def inspect(self, inner: gymnasium.Env[Any, Any]) -> Spaces:
        if inner.spec and inner.spec.max_episode_steps:
            self.move_limit = inner.spec.max_episode_steps
        return [(inner.action_space, inner.observation_space)]


def _register(name: str) -> None:
    """Asks the package that an id belongs to. Gymnasium does not read its own entry points."""
    for start, package in PACKAGES.items():
        if name.startswith(start):
            import_module(package)
    namespace, slash, _ = name.partition("/")
    if slash and all(spec.namespace != namespace for spec in gymnasium.registry.values()):
        for entry in entry_points(group="gymnasium.envs", name=namespace):
            entry.load()()


def _core(inner: gymnasium.Env[Any, Any]) -> tuple[gymnasium.Env[Any, Any], int]:
    """What is inside the two wrappers that `make` adds, and the time limit. We count the moves anyway."""
    time_limit = sys.maxsize
    if type(inner) is TimeLimit and (spec := inner.spec) and spec.max_episode_steps:
        inner, time_limit = inner.env, spec.max_episode_steps
    return inner.env if type(inner) is OrderEnforcing else inner, time_limit


def _has_mask_method(inner: gymnasium.Env[Any, Any]) -> bool:
    try:
        return callable(inner.get_wrapper_attr("action_masks"))
    except AttributeError:
        return False
