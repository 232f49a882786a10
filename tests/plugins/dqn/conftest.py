import signal

import pytest
import torch

from framework.plugins.dqn import DqnModule

SMALL = ("steps=4000", "worlds=16", "warmup_steps=100", "hidden=[16]", "batch_size=16", "replay_size=1000")
SMALL += ("round_moves=1", "round_updates=1", "n_step=3", "averaging=100")
WORLD = ("env=maze", "env.size=16", "env.move_limit=80", "evaluator.episodes=20")
TINY = (*WORLD, "learner=dqn_ensemble", *(f"learner.{option}" for option in SMALL), "learner.curve_points=4")
# The same for `framework.make`, and shorter.
BRIEF = {
    "steps": 800,
    "worlds": 8,
    "round_moves": 1,
    "round_updates": 1,
    "warmup_steps": 0,
    "batch_size": 8,
    "hidden": [8],
    "curve_points": 2,
    "curve_episodes": 2,
}
GRID = ("env=gridworld", "evaluator.episodes=4")


def same_weights(one, other):
    ours, theirs = one.agent.network.state_dict(), other.agent.network.state_dict()
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


def curves(result):
    """All but the speed, which depends on the clock."""
    return [{key: row[key] for key in row if "steps_per_second" not in key} for row in result.history]


@pytest.fixture
def signal_at_slice(monkeypatch):
    """Raises a signal in the nth slice of training from now."""

    def signal_at_slice(count, number=signal.SIGINT):
        left, train = iter(range(count - 1, -(10**6), -1)), DqnModule.train_slice

        def train_slice(module):
            if next(left) == 0:
                signal.raise_signal(number)
            train(module)

        monkeypatch.setattr(DqnModule, "train_slice", train_slice)

    return signal_at_slice


@pytest.fixture
def modules(monkeypatch):
    """The Lightning modules that have begun to train."""
    modules = []
    monkeypatch.setattr(DqnModule, "on_train_start", lambda module: modules.append(module))
    return modules
