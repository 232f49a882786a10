"""The kind of part `network`: a recipe for an `nn.Module`. Naming one does not import torch."""

import copy
import math
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar

from framework import Environment, Part, UsageError
from framework.registry import registry

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Task:
    """What a network is for. It is plain data, since a saved network is built again without its environment.

    The module is given observations [batch, *shape]. It returns [batch, outputs]: a number for each action,
    and then, if the task `has_value`, the state's value. It may return those two apart, as a pair.
    """

    shape: tuple[int, ...]  # of one observation
    actions: int
    has_value: bool
    details: dict[str, Any] = field(default_factory=dict)  # from `Network.survey`

    @property
    def inputs(self) -> int:
        return math.prod(self.shape)

    @property
    def outputs(self) -> int:
        return self.actions + self.has_value


class Network(Part, ABC):
    """What `learner.network` names. A plugin offers its own by the hook `playout_networks`."""

    kind = "network"

    @abstractmethod
    def build(self, task: Task) -> "nn.Module":
        """A new module for the `task`. Torch's generator has been seeded from the run's seed."""

    def build_member(self, task: Task, member: int) -> "nn.Module":
        """The module of an ensemble's `member`, counted from 0. Each has a seed of its own."""
        return self.build(task)

    def survey(self, env: Environment) -> dict[str, Any]:
        """What else `build` needs to know of the environment, as plain data. It becomes `task.details`."""
        return {}


class _GivenModule(Network):
    """Training works on copies, so the user's object never changes."""

    # Under such a name its weights stay out of the run's fingerprint. A script draws new ones at each start.
    __original__: ClassVar[Any]

    def build(self, task: Task) -> "nn.Module":
        return copy.deepcopy(self.__original__)

    def build_member(self, task: Task, member: int) -> "nn.Module":
        """Members must differ, so all but the first draw new weights for the layers that are not frozen."""
        module = self.build(task)
        for layer in reversed([*module.modules()]) if member else ():  # a parent's choice comes last
            if hasattr(layer, "reset_parameters") and all(own.requires_grad for own in layer.parameters()):
                layer.reset_parameters()  # type: ignore[operator]
        return module


def as_network(given: object) -> object:
    """An `nn.Module` becomes a network that is named for its class and its layers. All else is left alone."""
    torch = sys.modules.get("torch")
    if torch and isinstance(given, type) and issubclass(given, torch.nn.Module):
        raise UsageError(f"The network is the class {given.__name__}. Make an object of it.")
    if not (torch and isinstance(given, torch.nn.Module)):
        return given
    layers = re.sub(
        r"0x[0-9a-f]+", "", repr((given, [*given.state_dict()], [*map(_settings, given.modules())]))
    )
    name = f"{type(given).__name__}_{sha256(layers.encode()).hexdigest()[:6]}"
    classes = tuple(dict.fromkeys(map(type, given.modules())))  # their code does count in the fingerprint
    return type(name, (_GivenModule,), {"__original__": given, "classes": classes})()


def _settings(layer: "nn.Module") -> list[tuple[str, object]]:
    """Its plain attributes, such as an activation function. They shape its outputs, and are not saved."""

    def described(value: object) -> object:
        if isinstance(value, FunctionType) and value.__name__ == "<lambda>":
            return value.__code__.co_names, value.__code__.co_consts, value.__code__.co_code
        return getattr(value, "__qualname__", value)

    public = sorted(name for name in vars(layer) if name != "training" and not name.startswith("_"))
    return [(name, described(vars(layer)[name])) for name in public]


def stored_network(config: Mapping[str, Any]) -> Network:
    """The network that a saved agent names: a plugin's, or one that this program has defined."""
    name, options = config["name"], {key: value for key, value in config.items() if key != "name"}
    if name in registry().offers[Network.kind]:
        return registry().build(Network.kind, config, stored_in=Path("the agent's file"))
    if defined := [own for own in _descendants(Network) if own.__name__ == name]:
        return defined[-1](**options)
    raise UsageError(
        f"The agent's network, {name}, is unknown here. Install the plugin that offers it. If it was an "
        "object from Python, give it again, as in framework.run(agent=FOLDER, learner=LEARNER)."
    )


def _descendants(base: Any) -> Iterator[Any]:
    for child in base.__subclasses__():
        yield child
        yield from _descendants(child)
