"""A Gymnasium environment as one of ours."""

from collections.abc import Sequence
from typing import Any

from framework import Action

from . import from_extra

with from_extra("gymnasium"):
    import gymnasium

    from .spaces import Senses
    from .worlds import Episode, Moment, WorldEnvironment


class GymnasiumEnvironment(WorldEnvironment):
    maker = "Gymnasium"

    def make_world(self) -> gymnasium.Env[Any, Any]:
        # The checker costs a call a step, and Ctrl-C in one of its first calls breaks it for good.
        return gymnasium.make(self.options.id, **{"disable_env_checker": True, **self.options.arguments})

    def inspect(self, world: gymnasium.Env[Any, Any]) -> list[Senses]:
        if world.spec and world.spec.max_episode_steps:
            self.move_limit = world.spec.max_episode_steps
        return [Senses(self.options.id, world.action_space, world.observation_space)]

    def begin(self, episode: Episode, seed: int) -> Moment:
        observation, info = episode.world.reset(seed=seed)
        return self._moment(episode, observation, False, False, info)

    def advance(self, episode: Episode, action: Action) -> tuple[Moment, Sequence[float]]:
        observation, reward, terminated, truncated, info = episode.world.step(
            self.senses[0].first_action + action
        )
        return self._moment(episode, observation, terminated, truncated, info), (float(reward),)

    def _moment(
        self, episode: Episode, observation: Any, terminated: bool, truncated: bool, info: dict[str, Any]
    ) -> Moment:
        (own,) = self.senses
        seen, legal = own.encode(observation), own.legal(info.get("action_mask"))
        return Moment(episode, episode.moves, (seen,), (legal,), bool(terminated), bool(truncated))
