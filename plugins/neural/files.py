"""Torch files that hold only tensors and plain types, so that they load with `weights_only=True`."""

from collections.abc import Mapping

import numpy as np
import torch

from framework.checkpoints import Codec
from framework.compiled import Array

TORCH = Codec(".pt", torch.save, lambda path: torch.load(path, map_location="cpu", weights_only=True))


def as_bytes(arrays: Mapping[str, Array]) -> dict[str, torch.Tensor]:
    """Tensors of bytes over the same memory, since torch has no records. Copy into them to restore."""
    return {
        name: torch.from_numpy(array.reshape(-1).view(np.uint8))
        for name, array in arrays.items()
        if array.size
    }
