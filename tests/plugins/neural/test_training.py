import itertools
import signal

import numpy as np
import pytest
import torch
from torch import nn

import framework
from framework import Estimate, UsageError
from framework.plugins.neural import Episodes
from framework.plugins.neural.files import storable
from framework.plugins.ppo import Ppo, PpoModule


def noisy(seed):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 3))


def same_weights(one, other):
    return all(map(torch.equal, *(own.agent.network.state_dict().values() for own in (one, other))))


def timeless(result):
    return [row | {"steps_per_second": 0} for row in result.history]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_resume_is_bit_for_bit_with_dropout_a_scheduler_and_worlds_that_cannot_be_stored(
    train, tmp_path, monkeypatch, number
):
    unbroken = train(network=noisy(0), keep_best=True)
    slices, train_slice = itertools.count(1), PpoModule.train_slice

    def stopping(module):
        if next(slices) == 3:
            signal.raise_signal(number)
        train_slice(module)

    monkeypatch.setattr(PpoModule, "train_slice", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(network=noisy(0), keep_best=True)
    resumed = train(f"resume={tmp_path / 'run1'}", network=noisy(1), keep_best=True)
    assert next(slices) == 7
    assert same_weights(unbroken, resumed)
    assert timeless(unbroken) == timeless(resumed)


def test_the_curve_does_not_disturb_training_and_the_seed_does(train):
    class Restless(nn.Linear):
        def forward(self, observations):
            return super().forward(observations + torch.rand(4))

    network = Restless(4, 3)
    often = train(network=network, curve_points=6)
    assert same_weights(often, train(network=network, curve_points=0))
    assert not same_weights(often, train("seed=1", network=network, curve_points=0))


def test_the_best_agent_of_the_curve_can_be_kept(train):
    seen = []

    class Peaking(PpoModule):
        def measure(self):
            seen.append(self.policy.model.body.critic[-1].bias.item())
            return {"return": Estimate(*[(1, 5, 2)[len(seen) - 1]] * 3)}

    class PeakingPpo(Ppo):
        module = Peaking

    kept = train(kind=PeakingPpo, keep_best=True).agent.network.model.body.critic[-1].bias.item()
    assert kept == seen[1] != seen[2]


def test_a_logged_name_cannot_hide_a_curve(train):
    class Hiding(PpoModule):
        def on_train_start(self):
            self.log("return", 1)

    class HidingPpo(Ppo):
        module = Hiding

    first = train(kind=HidingPpo).history[0]
    assert first["logged_return"] == 1 < first["return"]


def test_training_returns_are_those_of_whole_episodes():
    episodes = Episodes(framework.make("env", "gymnasium", move_limit=3), worlds=2, seed=0)
    for _ in range(7):
        episodes.step(np.zeros(2, np.int64))
        episodes.begin_new()
    assert list(episodes.latest_returns) == [3] * 4
    assert len(episodes.snapshot()["played"]) == 1


def test_episodes_that_do_not_come_back_to_where_they_were_begin_anew(capsys):
    before, after = (Episodes(framework.make("env", "gymnasium"), worlds=2, seed=0) for _ in range(2))
    before.step(np.zeros(2, np.int64))
    saved = before.snapshot()
    saved["observations"] += 1
    after.restore(saved)
    assert after.were_cut
    assert "begin anew" in capsys.readouterr().err
    assert after.running.all()
    assert not after.moves.any()


def test_what_users_add_to_a_checkpoint_can_be_read_back_or_is_refused(tmp_path):
    torch.save(storable({"rates": [np.cos(0.0), np.ones(1)]}, "It"), tmp_path / "state.pt")
    assert torch.load(tmp_path / "state.pt", weights_only=True) == {"rates": [1.0, torch.ones(1)]}
    for state in (object(), lambda: 0, tmp_path):
        with pytest.raises(UsageError, match="It cannot be stored without a pickle"):
            storable({"own": state}, "It")
