"""The convolutional network: a small residual tower with two heads."""

import numpy as np
import torch
from torch import Tensor, nn

from ..neural import Task

SUMMARY_PLANES, SUMMARY_WIDTH = 4, 128


class ResidualNetwork(nn.Module):
    """A move is scored by the plane of its kind, summed over its cells; one without any by a dense layer.

    Each block starts as the identity, which lets the tower train without normalisation.
    """

    def __init__(self, task: Task, channels: int, blocks: int) -> None:
        super().__init__()
        kinds, cells, self._has_value = task.details["kinds"], task.details["cells"], task.has_value
        self._shape = task.shape if len(task.shape) == 3 else (task.inputs, 1, 1)
        area, is_dense = self._shape[1] * self._shape[2], np.array(cells)[:, :1] < 0
        planes, side = max(kinds) + 1, 3 if area > 1 else 1

        def convolution(inputs: int) -> nn.Conv2d:
            layer = nn.Conv2d(inputs, channels, side, padding=side // 2)
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            return layer

        self.stem = convolution(self._shape[0])
        self.tower = nn.ModuleList(convolution(channels) for _ in range(2 * blocks))
        for closing in self.tower[1::2]:
            nn.init.zeros_(closing.weight)  # type: ignore[arg-type]
        self.by_cell = nn.Linear(channels, SUMMARY_PLANES + planes)
        self.summary = nn.Linear(SUMMARY_PLANES * area + channels, SUMMARY_WIDTH)
        self.overall = nn.Linear(SUMMARY_WIDTH, 1 + int(is_dense.sum()))  # the value, then the dense moves
        in_planes = np.array(cells) * self.by_cell.out_features + SUMMARY_PLANES + np.array(kinds)[:, None]
        places = np.where(is_dense, area * self.by_cell.out_features + is_dense.cumsum(0), in_planes)
        self.places: Tensor  # of the terms of each move's logit, among the outputs of both heads
        self.register_buffer("places", torch.from_numpy(places), persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def hidden_weights(self) -> list[Tensor]:
        """Those that Muon trains."""
        return [layer.get_parameter("weight") for layer in (self.stem, *self.tower, self.summary)]

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor] | Tensor:
        """From observations to logits [batch, actions], and to values [batch] if the task has them."""
        planes = observations.reshape(-1, *self._shape).contiguous(memory_format=torch.channels_last)
        planes, layers = self.stem(planes).relu_(), iter(self.tower)
        for opening, closing in zip(layers, layers, strict=True):
            planes = closing(opening(planes).relu_()).add_(planes).relu_()
        features = planes.flatten(2).mT  # [batch, cells, channels]
        by_cell = self.by_cell(features)
        whole = torch.cat([by_cell[..., :SUMMARY_PLANES].flatten(1), features.mean(1)], 1)
        overall = self.overall(self.summary(whole).relu_())
        logits = torch.cat([by_cell.flatten(1), overall], 1)[:, self.places].sum(2)
        return (logits, overall[:, 0]) if self._has_value else logits
