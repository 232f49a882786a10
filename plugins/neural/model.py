"""A network as a learner holds it: seeded, checked, and able to say how it is built again."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Self

import torch
from torch import Tensor, nn

from framework import Environment, UsageError

from .files import storable
from .network import Network, Task, stored_network

TRIAL_BATCHES = (3, 1)  # a batch of one reveals a careless squeeze()


class Model(nn.Module):
    """`body` is the module that the network built. A model is in evaluation mode unless it is learning."""

    def __init__(
        self,
        network: Network | Mapping[str, Any],
        task: Task | Mapping[str, Any],
        seed: int = 0,
        member: int = 0,
    ) -> None:
        """`network` and `task` may be the plain data of `design`. `member` is its place in an ensemble."""
        super().__init__()
        network = network if isinstance(network, Network) else stored_network(network)
        self.task = task if isinstance(task, Task) else Task(**task)
        self.design: dict[str, Any] = {"network": network.config(), "task": asdict(self.task)}
        self._name = network.name
        with seeded(seed):
            self.body = network.build_member(self.task, member)
            if not isinstance(self.body, nn.Module):
                raise UsageError(f"The build of the network {self._name} must return an nn.Module.")
            self.eval()
            self._try_out()

    @classmethod
    def of(cls, network: Network, env: Environment, has_value: bool, seed: int = 0, member: int = 0) -> Self:
        """A new model for `env`. It `has_value` if it is to give the state's value beside the actions'."""
        network.check(env)
        details = storable(network.survey(env), f"The survey of the network {network.name}")
        task = Task(tuple(map(int, env.observation_shape)), int(env.actions), has_value, details)
        return cls(network, task, seed, member)

    def forward(self, observations: Tensor) -> Any:
        """From flat observations to [batch, actions], or to that and the values [batch] if there are any."""
        outputs = self.body(observations.reshape(-1, *self.task.shape))
        if not self.task.has_value:
            return outputs
        logits, values = (outputs[:, :-1], outputs[:, -1]) if isinstance(outputs, Tensor) else outputs
        return logits, values.reshape(-1)

    def _try_out(self) -> None:
        task = self.task
        for rows in TRIAL_BATCHES:
            given = f"observations of the shape {[rows, *task.shape]}"
            try:
                with torch.no_grad():
                    found = _shapes(self.body(torch.zeros(rows, *task.shape)))
            except (RuntimeError, ValueError, IndexError, TypeError) as error:
                raise UsageError(f"The network {self._name} cannot take {given}: {error}") from None
            pairs = [([rows, task.actions], value) for value in ([rows], [rows, 1])] if task.has_value else []
            if found not in ([rows, task.outputs], *pairs):
                wanted = f"{[rows, task.outputs]}: a number for each of {task.actions} actions"
                wanted += f", and then the value; or the pair {pairs[0]}" if pairs else ""
                raise UsageError(
                    f"The network {self._name} turns {given} into {found}. It must give {wanted}."
                )
        if not any(own.requires_grad for own in self.parameters()):
            raise UsageError(f"The network {self._name} has no parameter to train.")
        if extras := [own for own in self.state_dict().values() if not isinstance(own, Tensor)]:
            storable(extras, f"The extra state of the network {self._name}")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's generator starts from the `seed`, and is put back afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def _shapes(outputs: object) -> object:
    if isinstance(outputs, tuple | list):
        return tuple(map(_shapes, outputs))
    return list(outputs.shape) if isinstance(outputs, Tensor) else f"a {type(outputs).__name__}"
