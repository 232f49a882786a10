"""Muon (Jordan et al. 2024): momentum, made orthogonal. The hidden layers learn from fewer games with it.

Torch's own takes no convolutions, and works in bfloat16, which most processors lack.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
NEWTON_SCHULZ, STEPS = (3.4445, -4.775, 2.0315), 5


class Muon(nn.Module):
    """A module, so that its momenta follow the network to its device and into checkpoints."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        super().__init__()
        self._weights = tuple(weights)
        for index, weight in enumerate(weights):
            self.register_buffer(f"momentum_{index}", torch.zeros_like(weight))

    @torch.no_grad()
    def step(self, rate: float, weight_decay: float) -> None:
        """Uses up the gradients of its weights, so that another optimiser can take the rest."""
        for weight, momentum in zip(self._weights, self.buffers(), strict=True):
            assert weight.grad is not None
            ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            weight.mul_(1 - rate * weight_decay).sub_(
                orthogonal(ahead.flatten(1)).view(weight.shape), alpha=rate
            )
            weight.grad = None


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1."""
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
