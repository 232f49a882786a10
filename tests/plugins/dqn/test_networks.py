import numpy as np
import pytest
import torch
from torch import nn

import framework
from framework import UsageError
from framework.compiled import Batch
from framework.plugins.dqn import Ensemble, QNetwork
from framework.plugins.dqn.layers import Convolution
from framework.plugins.neural import Model, Network, Upright

from .conftest import BRIEF, GRID, same_weights


def plain(network, member):
    """One member in torch's own layers."""
    layers = [nn.Unflatten(1, network.shape)]
    for layer in network.layers:
        inputs, outputs = layer.weight.shape[1:]
        is_dense = not isinstance(layer, Convolution)
        own = nn.Linear(inputs, outputs) if is_dense else nn.Conv2d(inputs // 9, outputs, 3, 2, padding=1)
        own.load_state_dict(
            {"weight": layer.weight[member].T.reshape(own.weight.shape), "bias": layer.bias[member, 0]}
        )
        layers += [*[nn.Flatten()] * is_dense, own, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


@pytest.mark.parametrize("dueling", [True, False])
@pytest.mark.parametrize(("channels", "hidden"), [([], []), ([], [8, 7]), ([3, 5], [8])])
def test_each_member_gives_what_torchs_own_layers_give(channels, hidden, dueling):
    network = QNetwork(3, [2, 9, 6], 4, channels, hidden, dueling)
    inputs = torch.randn(3, 5, 2 * 9 * 6, generator=torch.Generator().manual_seed(0))
    for member, values in enumerate(network(inputs)):
        expected = plain(network, member)(inputs[member])
        if dueling:
            expected = expected[:, :1] + expected[:, 1:] - expected[:, 1:].mean(1, keepdim=True)
        torch.testing.assert_close(values, expected)
        torch.testing.assert_close(network.member(member)(inputs[member, None])[0], expected)


@pytest.mark.parametrize("network", [None, "mlp"])
def test_one_members_large_gradient_does_not_shrink_anothers(network):
    options = framework.make("learner", "dqn_ensemble", members=2, hidden=[3], network=network).options
    ensemble = Ensemble.of(env := framework.make("env", "gridworld"), options, seed=0)
    values = ensemble(torch.ones(2, 1, np.prod(env.observation_shape)))
    (1e3 * values[0] + 1e-3 * values[1]).sum().backward()

    def gradient(member):
        if network:
            return torch.cat([own.grad.flatten() for own in ensemble.models[member].parameters()])
        return torch.cat([own.grad[member].flatten() for own in ensemble.parameters()])

    large, small = gradient(0), gradient(1)
    ensemble.clip_gradients(1)
    torch.testing.assert_close(gradient(0), large / large.norm())
    assert torch.equal(gradient(1), small)


class Normalised(Network):
    def build(self, task):
        middle = nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1)
        return nn.Sequential(nn.Flatten(), nn.Linear(task.inputs, 16), *middle, nn.Linear(16, task.outputs))


def own_module():
    return Model.of(Normalised(), framework.make("env", "gridworld"), has_value=False).body


@pytest.mark.parametrize("network", [lambda: "mlp", Normalised, own_module], ids=["name", "part", "module"])
def test_an_ensemble_of_any_network_trains_and_opens_again_without_pickles(run, network):
    learner = framework.make("learner", "dqn_ensemble", **BRIEF, members=2, network=network())
    first, second = Ensemble.of(framework.make("env", "gridworld"), learner.options, 0).models
    assert not torch.equal(next(first.parameters()), next(second.parameters()))
    result = run(*GRID, learner=learner)
    assert torch.load(result.folder / "agent/network.pt", weights_only=True)["parameters"]
    again = run(f"agent={result.folder}", "evaluator.episodes=4")
    assert same_weights(result, again) and again.metrics == result.metrics
    assert again.agent.relatives()["member_2"].network.members == 1


def test_the_target_gets_the_buffers_which_only_updates_change(run, modules):
    """The last of 100 updates is made just after a copy."""
    options = BRIEF | {"target_updates": 99, "network": Normalised()}
    run(*GRID, learner=framework.make("learner", "dqn_ensemble", **options))
    for online, target in zip(modules[0].online.models, modules[0].target.models, strict=True):
        assert (online.body[2].num_batches_tracked, target.body[2].num_batches_tracked) == (100, 99)
        assert target.body[2].running_mean.any() and not (online.training or target.training)


def test_a_network_with_dropout_resumes_bit_for_bit(run, signal_at_slice, tmp_path):
    learner = framework.make("learner", "dqn", **BRIEF, network=Normalised())
    unbroken = run(*GRID, learner=learner)
    signal_at_slice(1)
    with pytest.raises(KeyboardInterrupt):
        run(*GRID, learner=learner)
    assert same_weights(unbroken, framework.run(f"resume={tmp_path / 'run1'}", learner=learner))


def test_a_student_and_its_teacher_may_each_have_a_network_of_their_own(run):
    teacher = run(*GRID, learner=framework.make("learner", "dqn_ensemble", **BRIEF, network="mlp"))
    options = BRIEF | {"teacher": str(teacher.folder), "network": Normalised()}
    student = run(*GRID, learner=framework.make("learner", "distill", **options))
    assert isinstance(student.agent.network.models[0].body[2], nn.BatchNorm1d)
    assert same_weights(student, run(f"agent={student.folder}", "evaluator.episodes=1"))


def test_a_network_that_does_not_fit_is_refused_before_training(run, tmp_path):
    with pytest.raises(UsageError, match="cannot take"):
        run(*GRID, learner=framework.make("learner", "dqn", network=nn.Linear(1000, 4)))
    assert not (tmp_path / "run0").exists()


@pytest.mark.parametrize("observation", ["map", "window"])
def test_upright_the_way_back_is_always_down(observation):
    maze = framework.make("env", "maze", observation=observation, move_limit=30)
    batch, upright, player = Batch(maze, range(40)), Upright.of(maze), framework.make("planner", "random")
    while batch.running.all():
        actions = player.act(batch, 0)
        batch.step(actions)
        view = upright.view(batch.observe(0), batch.legal(0))
        assert (view.actions[:, 3] == actions ^ 1).all()
        assert (np.take_along_axis(batch.legal(0), view.actions, 1) == view.masks).all()
    assert batch.moves.max() == 30
