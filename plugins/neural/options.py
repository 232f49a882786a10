"""Options that every neural learner has. Checking them does not import torch."""

from typing import Literal

from framework import Options


class HardwareOptions(Options):
    accelerator: Literal["cpu", "cuda", "mps", "auto"]
    precision: Literal["32-true", "bf16-mixed"]
