"""A player that draws every move from the same probabilities."""

import math
import random

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from framework import Decision, Environment, Need, Options, Planner, State, UsageError, suggest
from framework.compiled import Array, Batch, compiled, uniform
from framework.needs import LISTED_ACTIONS


class FixedOptions(Options):
    policy: list[float] | str | None

    @field_validator("policy")
    @classmethod
    def _sums_to_one(cls, policy: list[float] | str | None) -> list[float] | str | None:
        if isinstance(policy, list) and not (math.isclose(sum(policy), 1, abs_tol=0.02) and min(policy) >= 0):
            raise ValueError("Probabilities should be at least 0 and sum to 1")
        return policy


class FixedMix(Planner):
    """Illegal actions are left out. If that leaves none, it picks among the legal ones evenly."""

    options: FixedOptions
    needs = (LISTED_ACTIONS, Need("players who move at once", lambda env: env.simultaneous))
    samples_policy = True

    def check(self, env: Environment) -> None:
        super().check(env)
        self._weights(env)

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        actions = env.legal_actions(state, player)
        shares = self._shares(env, np.isin(np.arange(env.actions), actions))[actions].tolist()
        return Decision(
            random.Random(seed).choices(actions, shares)[0], dict(zip(actions, shares, strict=True))
        )

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        tickets = np.empty(len(batch))
        _draw_tickets(batch.agent_streams, tickets)
        totals = self._shares(batch.env, batch.legal(player)).cumsum(axis=1)
        return (totals > tickets[:, None] * totals[:, -1:]).argmax(axis=1)

    def _shares(self, env: Environment, masks: Array) -> Array:
        weights = self._weights(env) * masks
        weights = np.where(weights.any(axis=-1, keepdims=True), weights, masks)
        return weights / np.maximum(weights.sum(axis=-1, keepdims=True), np.finfo(float).tiny)

    def _weights(self, env: Environment) -> Array:
        policy = self.options.policy
        if isinstance(policy, list):
            if len(policy) != env.actions:
                raise UsageError(
                    f"policy={policy} does not fit {env.name}. Give {env.actions} probabilities."
                )
            return np.array(policy)
        if policy is None:
            return np.arange(env.actions) == 0
        start = env.initial_state()
        names = [env.action_name(start, action).lower() for action in range(env.actions)]
        if policy.lower() not in names:
            raise UsageError(f"policy={policy} is no action of {env.name}. {suggest(policy, names)}")
        return np.array(names) == policy.lower()


@compiled
def _draw_tickets(streams: Array, tickets: Array) -> None:
    for slot in range(len(streams)):
        tickets[slot] = uniform(streams[slot])
