"""Options that every neural learner has. Checking the defaults does not import torch."""

import os
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_serializer, field_validator

from framework import Options, UsageError, part_of

from .network import Network, as_network
from .trainer_options import TARGET, Accelerator, Precision, TrainerOptions, stored

MAX_GIGABYTES = 16
GPU_BACKENDS = {"gpu": ("cuda", "mps"), "cuda": ("cuda",), "mps": ("mps",)}  # by Lightning's names


class NeuralOptions(Options):
    network: Annotated[Network | None, part_of("network")] = None
    trainer: dict[str, Any] = Field(default_factory=dict)
    curve_points: int = Field(ge=0, le=10_000)
    accelerator: Accelerator
    precision: Precision

    @property
    def trainer_settings(self) -> dict[str, Any]:
        """The arguments of Lightning's Trainer. Those under `trainer` win over their two short forms."""
        return {"accelerator": self.accelerator, "precision": self.precision, **self.trainer}

    def check_hardware(self) -> None:
        """Refuses an accelerator that is not there, and whatever else the Trainer cannot be made from."""
        accelerator = self.trainer_settings["accelerator"]
        if backends := GPU_BACKENDS.get(accelerator):
            import torch

            if not any(getattr(torch, backend).is_available() for backend in backends):
                key = "trainer.accelerator" if "accelerator" in self.trainer else "accelerator"
                raise UsageError(f"This machine has no {accelerator}. Set learner.{key}=cpu.")
        if self.trainer:
            from .trainer import check_settings

            check_settings(self.trainer_settings, has_curves=self.curve_points > 0)

    def reaching_out(self) -> tuple[str, ...]:
        """A callback or a profiler that is given by name is imported."""
        named = [*self.trainer.get("callbacks", ()), self.trainer.get("profiler")]
        return ("trainer",) if any(isinstance(own, dict) and TARGET in own for own in named) else ()

    @field_validator("network", mode="before")
    @classmethod
    def _takes_a_module(cls, network: object) -> object:
        return as_network(network)

    @field_validator("trainer")
    @classmethod
    def _is_for_lightning(cls, trainer: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        checked = TrainerOptions.checked(trainer, f"{info.context or ''}trainer.")
        return {key: value for key, value in checked if key in trainer and value is not None}

    @field_serializer("trainer", when_used="json")
    def _without_objects(self, trainer: dict[str, Any]) -> object:
        return stored(trainer)


class EpisodicOptions(NeuralOptions):
    """Of a learner that plays the episodes of one player."""

    steps: int = Field(ge=1, le=10**12)
    worlds: int = Field(ge=1, le=65_536)
    curve_episodes: int = Field(ge=1, le=10_000)
    keep_best: bool = False

    @field_validator("keep_best")
    @classmethod
    def _has_a_curve(cls, keep_best: bool, info: ValidationInfo) -> bool:
        if keep_best and info.data.get("curve_points") == 0:
            raise ValueError("The best agent is chosen on the curve. Set learner.curve_points above 0")
        return keep_best


def check_memory(needed: Mapping[str, float]) -> None:
    """Refuse what would not fit. `needed` gives the bytes of each part, by the options that lower them."""
    limit, whose = MAX_GIGABYTES * 1e9, "the limit is"
    if hasattr(os, "sysconf") and (own := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")) < limit:
        limit, whose = own, "this machine has"
    if (total := sum(needed.values())) > limit:
        largest = max(needed, key=needed.__getitem__)
        raise UsageError(f"That needs {total / 1e9:,.1f} GB, and {whose} {limit / 1e9:.3g}. Lower {largest}.")
