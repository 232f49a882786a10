import numpy as np
import pytest
import torch
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.buffers import RolloutBuffer
from torch import nn

from framework import NOBODY, Environment
from framework.plugins.neural import Episodes, Model, Network, Upright
from framework.plugins.ppo import PpoAgent
from framework.plugins.ppo.policy import Moments, Policy
from framework.plugins.ppo.rollout import advantages, play


class Corridor(Environment):
    """Pays 1 a move, and forbids action 0. It observes the number of moves made."""

    players, actions, observation_shape = 1, 3, (1,)

    def __init__(self, end, move_limit):
        super().__init__()
        self.end, self.move_limit = end, move_limit

    def reset(self, seed):
        return 0

    def mover(self, position):
        return NOBODY if position == self.end else 0

    def legal(self, position, player):
        return [1, 2]

    def apply(self, position, action, seed):
        return position + 1, (1.0,)

    def observe(self, position, player):
        return np.array([position], np.float32)


class Fixed(Network):
    """The logits are (1000, 0, log 3), and the value is five times the observation."""

    def build(self, task):
        layer = nn.Linear(1, 4)
        layer.weight.data = torch.tensor([[0.0], [0], [0], [5]])
        layer.bias.data = torch.tensor([1000, 0, np.log(3), 0], dtype=torch.float32)
        return layer


def played(env, worlds, moves):
    agent = PpoAgent(Policy(Model.of(Fixed(), env, has_value=True), False), Upright.of(env), {}, "")
    torch.manual_seed(0)
    return play(agent, Episodes(env, worlds, 0), moves, discount=0.9, gae_lambda=0.95)


@pytest.mark.parametrize(("end", "move_limit", "target"), [(9, 1, 5.5), (1, 9, 1), (1, 1, 1)])
def test_truncation_bootstraps_from_the_last_state_and_termination_does_not(end, move_limit, target):
    samples = played(Corridor(end, move_limit), worlds=2, moves=3)
    assert samples.returns.tolist() == pytest.approx([target] * 6)
    assert not samples.observations.any()


def test_actions_are_drawn_from_the_policy_over_the_legal_ones():
    samples = played(Corridor(9, 9), worlds=100, moves=40)
    assert (samples.actions.bincount() / 4000).tolist() == pytest.approx([0, 0.25, 0.75], abs=0.02)
    assert torch.allclose(samples.log_probabilities.exp(), torch.tensor([0, 0.25, 0.75])[samples.actions])


@given(st.integers(0, 10**6), st.integers(1, 12), st.floats(0, 1), st.floats(0, 1))
def test_the_advantages_are_those_of_stable_baselines(seed, moves, discount, gae_lambda):
    rng = np.random.default_rng(seed)
    rewards, values = (rng.normal(size=(rows, 3)).astype(np.float32) for rows in (moves, moves + 1))
    ended = rng.random((moves, 3)) < 0.3
    theirs = RolloutBuffer(moves, spaces.Box(0, 1), spaces.Discrete(2), "cpu", gae_lambda, discount, 3)
    theirs.rewards[:], theirs.values[:], theirs.episode_starts[1:] = rewards, values[:-1], ended[:-1]
    theirs.compute_returns_and_advantage(torch.from_numpy(values[-1]), ended[-1])
    assert advantages(rewards, values, ended, discount, gae_lambda) == pytest.approx(
        theirs.advantages, abs=1e-4
    )


@given(st.lists(st.integers(1, 30), min_size=2, max_size=5))
def test_running_moments_are_those_of_all_rows(sizes):
    rows, moments = torch.randn(sum(sizes), 2, generator=torch.Generator().manual_seed(0)) * 3 + 7, Moments(2)
    for part in rows.split(sizes):
        moments.add(part)
    assert torch.allclose(moments.mean, rows.mean(0), atol=1e-4)
    assert torch.allclose(moments.deviation, rows.std(0, correction=0), atol=1e-3)
