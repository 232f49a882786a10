"""Torch files that hold only tensors and plain types, so that they load with `weights_only=True`."""

from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from pickle import PickleError
from typing import Any, BinaryIO, TypeVar

import numpy as np
import torch

from framework import UsageError
from framework.compiled import Array
from framework.running import Codec, load_checked
from framework.storage import check_format

Module = TypeVar("Module", bound=torch.nn.Module)


def _save(content: dict[str, Any], file: BinaryIO) -> None:
    try:
        torch.save(content, file)
    except RuntimeError as error:  # how torch reports a failed write, such as to a full disk
        raise error.__context__ or error from None


TORCH = Codec(".pt", _save, lambda path: torch.load(path, map_location="cpu", weights_only=True))


def storable(state: Any, whose: str) -> Any:
    """A user's `state` without numpy's numbers and arrays, or a UsageError if it could not be read back."""
    state, file = _without_numpy(state), BytesIO()
    try:
        torch.save(state, file)
        torch.load(BytesIO(file.getvalue()), weights_only=True)
    except (PickleError, TypeError, AttributeError):
        raise UsageError(
            f"{whose} cannot be stored without a pickle. Make it of tensors, numbers, text, lists and dicts."
        ) from None
    return state


def _without_numpy(state: Any) -> Any:
    if type(state) is dict:
        return {key: _without_numpy(own) for key, own in state.items()}
    if type(state) in (list, tuple):
        return type(state)(map(_without_numpy, state))
    if isinstance(state, np.ndarray) and state.dtype.kind in "biuf":
        return torch.from_numpy(state.copy())
    return state.item() if isinstance(state, np.generic) else state


def write_network(path: Path, version: int, network: Any, **details: Any) -> None:
    """A module with the `design` from which it is built again, and what else its agent needs."""
    content = {"format": version, "design": network.design, "parameters": network.state_dict(), **details}
    with path.open("wb") as file:
        _save(content, file)


def read_network(
    path: Path,
    version: int,
    kind: Callable[..., Module],
    migrate: Callable[[dict[str, Any]], None] | None = None,
) -> tuple[Module, dict[str, Any]]:
    """The network that `kind` makes of its design, and all that is in its file.

    `migrate` changes the content of a file whose format is lower than this `version` into today's.
    """
    content = load_checked(path, TORCH)
    if migrate and content.get("format") in range(1, version):
        migrate(content)
    else:
        check_format(content.get("format"), version, path)
    network = kind(**content["design"])
    try:
        network.load_state_dict(content["parameters"])
    except RuntimeError as error:
        raise UsageError(f"The network's code has changed since {path} was saved. {error}") from None
    return network, content


def as_bytes(arrays: Mapping[str, Array]) -> dict[str, torch.Tensor]:
    """Tensors of bytes over the same memory, since torch has no records. Copy into them to restore."""
    return {
        name: torch.from_numpy(array.reshape(-1).view(np.uint8))
        for name, array in arrays.items()
        if array.size
    }
