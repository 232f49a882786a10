"""Several networks of one shape, run as one: each layer is a single batched product."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

KERNEL = 3

Layer = tuple[Tensor, Tensor]  # weights [members, inputs, outputs] and biases [members, 1, outputs]
Backward = Callable[[Tensor], Tensor]  # from a loss's gradient at the outputs to that at the parameters


class Networks(nn.Module):
    """Independent members: 3x3 convolutions of stride 2 if there are `channels`, then dense layers.

    In networks this small, torch's bookkeeping takes as long as the arithmetic. So all of a member's numbers
    are one row of `flat`, which Adam updates in one pass, and the dense layers do without autograd.
    """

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
        self.members, self.shape, self._convolutions = members, tuple(shape), len(channels)
        planes = [shape[0], *channels]
        features = planes[-1] * math.prod(math.ceil(side / 2 ** len(channels)) for side in shape[1:])
        sizes = [(before * KERNEL**2, after) for before, after in pairwise(planes)]
        self._sizes = sizes + list(pairwise([features, *hidden, outputs]))
        self.flat = nn.Parameter(
            torch.empty(members, sum((before + 1) * after for before, after in self._sizes))
        )
        self._layers: list[Layer] = []
        self._viewed_address = 0
        generator = torch.Generator().manual_seed(seed)
        for (before, _), layer in zip(self._sizes, self.layers(), strict=True):
            for part in layer:  # as torch's own layers start
                part.uniform_(-(before**-0.5), before**-0.5, generator=generator)

    def layers(self) -> list[Layer]:
        """Views of `flat`."""
        if self._viewed_address != self.flat.data_ptr():  # it has been copied, or moved to another device
            self._viewed_address = self.flat.data_ptr()
            self._gradient = torch.empty_like(self.flat.data)
            self._layers, self._gradient_layers = self._split(self.flat.data), self._split(self._gradient)
        return self._layers

    def _split(self, flat: Tensor) -> list[Layer]:
        blocks = flat.split([(before + 1) * after for before, after in self._sizes], dim=1)
        rows = [
            block.view(self.members, -1, size[1]) for block, size in zip(blocks, self._sizes, strict=True)
        ]
        return [(block[:, :-1], block[:, -1:]) for block in rows]

    def forward(self, inputs: Tensor) -> Tensor:
        """[members, batch, flat inputs] to [members, batch, outputs]."""
        layers, split = self.layers(), self._convolutions
        return _activations(self._convolve(inputs, layers[:split]), layers[split:])[-1]

    def forward_and_back(self, inputs: Tensor) -> tuple[Tensor, Backward]:
        """The outputs, and the function that turns the gradient at them into that of `flat`.

        Each gradient overwrites the last.
        """
        layers, split = self.layers(), self._convolutions
        kernels = [
            (weights.detach().requires_grad_(), biases.detach().requires_grad_())
            for weights, biases in layers[:split]
        ]
        features = self._convolve(inputs, kernels)
        *activations, outputs = _activations(features.detach(), layers[split:])

        def backward(upstream: Tensor) -> Tensor:
            for depth in reversed(range(len(activations))):
                before, (of_weights, of_biases) = activations[depth], self._gradient_layers[split + depth]
                torch.bmm(before.mT.float(), upstream.float(), out=of_weights)
                torch.sum(upstream.float(), 1, keepdim=True, out=of_biases)
                if depth or kernels:
                    upstream = torch.bmm(upstream, layers[split + depth][0].mT)
                    upstream = torch.ops.aten.threshold_backward.default(
                        upstream, before, 0
                    )  # through the ReLU
            if kernels:
                parts = torch.autograd.grad(features, [*chain(*kernels)], upstream)
                for part, room in zip(parts, chain(*self._gradient_layers), strict=False):
                    room.copy_(part)
            return self._gradient

        return outputs, backward

    def _convolve(self, inputs: Tensor, layers: list[Layer]) -> Tensor:
        if not layers:
            return inputs
        batch = inputs.shape[1]
        planes = inputs.transpose(0, 1).reshape(batch, -1, *self.shape[1:])
        for weights, biases in layers:
            kernels = weights.mT.reshape(biases.numel(), -1, KERNEL, KERNEL)
            planes = functional.conv2d(
                planes, kernels, biases.flatten(), stride=2, padding=1, groups=self.members
            ).relu_()
        return planes.reshape(batch, self.members, -1).transpose(0, 1)


def _activations(inputs: Tensor, layers: list[Layer]) -> list[Tensor]:
    """What goes into each dense layer, and then what comes out of the last."""
    activations = [inputs]
    for depth, (weights, biases) in enumerate(layers, 1):
        sums = torch.baddbmm(biases, activations[-1], weights)
        activations.append(sums.relu_() if depth < len(layers) else sums)
    return activations


def clipped(gradient: Tensor, max_norm: float | None) -> Tensor:
    """Limits each member's norm on its own, so that members stay independent."""
    if max_norm is None:
        return gradient
    norms = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
    return gradient.mul_((max_norm / norms).clamp(max=1)) if max(norms.tolist())[0] > max_norm else gradient


def descend(optimiser: torch.optim.Optimizer, gradient: Tensor) -> None:
    """A step of fused Adam on its one parameter. `step` only sets it up, being four times as slow."""
    (group,) = optimiser.param_groups
    (flat,) = group["params"]
    if not (state := optimiser.state[flat]):
        flat.grad = gradient
        optimiser.step()
        flat.grad = None
        return
    step = state["step"].add_(1)
    settings = {name: group[name] for name in ("lr", "eps", "weight_decay", "amsgrad", "maximize")}
    settings["beta1"], settings["beta2"] = group["betas"]
    torch._fused_adam_(
        [flat.data], [gradient], [state["exp_avg"]], [state["exp_avg_sq"]], [], [step], **settings
    )
