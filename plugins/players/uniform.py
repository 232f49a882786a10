"""The random player."""

import random

import numpy as np
from numpy.typing import NDArray

from framework import Decision, Environment, Planner, State
from framework.compiled import Array, Batch, below, compiled
from framework.needs import LISTED_ACTIONS


class RandomPlayer(Planner):
    needs = (LISTED_ACTIONS,)
    samples_policy = True

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        actions = env.legal_actions(state, player)
        return Decision(random.Random(seed).choice(actions), dict.fromkeys(actions, 1 / len(actions)))

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        actions = np.zeros(len(batch), np.int64)
        _pick_uniformly(batch.legal(player), batch.agent_streams, actions)
        return actions


@compiled
def _pick_uniformly(masks: Array, streams: Array, actions: Array) -> None:
    for slot in range(len(masks)):
        seen = 0
        for action in range(masks.shape[1]):
            if masks[slot, action]:
                seen += 1
                if below(streams[slot], seen) == 0:
                    actions[slot] = action
