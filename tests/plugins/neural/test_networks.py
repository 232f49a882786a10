import numpy as np
import pytest
import torch
from torch.nn import functional

import framework
from framework.compiled import Batch
from framework.plugins.neural.networks import Networks, clip_each_member
from framework.plugins.neural.upright import Upright


@pytest.mark.parametrize("channels", [[], [3, 5]])
def test_each_member_computes_what_plain_torch_layers_do(channels):
    networks = Networks(3, (2, 9, 6), channels, [8, 7], 4, seed=0)
    inputs = torch.randn(3, 5, 2 * 9 * 6, generator=torch.Generator().manual_seed(0))
    for member, output in enumerate(networks(inputs)):
        plain = inputs[member].reshape(5, 2, 9, 6)
        for kernel, shift in zip(networks.kernels, networks.shifts, strict=True):
            plain = functional.conv2d(plain, kernel[member], shift[member], stride=2, padding=1).relu()
        plain = plain.flatten(1)
        for layer, (weight, bias) in enumerate(zip(networks.weights, networks.biases, strict=True)):
            plain = functional.linear(plain.relu() if layer else plain, weight[member].T, bias[member, 0])
        torch.testing.assert_close(output, plain)


def test_one_members_large_gradient_does_not_shrink_anothers():
    networks = Networks(2, (3,), [], [4], 2, seed=0)
    (networks(torch.ones(2, 1, 3)) * torch.tensor([1000, 0.01]).view(2, 1, 1)).sum().backward()

    def norms():
        return torch.cat([parameter.grad.flatten(1) for parameter in networks.parameters()], 1).norm(dim=1)

    small = norms()[1].item()
    clip_each_member(networks, 1.0)
    assert norms().tolist() == pytest.approx([1.0, small])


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
