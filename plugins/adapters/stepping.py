"""Steps a batch's worlds in one Python loop, without the cost of a callback for each rule."""

import math
from collections.abc import Callable, Sequence
from operator import contains

import numpy as np
from numpy.typing import NDArray

from framework import EVERYONE, NOBODY, Environment, RulesError
from framework.compiled import Batch

from .observations import Observations
from .worlds import Moment, World, gone_back


class WorldStepper:
    """Each slot keeps its world, which `new_world` gives, from episode to episode."""

    def __init__(
        self,
        env: Environment,
        new_world: Callable[[], World],
        observations: Sequence[Observations],
    ) -> None:
        self._env, self._new_world, self._observations = env, new_world, observations
        self._worlds: list[World] = []

    def reset(self, batch: Batch, slots: list[int], seeds: list[int]) -> None:
        for slot, seed in zip(slots, seeds, strict=True):
            if slot == len(self._worlds):
                self._worlds.append(self._new_world())
            world = self._worlds[slot]
            world.reset(seed)
            batch.movers[slot] = EVERYONE if self._env.simultaneous else 0
            if world.terminated or world.truncated:
                _end(batch, slot, world)

    def step(self, batch: Batch, actions: NDArray[np.int64]) -> int:
        env = self._env
        rewards: list[float] = []
        moves: list[int] = []
        move_limit, is_alone = env.move_limit, env.players == 1
        # Lists, because one item of an array takes as long to read as several of these.
        chosen = (actions.ravel() if is_alone else actions).tolist()
        status = batch.moves.tolist(), batch.terminated.tolist(), batch.truncated.tolist()
        for world, action, made, terminated, truncated in zip(self._worlds, chosen, *status, strict=True):
            if terminated or truncated:
                rewards += [0.0] * env.players
            elif made != len(world.played):
                raise gone_back(env.name)
            elif action in world.legal[0] if is_alone else all(map(contains, world.legal, action)):
                rewards += world.step(action)
                made += 1
                if world.terminated or world.truncated or made >= move_limit:
                    _end(batch, len(moves), world)
            else:
                batch.moves[: len(moves)] = moves
                return len(moves)
            moves.append(made)
        if not math.isfinite(total := sum(rewards)):
            raise RulesError(f"The step of {env.name} gives the reward {total}. Rewards must be finite.")
        batch.rewards.ravel()[:], batch.moves[:] = rewards, moves
        return -1

    def legal(self, batch: Batch, player: int) -> NDArray[np.bool_]:
        masks, every = np.zeros((len(batch), self._env.actions), np.bool_), range(self._env.actions)
        masks[~batch.terminated] = True
        for slot, world in enumerate(self._worlds):
            if (legal := world.legal[player]) != every and not world.terminated:
                masks[slot] = False
                masks[slot, legal] = True
        return masks

    def observe(self, player: int) -> NDArray[np.float32]:
        own = self._observations[player]
        rows = own.flatten([world.observations[player] for world in self._worlds])
        if not (own.is_discrete or math.isfinite(np.vdot(rows, rows)) or np.isfinite(rows).all()):
            raise RulesError(f"An observation of {self._env.name} has numbers that are not finite.")
        return own.arrange(rows)

    def position(self, slot: int) -> Moment:
        return self._worlds[slot].moment(self._observations)


def _end(batch: Batch, slot: int, world: World) -> None:
    if world.terminated:
        batch.movers[slot], batch.terminated[slot] = NOBODY, True
    else:
        batch.truncated[slot] = True
