"""The network `mlp`: dense layers, after any convolutions."""

import math
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field
from torch import Tensor, nn

from framework import Environment, Options, UsageError

from .network import Network, Task
from .options import check_memory

Width = Annotated[int, Field(ge=1, le=8192)]
ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
POLICY_GAIN = 0.01  # so that the first policy is almost uniform


class MlpOptions(Options):
    hidden: list[Width] = Field([64, 64], max_length=16)
    channels: list[Width] = Field([], max_length=8)
    activation: Literal["relu", "tanh"] = "relu"


class Mlp(Network):
    """The convolutions are 3x3, of stride 2. A value gets dense layers of its own."""

    options: MlpOptions

    def check(self, env: Environment) -> None:
        super().check(env)
        if self.options.channels and len(env.observation_shape) != 3:
            raise UsageError(
                f"Convolutions need planes, and this {env.name} gives a flat observation. Set channels=[]."
            )

    def build(self, task: Task) -> nn.Module:
        channels, activation = self.options.channels, ACTIVATIONS[self.options.activation]
        planes = [task.shape[0], *channels]
        cells = math.prod(math.ceil(side / 2 ** len(channels)) for side in task.shape[1:])
        widths = [planes[-1] * cells, *self.options.hidden]
        weights = 9 * sum(map(math.prod, pairwise(planes))) + 2 * sum(map(math.prod, pairwise(widths)))
        check_memory({"the network's hidden or channels": 16 * weights})  # with gradients and Adam's moments

        def dense(outputs: int, gain: float) -> nn.Sequential:
            layers = [own for sizes in pairwise(widths) for own in (_linear(*sizes, 2**0.5), activation())]
            return nn.Sequential(*layers, _linear(widths[-1], outputs, gain))

        convolutions = [
            own for sizes in pairwise(planes) for own in (nn.Conv2d(*sizes, 3, 2, padding=1), activation())
        ]
        features = nn.Sequential(*convolutions, nn.Flatten())
        if task.has_value:
            return ActorCritic(features, dense(task.actions, POLICY_GAIN), dense(1, 1))
        return nn.Sequential(features, dense(task.actions, 1))


class ActorCritic(nn.Module):
    def __init__(self, features: nn.Module, actor: nn.Module, critic: nn.Module) -> None:
        super().__init__()
        self.features, self.actor, self.critic = features, actor, critic

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(observations)
        return self.actor(features), self.critic(features)


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
