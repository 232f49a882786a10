"""Leaves that a network evaluates: in batches, or by compiled code of its own."""

import math
from typing import Any, Protocol

import numpy as np
from pydantic import Field

from framework import Environment, Need, Options
from framework.compiled import Array, Record, call, inline, layout
from framework.needs import OBSERVATIONS

from ..needs import DUEL
from ..part import Room
from ..walk import Walk, earned
from . import Evaluation
from .cache import is_known, key_of, new_cache, remember, slot_of

CACHED = -1
REQUEST = layout(key=np.int64, place=np.int64)  # of a leaf's observation; in the batch, or CACHED


class Network(Protocol):
    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        """From flat observations [batch, size] to logits [batch, actions] and the mover's values [batch]."""

    def check(self, env: Environment) -> None:
        """Raise a UsageError unless it can evaluate this environment."""


class NetworkOptions(Options):
    playout_share: float = Field(ge=0, le=1)  # of a leaf's value; the rest is the network's


class PolicyValueEvaluation(Evaluation):
    """A network gives each leaf priors and a value. Write `predict`.

    A network that has such a class as its `leaf_evaluation` is searched with that, and not by `evaluate`.
    """

    options: NetworkOptions
    needs = (
        OBSERVATIONS,
        Need("one player, or two who win, lose or draw", lambda env: env.players == 1 or DUEL.is_met(env)),
    )
    needs_one_of = ("predict",)
    gives_priors = True
    network: Network

    def check(self, env: Environment) -> None:
        super().check(env)
        self.network.check(env)

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        return {"before": np.zeros(env.players)}

    @inline
    def evaluate(self: Any, rules: Record, walk: Walk, number: int, playout: Any) -> None:
        """`predict(rules, walk, number)` writes the legal moves' `walk.logits`, and gives the mover's value.

        What the mover gains, the other player loses.
        """
        mover, value = walk.at.mover, walk.at.weight * self.predict(rules, walk, number)
        for player in range(rules.players):
            self.before[player] = earned(walk, player)
        if self.playout_share > 0:
            playout.play_out(rules, walk)
        for player in range(rules.players):
            guessed = value * (1 if player == mover else -1)
            played = earned(walk, player) - self.before[player]
            walk.banked[player] = self.before[player] + guessed + self.playout_share * (played - guessed)
            walk.rewards[player] = 0.0


class BatchedEvaluation(PolicyValueEvaluation):
    """The leaves wait for the network's `evaluate`, unless they are in the cache."""

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        observations = np.zeros((room.trees, math.prod(env.observation_shape)), np.float32)
        return {
            "observations": observations,
            "bits": observations.view(np.uint32),
            "logits": np.zeros((room.trees, env.actions), np.float32),
            "values": np.zeros(room.trees, np.float32),
            "requests": np.zeros(room.trees, REQUEST),
            "cache": new_cache(observations.shape[1], env.actions),
        }

    def serve(self, compiled: Any, count: int) -> None:
        compiled.logits[:count], compiled.values[:count] = self.network.evaluate(
            compiled.observations[:count]
        )

    def forget(self, compiled: Any) -> None:
        compiled.cache.era[0] += 1

    @inline
    def request(self: Any, rules: Record, walk: Walk, number: int, place: int) -> bool:
        request = self.requests[number]
        call.observe(rules, walk.state, walk.at.mover, self.observations[place])
        request.key = key_of(self.cache, self.bits[place])
        request.place = CACHED if is_known(self.cache, request.key) else place
        return request.place != CACHED

    @inline
    def predict(self: Any, rules: Record, walk: Walk, number: int) -> float:
        request = self.requests[number]
        if request.place != CACHED:
            remember(self.cache, request.key, self.logits[request.place], self.values[request.place])
        outputs = self.cache.outputs[slot_of(self.cache, request.key)]
        for action in range(rules.actions):
            walk.logits[action] = outputs[action]
        return outputs[-1]
