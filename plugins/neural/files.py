"""Torch files that hold only tensors and plain types, so that they load with `weights_only=True`."""

from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import torch

from framework.checkpoints import Codec
from framework.compiled import Array


def _save(content: dict[str, Any], file: BinaryIO) -> None:
    try:
        torch.save(content, file)
    except RuntimeError as error:  # how torch reports a failed write, such as to a full disk
        raise error.__context__ or error from None


TORCH = Codec(".pt", _save, lambda path: torch.load(path, map_location="cpu", weights_only=True))


def as_bytes(arrays: Mapping[str, Array]) -> dict[str, torch.Tensor]:
    """Tensors of bytes over the same memory, since torch has no records. Copy into them to restore."""
    return {
        name: torch.from_numpy(array.reshape(-1).view(np.uint8))
        for name, array in arrays.items()
        if array.size
    }
