"""The policy and value network: a small residual tower with two heads."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from framework import Environment, UsageError, notify
from framework.compiled import Array

SUMMARY_PLANES, SUMMARY_WIDTH = 4, 128
BATCH_STEP = 8  # torch prepares a convolution anew for each size of batch, so sizes are rounded up

# glibc hands freed memory back to the system, and every batch would fault its pages in again. Once it has
# freed one block of this size, it keeps twice as much.
np.empty(30 * 2**20, np.uint8)


class PolicyValueNetwork(nn.Module):
    """A move is scored by the plane of its kind, summed over its cells; one without any by a dense layer.

    Each block starts as the identity, which lets the tower train without normalisation.
    """

    def __init__(
        self,
        trained_on: dict[str, Any],
        shape: list[int],
        kinds: list[int],
        cells: list[list[int]],
        channels: int,
        blocks: int,
    ) -> None:
        super().__init__()
        self.design: dict[str, Any] = {
            "trained_on": trained_on,
            "shape": shape,
            "kinds": kinds,
            "cells": cells,
            "channels": channels,
            "blocks": blocks,
        }
        self._mentioned = ""
        self._shape = shape if len(shape) == 3 else [int(np.prod(shape)), 1, 1]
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

    @classmethod
    def for_game(cls, env: Environment, channels: int, blocks: int, seed: int) -> Self:
        no_cells = np.zeros(env.actions, int), np.full((env.actions, 1), -1)
        kinds, cells = env.move_cells() if hasattr(env, "move_cells") else no_cells
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return cls(
                env.config(), list(env.observation_shape), kinds.tolist(), cells.tolist(), channels, blocks
            )

    def hidden_weights(self) -> list[Tensor]:
        return [layer.get_parameter("weight") for layer in (self.stem, *self.tower, self.summary)]

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """From flat observations to logits [batch, actions] and the mover's values [batch]."""
        planes = observations.view(-1, *self._shape).contiguous(memory_format=torch.channels_last)
        planes, layers = self.stem(planes).relu_(), iter(self.tower)
        for opening, closing in zip(layers, layers, strict=True):
            planes = closing(opening(planes).relu_()).add_(planes).relu_()
        features = planes.flatten(2).mT  # [batch, cells, channels]
        by_cell = self.by_cell(features)
        whole = torch.cat([by_cell[..., :SUMMARY_PLANES].flatten(1), features.mean(1)], 1)
        overall = self.overall(self.summary(whole).relu_())
        logits = torch.cat([by_cell.flatten(1), overall], 1)[:, self.places].sum(2)
        return logits, overall[:, 0].tanh()

    @torch.inference_mode()
    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        count, inputs = len(observations), torch.from_numpy(observations)
        if count > BATCH_STEP:
            inputs = functional.pad(inputs, (0, 0, 0, -count % BATCH_STEP))
        logits, values = self.forward(inputs.to(self.places.device))
        return logits.float().cpu().numpy()[:count], values.float().cpu().numpy()[:count]

    def check(self, env: Environment) -> None:
        trained, config = self.design["trained_on"], env.config()
        if env.name != trained["name"]:
            raise UsageError(f"The network was trained on {trained['name']}, not on {env.name}.")
        had = " ".join(f"env.{key}={value}" for key, value in trained.items() if config.get(key) != value)
        if list(env.observation_shape) != self.design["shape"] or env.actions != len(self.design["cells"]):
            raise UsageError(f"The network was trained on another board. It had {had}.")
        if had and had != self._mentioned:  # another komi, say, which a Go program is free to choose
            notify(f"The network was trained under other rules, so it may play badly. It had {had}.")
            self._mentioned = had


def losses(logits: Tensor, values: Tensor, policies: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The cross-entropy over the legal moves, and the squared error of those values that have a target."""
    log_shares = logits.float().masked_fill(policies < 0, -1e9).log_softmax(1)
    errors = torch.where(targets.isnan(), 0, values.float() - targets)
    return -(policies.clamp(min=0) * log_shares).sum(1).mean(), errors.square().mean()
