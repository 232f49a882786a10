"""The schemas of the DQN learners. conf/learner/dqn_ensemble.yaml explains each option."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..neural.options import HardwareOptions

Voting = Literal["product", "mean_q"]
Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=8192)]


class DqnOptions(HardwareOptions):
    steps: int = Field(ge=1, le=10**12)
    members: int = Field(ge=1, le=64)
    voting: Voting

    hidden: list[Width] = Field(max_length=16)
    channels: list[Width] = Field(max_length=8)
    dueling: bool
    upright: bool

    worlds: int = Field(ge=1, le=65_536)
    round_moves: int = Field(ge=1, le=100_000)
    round_updates: int = Field(ge=1, le=100_000)
    warmup_steps: int = Field(ge=0)
    replay_size: int = Field(ge=4)
    batch_size: int = Field(ge=1, le=65_536)

    discount: Share
    n_step: int = Field(ge=1, le=1000)
    double: bool
    reward_scale: float = Field(gt=0)
    target_updates: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    final_learning_rate: float | None = Field(ge=0)
    max_gradient_norm: float | None = Field(gt=0)

    epsilon: Share
    exploration_share: Share
    stuck_memory: bool

    curve_points: int = Field(ge=0, le=10_000)
    curve_episodes: int = Field(ge=1, le=10_000)

    @model_validator(mode="after")
    def _members_share_worlds_equally(self) -> Self:
        self.__dict__["worlds"] = -(-self.worlds // self.members) * self.members
        return self
