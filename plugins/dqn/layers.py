"""Layers that hold the weights of every member of an ensemble, so that one batched product serves all."""

import torch
from torch import Tensor, nn
from torch.nn import functional

KERNEL = 3


class Dense(nn.Module):
    """`nn.Linear` for each member: [members, batch, inputs] to [members, batch, outputs]."""

    def __init__(self, members: int, inputs: int, outputs: int, generator: torch.Generator) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(members, inputs, outputs))
        self.bias = nn.Parameter(torch.empty(members, 1, outputs))
        for parameter in (self.weight, self.bias):  # as torch's own layers start
            nn.init.uniform_(parameter, -(inputs**-0.5), inputs**-0.5, generator)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, inputs, self.weight)


class Convolution(Dense):
    """A 3x3 convolution of stride 2 for each member. Its inputs and outputs are flat, as those of `Dense`."""

    def __init__(self, members: int, shape: list[int], channels: int, generator: torch.Generator) -> None:
        super().__init__(members, shape[0] * KERNEL**2, channels, generator)
        self.sides = shape[1:]

    def forward(self, inputs: Tensor) -> Tensor:
        members, batch, _ = inputs.shape
        planes = inputs.transpose(0, 1).reshape(batch, -1, *self.sides)
        kernels = self.weight.mT.reshape(self.bias.numel(), -1, KERNEL, KERNEL)
        planes = functional.conv2d(planes, kernels, self.bias.flatten(), stride=2, padding=1, groups=members)
        return planes.reshape(batch, members, -1).transpose(0, 1)
