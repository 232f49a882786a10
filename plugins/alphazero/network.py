"""Any network as AlphaZero holds it: with values from -1 to 1, and fit to guide a search."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from framework import Environment, UsageError, notify
from framework.compiled import Array

from ..neural import Model, Network

BATCH_STEP = 8  # torch prepares a convolution anew for each size of batch, so sizes are rounded up

# glibc hands freed memory back to the system, and every batch would fault its pages in again. Once it has
# freed one block of this size, it keeps twice as much.
np.empty(30 * 2**20, np.uint8)


class PolicyValueNetwork(Model):
    """Its `body` may run inside the compiled search. It then has a `leaf_evaluation` and a `publish`."""

    def __init__(self, *arguments: Any, trained_on: dict[str, Any] | None = None, **design: Any) -> None:
        """It takes what a `Model` takes, and the config of the environment that it is `trained_on`."""
        super().__init__(*arguments, **design)
        self.design["trained_on"], self._mentioned = trained_on, ""
        self.leaf_evaluation = getattr(self.body, "leaf_evaluation", None)

    @classmethod
    def for_game(cls, network: Network, env: Environment, seed: int = 0) -> Self:
        """An untrained one, as the recipe `network` builds it for `env`."""
        model = cls.of(network, env, has_value=True, seed=seed)
        model.design["trained_on"] = env.config()
        model.publish()
        return model

    def publish(self) -> None:
        """Call it after the weights have changed. Compiled searches read a copy, which this renews."""
        if self.leaf_evaluation:
            self.body.publish()  # type: ignore[operator]

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """From flat observations to logits [batch, actions] and the mover's values [batch]."""
        logits, values = super().forward(observations)
        return logits.float(), values.float().tanh()

    @torch.inference_mode()
    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        """`forward` for a search, from arrays to arrays."""
        count, inputs = len(observations), torch.from_numpy(observations)
        if count > BATCH_STEP:
            inputs = functional.pad(inputs, (0, 0, 0, -count % BATCH_STEP))
        logits, values = self.forward(inputs.to(next(self.parameters()).device))
        return logits.cpu().numpy()[:count], values.cpu().numpy()[:count]

    def check(self, env: Environment) -> None:
        trained, config = self.design["trained_on"], env.config()
        if env.name != trained["name"]:
            raise UsageError(f"The network was trained on {trained['name']}, not on {env.name}.")
        had = " ".join(f"env.{key}={value}" for key, value in trained.items() if config.get(key) != value)
        if (tuple(env.observation_shape), env.actions) != (tuple(self.task.shape), self.task.actions):
            raise UsageError(f"The network was trained on another board. It had {had}.")
        if had and had != self._mentioned:  # another komi, say, which a Go program is free to choose
            notify(f"The network was trained under other rules, so it may play badly. It had {had}.")
            self._mentioned = had
