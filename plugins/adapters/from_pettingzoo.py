"""A parallel PettingZoo environment as a game in which everyone moves at once."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from framework import Action, UsageError
from framework.errors import suggest

from . import check_joint_actions, from_extra

with from_extra("pettingzoo"):
    import pettingzoo
    from gymnasium import spaces

    from .spaces import Senses
    from .worlds import Episode, Moment, WorldEnvironment

MASK = "action_mask"
ByAgent = Mapping[Any, Any]


class PettingZooEnvironment(WorldEnvironment):
    """Players are the `possible_agents` in order. One who is absent sees zeros, and has one idle action."""

    maker = "PettingZoo"

    def make_world(self) -> Any:
        name, arguments = self.options.id, self.options.arguments
        if "." in name:  # a package that is not in PettingZoo's registry, as in mpe2.simple_spread_v3
            return import_module(name).parallel_env(**arguments)
        try:
            pettingzoo.spec("parallel", name)
        except Exception as error:
            advice = suggest(name, pettingzoo.parallel_registry)
            raise UsageError(f"it is no parallel environment. {advice}") from error
        return pettingzoo.make("parallel", name, **arguments)

    def inspect(self, world: Any) -> list[Senses]:
        self.agents = list(world.possible_agents)
        seen = [world.observation_space(agent) for agent in self.agents]
        self._has_mask = [isinstance(space, spaces.Dict) and MASK in space.spaces for space in seen]
        senses = [
            Senses(self.options.id, world.action_space(agent), space)
            for agent, space in zip(self.agents, seen, strict=True)
        ]
        check_joint_actions(self.options.id, max(len(own.actions) for own in senses), len(senses))
        return senses

    def begin(self, episode: Episode, seed: int) -> Moment:
        # Some seed numpy's older generator, which takes 32 bits.
        observations, infos = episode.world.reset(seed=seed % 2**32)
        return self._moment(episode, observations, {}, {}, infos)

    def advance(self, episode: Episode, action: Action) -> tuple[Moment, Sequence[float]]:
        world, chosen = episode.world, action if self.simultaneous else (action,)
        moves = zip(self.agents, self.senses, chosen, strict=True)
        observations, rewards, terminations, truncations, infos = world.step(
            {agent: own.first_action + move for agent, own, move in moves if agent in world.agents}
        )
        moment = self._moment(episode, observations, terminations, truncations, infos)
        return moment, [float(rewards.get(agent, 0)) for agent in self.agents]

    def _moment(
        self,
        episode: Episode,
        observations: ByAgent,
        terminations: ByAgent,
        truncations: ByAgent,
        infos: ByAgent,
    ) -> Moment:
        seen, legal = [], []
        for agent, own, has_mask in zip(self.agents, self.senses, self._has_mask, strict=True):
            if agent in observations and not terminations.get(agent):
                seen.append(own.encode(observations[agent]))
                legal.append(own.legal((observations[agent] if has_mask else infos.get(agent, {})).get(MASK)))
            else:
                seen.append(np.zeros(own.shape, np.float32))
                legal.append(own.actions[:1])
        is_over = not episode.world.agents
        is_cut = is_over and any(cut and not terminations.get(agent) for agent, cut in truncations.items())
        return Moment(episode, episode.moves, seen, legal, is_over and not is_cut, is_cut)
