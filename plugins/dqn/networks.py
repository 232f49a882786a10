"""The Q-networks of an ensemble: the default, whose members run as one, and the members of any other."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self, cast

import torch
from torch import Tensor, nn

from framework import Environment, derive_seed

from ..neural import Model
from .layers import Convolution, Dense
from .options import DqnOptions


class Ensemble(nn.Module, ABC):
    """Independent members, which map [members, batch, flat observation] to [members, batch, actions]."""

    members: int
    shape: list[int]  # of one observation
    actions: int
    design: dict[str, Any]  # plain data, from which `build` makes it again

    @staticmethod
    def of(env: Environment, options: DqnOptions, seed: int) -> "Ensemble":
        """The untrained ensemble that the options ask for."""
        if options.network is None:
            sizes = list(env.observation_shape), env.actions, options.channels, options.hidden
            return QNetwork(options.members, *sizes, options.dueling, seed)
        return SeparateMembers(
            [
                Model.of(options.network, env, has_value=False, seed=derive_seed(seed, index), member=index)
                for index in range(options.members)
            ]
        )

    @staticmethod
    def build(**design: Any) -> "Ensemble":
        if "models" in design:
            return SeparateMembers([Model(**model) for model in design["models"]])
        return QNetwork(**design)

    @abstractmethod
    def member(self, index: int) -> "Ensemble":
        """One member, as an ensemble of one."""

    @abstractmethod
    def clip_gradients(self, max_norm: float) -> None:
        """Limits the norm of each member's gradient on its own, so that the members stay independent."""


class QNetwork(Ensemble):
    """The default: convolutions if there are `channels`, then dense layers. All members run at once."""

    def __init__(
        self,
        members: int,
        shape: list[int],
        actions: int,
        channels: list[int],
        hidden: list[int],
        dueling: bool,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.members, self.shape, self.actions, self.dueling = members, shape, actions, dueling
        self.design = {"members": members, "shape": shape, "actions": actions}
        self.design |= {"channels": channels, "hidden": hidden, "dueling": dueling}
        generator = torch.Generator().manual_seed(seed)
        layers: list[Dense] = []
        for width in channels:
            layers.append(Convolution(members, shape, width, generator))
            shape = [width, *(math.ceil(side / 2) for side in shape[1:])]
        for width in [*hidden, actions + dueling]:
            layers.append(Dense(members, math.prod(shape), width, generator))
            shape = [width]
        self.layers = cast(Sequence[Dense], nn.ModuleList(layers))

    def forward(self, observations: Tensor) -> Tensor:
        *hidden, last = self.layers
        features = observations
        for layer in hidden:
            features = layer(features).relu_()
        outputs: Tensor = last(features).float()
        if not self.dueling:
            return outputs
        value, advantages = torch.split(outputs, [1, self.actions], dim=-1)
        return advantages + (value - advantages.mean(-1, keepdim=True))

    def train(self, mode: bool = True) -> Self:
        """No layer depends on the mode, and telling each would take a tenth of a small update."""
        return self

    def member(self, index: int) -> Ensemble:
        network = Ensemble.build(**self.design | {"members": 1})
        network.load_state_dict({name: part[index, None] for name, part in self.state_dict().items()})
        return network

    def clip_gradients(self, max_norm: float) -> None:
        gradients = [
            own.grad for layer in self.layers for own in (layer.weight, layer.bias) if own.grad is not None
        ]
        by_layer = torch.stack([torch.linalg.vector_norm(gradient, dim=(1, 2)) for gradient in gradients])
        norms = torch.linalg.vector_norm(by_layer, dim=0)
        if max(norms.tolist()) > max_norm:
            factors = (max_norm / norms).clamp(max=1).view(-1, 1, 1)
            for gradient in gradients:
                gradient.mul_(factors)


class SeparateMembers(Ensemble):
    """A module of `learner.network` for each member. They run one after another, so any module will do."""

    def __init__(self, models: list[Model]) -> None:
        super().__init__()
        self.models = nn.ModuleList(models)
        task = models[0].task
        self.members, self.shape, self.actions = len(models), list(task.shape), task.actions
        self.design = {"models": [model.design for model in models]}

    def forward(self, observations: Tensor) -> Tensor:
        values = [model(own) for model, own in zip(self.models, observations, strict=True)]
        return torch.stack(values).float()

    def member(self, index: int) -> Ensemble:
        model = self.models[index]
        assert isinstance(model, Model)
        return SeparateMembers([model])

    def clip_gradients(self, max_norm: float) -> None:
        for model in self.models:
            nn.utils.clip_grad_norm_(model.parameters(), max_norm)
