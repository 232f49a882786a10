"""The options of alphazero."""

from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from framework import FullPath

from ..neural import HardwareOptions


class AlphaZeroOptions(HardwareOptions):
    games: int = Field(ge=0, le=10**12)
    records: FullPath | None
    record_passes: int = Field(ge=1, le=10_000)

    self_play: dict[str, Any]
    play: dict[str, Any]
    worlds: int = Field(ge=1, le=65_536)
    random_moves: float = Field(ge=0, le=1)

    channels: int = Field(ge=1, le=4096)
    blocks: int = Field(ge=0, le=100)

    replay_size: int = Field(ge=1)
    reuse: float = Field(gt=0, le=10_000)
    batch_size: int = Field(ge=1, le=65_536)
    learning_rate: float = Field(gt=0, le=1)
    weight_decay: float = Field(ge=0, le=1)
    td_lambda: float = Field(ge=0, le=1)

    curve_points: int = Field(ge=0, le=10_000)
    curve_games: int = Field(ge=2, le=10_000)
    curve_simulations: int = Field(ge=1, le=10**6)
    curve_opponents: list[Annotated[int, Field(ge=1, le=10**9)]]

    @field_validator("self_play", "play", mode="before")
    @classmethod
    def _is_no_bare_name(cls, search: object, info: ValidationInfo) -> object:
        if isinstance(search, str):  # it would lose the budget too
            raise ValueError(f"Write learner.{info.field_name}.name={search}")
        return search

    @model_validator(mode="after")
    def _replay_holds_a_move_of_each_game(self) -> Self:
        if self.replay_size < self.worlds:
            raise ValueError(f"learner.replay_size must be at least learner.worlds, {self.worlds}")
        return self
