import copy

import numpy as np
import pytest
import torch
from torch.nn import functional

import framework
from framework.compiled import Batch
from framework.plugins.dqn.networks import Networks, clipped, descend
from framework.plugins.dqn.upright import Upright


@pytest.mark.parametrize(("channels", "hidden"), [([], []), ([], [8, 7]), ([3, 5], [8])])
def test_outputs_and_gradients_are_those_of_torchs_own_layers(channels, hidden):
    networks = copy.deepcopy(Networks(3, (2, 9, 6), channels, hidden, 4, seed=0))
    generator = torch.Generator().manual_seed(0)
    inputs, upstream = (
        torch.randn(3, 5, 2 * 9 * 6, generator=generator),
        torch.randn(3, 5, 4, generator=generator),
    )
    outputs, backward = networks.forward_and_back(inputs)
    gradients = backward(upstream)
    assert torch.equal(outputs, networks(inputs))
    for member in range(3):
        parts = [part[member].clone().requires_grad_() for layer in networks.layers() for part in layer]
        plain = inputs[member].reshape(5, 2, 9, 6)
        for depth, (weights, (biases,)) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            plain = plain.relu() if depth else plain
            if depth < len(channels):
                plain = functional.conv2d(
                    plain, weights.T.reshape(len(biases), -1, 3, 3), biases, stride=2, padding=1
                )
            else:
                plain = functional.linear(plain.flatten(1), weights.T, biases)
        torch.testing.assert_close(outputs[member], plain)
        expected = torch.cat([part.flatten() for part in torch.autograd.grad(plain, parts, upstream[member])])
        torch.testing.assert_close(gradients[member], expected)


def test_one_members_large_gradient_does_not_shrink_anothers():
    torch.testing.assert_close(
        clipped(torch.tensor([[30, 40], [0.3, 0.4]]), 1), torch.tensor([[0.6, 0.8], [0.3, 0.4]])
    )


def test_descending_is_adams_step():
    ours, theirs = (torch.nn.Parameter(torch.ones(2, 3)) for _ in range(2))
    optimiser, reference = torch.optim.Adam([ours], 0.1, fused=True), torch.optim.Adam([theirs], 0.1)
    for gradient in torch.randn(5, 2, 3, generator=torch.Generator().manual_seed(0)):
        descend(optimiser, gradient)
        theirs.grad = gradient
        reference.step()
    torch.testing.assert_close(ours, theirs)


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
