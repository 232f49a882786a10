"""Several networks of one shape, run as one: each layer is a single batched product."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class Networks(nn.Module):
    """Independent members: 3x3 convolutions of stride 2 if there are `channels`, then dense layers."""

    def __init__(
        self,
        members: int,
        shape: Sequence[int],
        channels: Sequence[int],
        hidden: Sequence[int],
        outputs: int,
        seed: int,
    ) -> None:
        super().__init__()
        self.members, self.shape = members, tuple(shape)
        generator = torch.Generator().manual_seed(seed)

        def initial(fan_in: int, *size: int) -> nn.Parameter:
            bound = 1 / math.sqrt(fan_in)  # as torch's own layers start
            return nn.Parameter(torch.empty(members, *size).uniform_(-bound, bound, generator=generator))

        planes = list(pairwise([shape[0], *channels]))
        self.kernels = nn.ParameterList(initial(9 * before, after, before, 3, 3) for before, after in planes)
        self.shifts = nn.ParameterList(initial(9 * before, after) for before, after in planes)
        sides = [math.ceil(side / 2 ** len(channels)) for side in shape[1:]]
        widths = list(pairwise([math.prod([(shape[0], *channels)[-1], *sides]), *hidden, outputs]))
        self.weights = nn.ParameterList(initial(before, before, after) for before, after in widths)
        self.biases = nn.ParameterList(initial(before, 1, after) for before, after in widths)
        # Walking a ParameterList takes longer than a small layer does.
        self._convolutions = list(zip(self.kernels, self.shifts, strict=True))
        self._dense = list(zip(self.weights, self.biases, strict=True))

    def forward(self, inputs: Tensor) -> Tensor:
        """[members, batch, flat inputs] to [members, batch, outputs]."""
        if self._convolutions:
            inputs = self._convolve(inputs)
        for weight, bias in self._dense[:-1]:
            inputs = torch.baddbmm(bias, inputs, weight).relu_()
        weight, bias = self._dense[-1]
        return torch.baddbmm(bias, inputs, weight)

    def _convolve(self, inputs: Tensor) -> Tensor:
        batch = inputs.shape[1]
        planes = inputs.transpose(0, 1).reshape(batch, -1, *self.shape[1:])
        for kernel, shift in self._convolutions:
            planes = functional.conv2d(
                planes, kernel.flatten(0, 1), shift.flatten(), stride=2, padding=1, groups=self.members
            ).relu_()
        return planes.reshape(batch, self.members, -1).transpose(0, 1)


def clip_each_member(networks: nn.Module, limit: float) -> None:
    """Limit the norm of each member's gradient on its own, so that members stay independent."""
    gradients = [
        parameter.grad.flatten(1) for parameter in networks.parameters() if parameter.grad is not None
    ]
    norms = torch.stack([torch.linalg.vector_norm(gradient, dim=1) for gradient in gradients]).norm(dim=0)
    if norms.max() > limit:
        for gradient in gradients:
            gradient.mul_((limit / norms).clamp(max=1).unsqueeze(1))
