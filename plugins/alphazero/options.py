"""The options of alphazero."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from framework import FullPath

from ..neural import NeuralOptions


class AlphaZeroOptions(NeuralOptions):
    games: int | None = Field(ge=0, le=10**12)
    records: FullPath | None
    record_passes: int = Field(ge=1, le=10_000)

    self_play: dict[str, Any]
    play: dict[str, Any]
    worlds: int = Field(ge=1, le=65_536)
    random_moves: float = Field(ge=0, le=1)

    channels: int | None = Field(ge=1, le=4096)
    blocks: int | None = Field(ge=0, le=100)

    replay_size: int | None = Field(ge=1)
    reuse: float | None = Field(gt=0, le=10_000)
    batch_size: int | None = Field(ge=1, le=65_536)
    learning_rate: float | None = Field(gt=0, le=1)
    weight_decay: float = Field(ge=0, le=1)
    td_lambda: float | None = Field(ge=0, le=1)

    curve_points: int = Field(ge=0, le=10_000)
    curve_games: int = Field(ge=2, le=10_000)
    curve_simulations: int = Field(ge=1, le=10**6)
    curve_opponents: list[Annotated[int, Field(ge=1, le=10**9)]]
    curve_file: FullPath | None = None

    # What null stands for, with a `compiled` network and with a `batched` one.
    usual: dict[Literal["compiled", "batched"], dict[str, Any]] = Field(default_factory=dict)

    @field_validator("self_play", "play", mode="before")
    @classmethod
    def _is_no_bare_name(cls, search: object, info: ValidationInfo) -> object:
        if isinstance(search, str):  # it would lose the budget too
            raise ValueError(f"Write learner.{info.field_name}.name={search}")
        return search

    @model_validator(mode="after")
    def _replay_holds_a_move_of_each_game(self) -> Self:
        if (self.replay_size or self.worlds) < self.worlds:
            raise ValueError(f"learner.replay_size must be at least learner.worlds, {self.worlds}")
        return self

    @model_validator(mode="after")
    def _names_one_network(self) -> Self:
        if self.network and (self.channels, self.blocks) != (None, None):
            raise ValueError(
                "learner.channels and blocks select the residual network. Drop them or learner.network"
            )
        return self


class SettledOptions(AlphaZeroOptions):
    """Those that a training runs with, in which the usual values have replaced null."""

    games: int
    replay_size: int
    reuse: float
    batch_size: int
    learning_rate: float
    td_lambda: float
