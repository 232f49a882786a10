"""Options that every neural learner has. Checking the defaults does not import torch."""

import os
from collections.abc import Mapping
from typing import Literal

from framework import Options, UsageError

MAX_GIGABYTES = 16
GPU_BACKENDS = {"gpu": ("cuda", "mps"), "cuda": ("cuda",), "mps": ("mps",)}  # by Lightning's names


class HardwareOptions(Options):
    accelerator: Literal["cpu", "gpu", "cuda", "mps", "auto"]
    precision: Literal["32-true", "bf16-mixed"]

    def check_hardware(self) -> None:
        if backends := GPU_BACKENDS.get(self.accelerator):
            import torch

            if not any(getattr(torch, backend).is_available() for backend in backends):
                raise UsageError(f"This machine has no {self.accelerator}. Set learner.accelerator=cpu.")


def check_memory(needed: Mapping[str, float]) -> None:
    """Refuse what would not fit. `needed` gives the bytes of each part, by the options that lower them."""
    limit, whose = MAX_GIGABYTES * 1e9, "the limit is"
    if hasattr(os, "sysconf") and (own := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")) < limit:
        limit, whose = own, "this machine has"
    if (total := sum(needed.values())) > limit:
        largest = max(needed, key=needed.__getitem__)
        raise UsageError(f"That needs {total / 1e9:,.1f} GB, and {whose} {limit / 1e9:.3g}. Lower {largest}.")
