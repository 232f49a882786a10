"""Distillation: a student plays its own episodes, and learns to choose as its teacher would."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from framework import Environment, Run

from .agent import QAgent
from .module import DqnModule
from .options import DistillOptions
from .replay import Transitions
from .values import divergence


class DistillModule(DqnModule):
    options: DistillOptions

    def __init__(self, env: Environment, options: DistillOptions, run: Run, teacher: QAgent) -> None:
        # The student stands the same way up as its teacher, so that one view serves both.
        super().__init__(env, options, run, teacher.upright, soft_targets=env.actions)
        self.agent.teacher = self._teacher = teacher
        self.is_small = False  # the teacher is consulted at every move

    def soft_targets(self) -> NDArray[np.float32]:
        """The teacher's policy, asked once per state however often the state is replayed."""
        _, votes = self._teacher.consult(self.collector.view)
        return (votes / self.options.temperature).softmax(-1).numpy()

    def loss(self, batch: Transitions[Tensor], values: Tensor, targets: Tensor) -> Tensor:
        copying = divergence(batch.soft_targets, values / self.options.temperature, batch.masks)
        return copying + super().loss(batch, values, targets) if self.options.td else copying
