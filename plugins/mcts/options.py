"""The options of the tree searches."""

from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator, model_validator

from framework import FullPath, Options, part_of

from .evaluation import Evaluation, HeuristicMixOptions
from .evaluation.network import NetworkOptions
from .part import Part
from .playout import Playout
from .root import RecommendingOptions
from .root.priors import ExploringOptions
from .scale import WIN_OR_LOSE
from .selection.grave import GraveRuleOptions

DEFAULT_ITERATIONS = 1000


class SearchOptions(Options):
    iterations: int | None = Field(ge=1, le=10**15)
    seconds: float | None = Field(gt=0)
    megabytes: int = Field(ge=1, le=200_000)  # nodes are numbered in 32 bits
    exploration: float = Field(ge=0, le=1e30)
    # The YAML's default is null. A config stored without this option was searched as if it stated this range.
    return_range: tuple[float, float] | None = WIN_OR_LOSE
    solver: bool | None = False  # these two are on by None wherever the environment allows it
    reuse: bool | None = False
    # None is the planner's own part.
    selection: Annotated[Part | None, part_of("selection")] = None
    playout: Annotated[Part | None, part_of("playout")] = None
    backup: Annotated[Part | None, part_of("backup")] = None
    root: Annotated[Part | None, part_of("root")] = None
    evaluation: Annotated[Evaluation | None, part_of("evaluation")] = None

    @field_validator("return_range", mode="before")
    @classmethod
    def _is_a_rising_pair(cls, ends: object) -> object:
        match ends:
            case None:
                return ends
            case [int() | float() as low, int() | float() as high] if low < high:
                return ends
        raise ValueError("Give the lowest and the highest return, as in [-1,1]")

    @model_validator(mode="before")
    @classmethod
    def _has_a_budget(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A default in the YAML would cap every search that asks for seconds."""
        if values.get("iterations") is None and values.get("seconds") is None:
            return {**values, "iterations": DEFAULT_ITERATIONS}
        return values


class AnytimeOptions(RecommendingOptions, SearchOptions):
    pass


class GraveOptions(HeuristicMixOptions, GraveRuleOptions, AnytimeOptions):
    @field_validator("heuristic_share", mode="before")
    @classmethod
    def _suits_the_playout(cls, share: object, info: ValidationInfo) -> object:
        usual = getattr(info.data.get("playout"), "heuristic_share", Playout.heuristic_share)
        return usual if share is None else share


class GuidedOptions(ExploringOptions, NetworkOptions, SearchOptions):
    network: FullPath | None


class GumbelOptions(GuidedOptions):
    considered: int | None = Field(ge=1, le=10**6)
    value_scale: float = Field(ge=0, le=1e6)
    least_spread: float | None = Field(ge=1e-8)
    full: bool
