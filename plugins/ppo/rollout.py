"""Plays a round with the current policy, and says how much better than expected each action was."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..neural import Episodes, View
from .agent import PpoAgent

Floats = NDArray[np.float32]


class Samples(NamedTuple):
    """Moves that have been played, a row each."""

    observations: Tensor  # [rows, flat observation]
    masks: Tensor  # [rows, actions], true where legal
    actions: Tensor
    log_probabilities: Tensor  # of those actions, under the policy that played them
    advantages: Tensor
    returns: Tensor  # the targets of the values


def play(agent: PpoAgent, episodes: Episodes, moves: int, discount: float, gae_lambda: float) -> Samples:
    """So many `moves` in each of the `episodes`, with actions that are drawn from the policy."""

    def look() -> View:
        return agent.upright.view(episodes.observe(0), episodes.legal(0))

    worlds, view, played = np.arange(len(episodes)), look(), []
    # The largest log-probability after Gumbel noise is a draw from the policy.
    gumbel = -torch.rand(moves, *view.masks.shape).clamp_(min=1e-20).log_().neg_().log_().numpy()
    for noise in gumbel:
        log_policy, values = agent.consult(view)
        actions = (log_policy + noise).argmax(-1)
        episodes.step(view.actions[worlds, actions])
        rewards, ended = episodes.rewards[:, 0].astype(np.float32), ~episodes.running
        if (cut := ended & ~episodes.terminated).any():  # the episode would have gone on
            rewards[cut] += discount * agent.consult(View(*(part[cut] for part in look())))[1]
        played.append((*view[:2], actions, log_policy[worlds, actions], values, rewards, ended))
        episodes.begin_new()
        view = look()
    *columns, values, rewards, ended = map(np.stack, zip(*played, strict=True))
    gains = advantages(rewards, np.vstack([values, agent.consult(view)[1]]), ended, discount, gae_lambda)
    return Samples(*(torch.from_numpy(part).flatten(0, 1) for part in (*columns, gains, gains + values)))


def advantages(
    rewards: Floats, values: Floats, ended: NDArray[np.bool_], discount: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimates [moves, worlds]. `values` has one more row, for the last states."""
    discounts = np.float32(discount) * ~ended
    gains = rewards + discounts * values[1:] - values[:-1]
    for move in reversed(range(len(gains) - 1)):
        gains[move] += gae_lambda * discounts[move] * gains[move + 1]
    return gains
