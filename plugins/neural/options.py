"""Options that every neural learner has. Checking the defaults does not import torch."""

from typing import Literal

from framework import Options, UsageError


class HardwareOptions(Options):
    accelerator: Literal["cpu", "cuda", "mps", "auto"]
    precision: Literal["32-true", "bf16-mixed"]

    def check_hardware(self) -> None:
        if self.accelerator in ("cuda", "mps"):
            import torch

            if not getattr(torch, self.accelerator).is_available():
                raise UsageError(f"This machine has no {self.accelerator}. Set learner.accelerator=cpu.")
