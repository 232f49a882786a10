"""The base of the neural learners."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from framework import Agent, Environment, Learner

from .options import NeuralOptions

NETWORK = "network.pt"


class NeuralLearner(Learner):
    """To change how it trains, subclass its Lightning module, and make that a subclass's `module`."""

    options: NeuralOptions
    module: ClassVar[type | str]  # or "package.module:Class", so that a config is checked without Lightning
    agent_class: ClassVar[str]  # as "package.module:Class". It has `save(path)` and `load(path)`.
    curve_labels: ClassVar[Mapping[str, str]] = {  # the names of the report's axes
        "step": "environment steps",
        "return": "return of an episode",
        "length": "moves of an episode",
        "steps_per_second": "steps a second",
    }

    @classmethod
    def module_class(cls) -> Any:
        return pkgutil.resolve_name(cls.module) if isinstance(cls.module, str) else cls.module

    def import_libraries(self) -> None:
        """A run calls it before it starts the clock of learning."""
        self.module_class()

    def check(self, env: Environment) -> None:
        super().check(env)
        self.options.check_hardware()

    @classmethod
    def save(cls, agent: Agent, folder: Path) -> None:
        pkgutil.resolve_name(cls.agent_class).save(agent, folder / NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Agent:
        return pkgutil.resolve_name(cls.agent_class).load(folder / NETWORK)
