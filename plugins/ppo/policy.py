"""The network of PPO, between the scales of what goes in and of what comes out."""

from typing import Any

import torch
from torch import Tensor, nn

from ..neural import Model, legal_only

MAX_DEVIATIONS = 10.0  # of a standardised observation


class Moments(nn.Module):
    """The running mean and standard deviation of each column of the rows that it has seen."""

    count: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.register_buffer("count", torch.zeros((), dtype=torch.int64))
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(shape))

    def add(self, rows: Tensor) -> None:
        self.count += len(rows)
        share, shift = len(rows) / int(self.count), rows.mean(0) - self.mean
        within = torch.lerp(self.deviation.square(), rows.var(0, correction=0), share)
        self.deviation = (within + share * (1 - share) * shift.square()).sqrt().clamp(min=1e-4)
        self.mean += share * shift

    def standardised(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.deviation

    def unstandardised(self, rows: Tensor) -> Tensor:
        return rows * self.deviation + self.mean


class Policy(nn.Module):
    """Its values are standardised by the returns so far, so that the scale of the rewards does not matter."""

    def __init__(self, model: Model | dict[str, Any], normalize_observations: bool) -> None:
        """`model` may be a model's design."""
        super().__init__()
        self.model = model if isinstance(model, Model) else Model(**model)
        self.design = {"model": self.model.design, "normalize_observations": normalize_observations}
        self.observations = Moments(self.model.task.inputs) if normalize_observations else None
        self.returns = Moments()

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities [batch, actions], far below zero where illegal; standardised values [batch]."""
        if self.observations is not None:
            observations = self.observations.standardised(observations).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        logits, values = self.model(observations)
        return legal_only(logits.float(), masks).log_softmax(-1), values.float()
