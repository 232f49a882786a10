"""A parallel PettingZoo environment as a game in which everyone moves at once."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from framework import Action, UsageError, suggest

from .extras import from_extra

with from_extra("pettingzoo"):
    import pettingzoo
    from pettingzoo.utils import wrappers

    from .actions import MASK
    from .environment import Spaces, WorldEnvironment
    from .worlds import World

ByAgent = Mapping[Any, Any]


class PettingZooWorld(World):
    """Players are the `possible_agents` in order. One who is absent sees zeros, and has one idle action."""

    def begin(self, seed: int) -> None:
        observations, infos = self.inner.reset(seed=seed)
        self._agents, self._infos = list(self.inner.possible_agents), dict(infos)
        self._note(observations, {}, {})

    def step(self, action: Action) -> Sequence[float]:
        self.played.append(action)
        moves = zip(self._agents, self.actions, action if len(self._agents) > 1 else (action,), strict=True)
        observations, rewards, terminations, truncations, infos = self.inner.step(
            {agent: own.values[move] for agent, own, move in moves if agent in self.inner.agents}
        )
        self._infos |= infos  # an agent that has left keeps its last
        self._note(observations, terminations, truncations)
        return [float(rewards.get(agent, 0)) for agent in self._agents]

    def _note(self, observations: ByAgent, terminations: ByAgent, truncations: ByAgent) -> None:
        infos = [self._infos.get(agent, {}) for agent in self._agents]
        self.observations = [None if terminations.get(a) else observations.get(a) for a in self._agents]
        self.legal = [
            own.ids[:1] if seen is None else own.legal((seen if _has_mask(seen) else info).get(MASK))
            for own, seen, info in zip(self.actions, self.observations, infos, strict=True)
        ]
        self.info = {
            f"{key}_player_{player}" if player else key: value
            for player, info in enumerate(infos)
            for key, value in info.items()
        }
        is_over = not self.inner.agents
        self.truncated = is_over and any(cut and not terminations.get(a) for a, cut in truncations.items())
        self.terminated = is_over and not self.truncated


class PettingZooEnvironment(WorldEnvironment):
    library = "PettingZoo"
    own_wrappers = wrappers
    world_class = PettingZooWorld
    seed_widths = (32, 31)

    def make_world(self, arguments: Mapping[str, Any]) -> Any:
        name = self.options.id
        if "." in name:  # a package that is not in PettingZoo's registry, as in mpe2.simple_spread_v3
            return import_module(name).parallel_env(**arguments)
        try:
            pettingzoo.spec("parallel", name)
        except Exception as error:
            advice = suggest(name, pettingzoo.parallel_registry)
            raise UsageError(f"it is no parallel environment. {advice}") from error
        return pettingzoo.make("parallel", name, **arguments)

    def inspect(self, inner: Any) -> Spaces:
        return [(inner.action_space(own), inner.observation_space(own)) for own in inner.possible_agents]


def _has_mask(observation: Any) -> bool:
    return isinstance(observation, dict) and MASK in observation
