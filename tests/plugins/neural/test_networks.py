import pytest
import torch
from torch import nn

import framework
from framework import Options, UsageError, hookimpl
from framework.plugins.neural import Model, Network, Task, read_network, write_network
from framework.plugins.neural.network import as_network
from framework.registry import registry

TASK = Task((4,), 2, has_value=False)


class WideOptions(Options):
    width: int = 8


class Wide(Network):
    options: WideOptions

    def build(self, task):
        width = self.options.width
        return nn.Sequential(
            nn.Linear(task.inputs, width), nn.BatchNorm1d(width), nn.Dropout(), nn.Linear(width, task.outputs)
        )


class Squeezing(nn.Linear):
    def forward(self, observations):
        return super().forward(observations).squeeze()


def same(one, other):
    return all(map(torch.equal, one.state_dict().values(), other.state_dict().values()))


def test_a_plugins_network_trains_by_name_and_is_saved_with_its_buffers(run):
    class Plugin:
        playout_networks = hookimpl(lambda self: {"wide": Wide})

    registry().add(Plugin(), "wide")
    options = ("learner.steps=64", "learner.worlds=4", "learner.round_moves=8", "learner.epochs=1")
    job = ("env=gymnasium", "learner=ppo", *options, "learner.curve_points=0", "evaluator=once")
    trained = run(*job, "learner.network=wide", "learner.network.width=5")
    assert trained.config["learner"]["network"] == {"name": "wide", "width": 5}
    torch.load(trained.folder / "agent/network.pt", weights_only=True)
    loaded = run(f"agent={trained.folder}", "evaluator=once").agent.network
    assert same(loaded, trained.agent.network)
    assert loaded.model.body[1].num_batches_tracked == 2  # the updates, and none of the moves
    assert not any(layer.training for layer in loaded.model.modules())
    with pytest.raises(UsageError, match=r"Unknown key learner.network.widht. Did you mean width"):
        run(*job, "learner.network=wide", "learner.network.widht=5")


def test_a_module_from_python_is_copied_and_must_be_given_again_in_another_process(train, run, command):
    module = nn.Sequential(nn.Linear(4, 3))
    before = module[0].weight.clone()
    trained = train(network=module)
    assert torch.equal(module[0].weight, before)
    assert not torch.equal(trained.agent.network.model.body[0].weight, before)
    assert same(run(f"agent={trained.folder}", "evaluator=once").agent.network, trained.agent.network)
    refused = command(f"agent={trained.folder}")
    assert "object from Python, give it again" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_the_seed_alone_gives_the_first_weights():
    state = torch.get_rng_state()
    assert same(Model(Wide(), TASK, seed=1), Model(Wide(), TASK, seed=1))
    assert not same(Model(Wide(), TASK, seed=1), Model(Wide(), TASK, seed=2))
    assert torch.equal(state, torch.get_rng_state())


def test_members_of_an_object_differ_but_for_its_frozen_layers():
    module = nn.Sequential(nn.Linear(4, 4).requires_grad_(False), nn.Linear(4, 2))
    first, second = (Model(as_network(module), TASK, member, member).body for member in range(2))
    assert same(first, module)
    assert same(second[0], module[0])
    assert not same(second[1], module[1])


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda: nn.Linear(5, 3), r"cannot take observations of the shape \[3, 4\]"),
        (lambda: nn.Linear(4, 2), r"into \[3, 2\]. It must give \[3, 3\]"),
        (lambda: Squeezing(4, 3), r"\[1, 4\] into \[3\]"),
        (lambda: nn.Linear(4, 3).requires_grad_(False), "no parameter to train"),
        (lambda: nn.Linear, "Make an object of it"),
        (lambda: "mpl", "Did you mean mlp"),
    ],
)
def test_a_network_that_does_not_fit_is_refused_before_the_run_has_a_folder(
    train, tmp_path, network, message
):
    with pytest.raises(UsageError, match=message):
        train(network=network())
    assert not list(tmp_path.iterdir())


def test_a_network_whose_code_has_changed_is_explained(tmp_path, monkeypatch):
    write_network(tmp_path / "network.pt", 1, Model(Wide(), TASK))
    monkeypatch.setattr(Wide, "build", lambda self, task: nn.Linear(4, 2))
    with pytest.raises(UsageError, match="code has changed"):
        read_network(tmp_path / "network.pt", 1, Model)


def test_the_mlp_fits_tasks_with_and_without_a_value():
    mlp = framework.make("network", "mlp", channels=[2], hidden=[])
    assert Model(mlp, Task((3, 5, 4), 7, False))(torch.zeros(2, 60)).shape == (2, 7)
    assert [own.shape for own in Model(mlp, Task((3, 5, 4), 7, True))(torch.zeros(2, 60))] == [(2, 7), (2,)]


def test_objects_that_differ_in_a_plain_attribute_have_different_names():
    def name(activation):
        module = nn.Linear(4, 2)
        module.activation = activation
        return as_network(module).name

    activations = torch.tanh, torch.cos, lambda x: x.tanh(), lambda x: x.cos(), 0.1, 0.2
    assert len(set(map(name, activations))) == len(activations)
    assert name(torch.tanh) == name(torch.tanh)
