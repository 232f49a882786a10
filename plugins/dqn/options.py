"""The schemas of the DQN learners. conf/learner/dqn_ensemble.yaml explains each option.

A default here is for a stored config that lacks the option.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from framework import Options

from ..neural import EpisodicOptions

Voting = Literal["product", "mean_q"]
Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=8192)]


class EnsembleOptions(Options):
    """A class of their own, so that they are checked before `worlds`, which depends on them."""

    members: int = Field(ge=1, le=64)
    voting: Voting


class DqnOptions(EpisodicOptions, EnsembleOptions):
    hidden: list[Width] = Field(max_length=16)
    channels: list[Width] = Field(max_length=8)
    dueling: bool
    upright: bool

    round_moves: int = Field(ge=1, le=100_000)
    round_updates: int = Field(ge=1, le=100_000)
    warmup_steps: int = Field(ge=0)
    replay_size: int = Field(ge=4)
    batch_size: int = Field(ge=1, le=65_536)

    prioritised: bool = False
    priority_exponent: Share = 0.6
    importance_exponent: Share = 0.4

    discount: Share | None
    n_step: int = Field(ge=1, le=1000)
    double: bool
    reward_scale: float = Field(gt=0)
    target_updates: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    final_learning_rate: float | None = Field(ge=0)
    max_gradient_norm: float | None = Field(gt=0)
    averaging: int | None = Field(None, ge=1)

    epsilon: Share
    exploration_share: Share
    random_repeats: int = Field(1, ge=1, le=10_000)
    stuck_memory: bool

    @property
    def replay_rows(self) -> int:
        """No more than the run can fill: a move takes a row, and so does the start of an episode."""
        return min(self.replay_size, 2 * (self.steps + self.worlds * self.round_moves))

    @property
    def updates(self) -> int:
        rounds = max(0, self.steps - self.warmup_steps) // (self.worlds * self.round_moves) + 1
        return rounds * self.round_updates

    def epsilon_at(self, progress: float) -> float:
        """The share of random moves, once this share of the steps has been played."""
        if progress >= self.exploration_share:
            return self.epsilon
        return 1 - (1 - self.epsilon) * progress / self.exploration_share

    def rate_factor(self, progress: float) -> float:
        """The learning rate over its first value: 1 for half of the run, then falling in a line."""
        if self.final_learning_rate is None:
            return 1
        return 1 - max(0, 2 * progress - 1) * (1 - self.final_learning_rate / self.learning_rate)

    @field_validator("worlds")
    @classmethod
    def _equal_shares(cls, worlds: int, info: ValidationInfo) -> int:
        members = info.data.get("members", 1)
        return -(-worlds // members) * members


class DistillOptions(DqnOptions):
    teacher: dict[str, Any] | str
    td: bool
    temperature: float = Field(ge=1e-4)

    @field_validator("teacher")
    @classmethod
    def _from_anywhere(cls, teacher: dict[str, Any] | str) -> dict[str, Any] | str:
        if isinstance(teacher, str) and (folder := Path(teacher).expanduser()).exists():
            return str(folder.resolve())
        return teacher
