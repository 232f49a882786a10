"""The built-in choices of `learner.network`. Naming one does not import torch."""

import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, model_validator

from framework import Environment, Need, Options

from ..neural import Network, Task
from .sparse.vectors import FLOATS, SHORTS
from .sparse.windows import Windows, find_windows, sample_planes

if TYPE_CHECKING:
    from torch import nn

LEAST_USEFUL_LENGTH = 3
BINARY_PLANES = Need(
    "observations that are planes of 0 and 1",
    lambda env: len(env.observation_shape or ()) == 3 and bool(np.isin(sample_planes(env), (0, 1)).all()),
)


class BoardNetwork(Network):
    """Scores each move at the cells that the game's `move_cells` names. Other games' moves have none."""

    def survey(self, env: Environment) -> dict[str, Any]:
        no_cells = np.zeros(env.actions, int), np.full((env.actions, 1), -1)
        kinds, cells = env.move_cells() if hasattr(env, "move_cells") else no_cells
        return {"kinds": kinds.tolist(), "cells": cells.tolist()}


class ResidualOptions(Options):
    channels: int = Field(32, ge=1, le=4096)
    blocks: int = Field(3, ge=0, le=100)  # of two convolutions each


class Residual(BoardNetwork):
    """A tower of convolutions, as in the published AlphaZero."""

    options: ResidualOptions

    def build(self, task: Task) -> "nn.Module":
        from .residual import ResidualNetwork

        return ResidualNetwork(task, self.options.channels, self.options.blocks)

    def training_bytes(self, env: Environment, batch_size: int) -> int:
        """About what its weights and activations take."""
        channels, shape = self.options.channels, env.observation_shape
        cells = math.prod(shape[1:]) if len(shape) == 3 else 1
        return 16 * (2 * self.options.blocks + 1) * channels * (9 * channels + batch_size * cells)


class SparseOptions(Options):
    width: int = Field(64, ge=SHORTS, le=1024, multiple_of=SHORTS)  # of the first layer
    hidden: int = Field(32, ge=FLOATS, le=1024, multiple_of=FLOATS)  # units between that and the value
    lines: bool = True
    patches: bool = True

    @model_validator(mode="after")
    def _has_windows(self) -> Self:
        if not (self.lines or self.patches):
            raise ValueError("The network needs lines or patches")
        return self


class Sparse(BoardNetwork):
    """A small network over the patterns in lines and patches of cells. It runs inside the compiled search."""

    options: SparseOptions
    needs = (BINARY_PLANES,)
    is_compiled = True  # its module has a `leaf_evaluation`, so other options suit it

    def survey(self, env: Environment) -> dict[str, Any]:
        windows = find_windows(env, self.options.lines, self.options.patches)
        return super().survey(env) | {"windows": windows._asdict()}

    def build(self, task: Task) -> "nn.Module":
        from .sparse.network import SparseNetwork

        return SparseNetwork(
            task, Windows(**task.details["windows"]), self.options.width, self.options.hidden
        )


def usual_network(env: Environment) -> Network:
    """The sparse one for a board game, unless its windows are too short to show a shape."""
    if not (hasattr(env, "grid") and BINARY_PLANES.is_met(env)):
        return Residual()
    return (
        Sparse() if find_windows(env, lines=True, patches=True).length >= LEAST_USEFUL_LENGTH else Residual()
    )
