"""Gymnasium's observations, which PettingZoo shares, as numbers for tables and networks.

An observation is first flattened, as Gymnasium does it. That is its identity for a table. If it holds an
image, those numbers are then arranged as planes for a network.
"""

import math
import operator
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from framework import RulesError, UsageError

from .actions import MASK

Rows = NDArray[np.float32]  # an observation in each row

BRIGHTEST = 255
LARGEST_CODE = 31  # bytes that stay this small say what is in a cell, and are no brightness
WORD_BUCKETS = 128


class Part(NamedTuple):
    """A leaf of the dicts and tuples that an observation is made of."""

    path: tuple[str | int, ...]
    space: spaces.Space[Any] | None  # None for sentences
    size: int

    def flatten(self, observations: Sequence[Any]) -> Rows:
        """Makes a copy, since a world may write its next observation into the same array."""
        space, count = self.space, len(observations)
        values = (
            [reduce(operator.getitem, self.path, own) for own in observations] if self.path else observations
        )
        if not isinstance(space, spaces.Box):
            if isinstance(space, spaces.Discrete):
                one_hot, start = np.zeros((count, self.size), np.float32), int(space.start)
                for row, value in enumerate(values):
                    one_hot[row, value - start] = 1
                return one_hot
            values = [_words(value) if space is None else spaces.flatten(space, value) for value in values]
        return np.array(values, np.float32).reshape(count, self.size)


class Image(NamedTuple):
    cells: NDArray[np.intp]  # [planes, rows, columns]: where each lies in the flat observation
    is_channels_last: bool
    divisor: float


class Observations:
    """One player's observations.

    `samples` are some that it really made. `pixels` says whether images that may reach 255 hold
    brightness; None leaves that to the samples.
    """

    def __init__(
        self, env_name: str, space: spaces.Space[Any], samples: Sequence[Any], pixels: bool | None
    ) -> None:
        self._misfit = f"An observation of {env_name} does not fit its space, {space}"
        self._parts = list(_parts(env_name, space, ()))
        self.size = sum(part.size for part in self._parts)
        seen = self.flatten(samples)
        images, others, self.is_discrete = [], [], True
        places = np.split(np.arange(self.size), np.cumsum([part.size for part in self._parts]))
        for part, cells in zip(self._parts, places, strict=False):
            self.is_discrete &= _is_discrete(part.space)
            if isinstance(part.space, spaces.Box) and _is_image(part.space):
                images.append(_image(part.space, cells, seen[:, cells].max(initial=0), pixels))
                self.is_discrete &= images[-1].divisor != BRIGHTEST
            elif part.path != (MASK,):
                others.append(cells)
        self.shape: tuple[int, ...] = (self.size,)
        self._cells: NDArray[np.intp] | None = None
        if images:
            cells, divisors = _as_planes(images, np.concatenate([np.arange(0), *others]))
            self.shape, self._cells, self._divisors = cells.shape, cells.ravel(), divisors.ravel()
        self.encoding = _encoding(space, images)
        self._readable = space if self.is_discrete and not images and _is_flattenable(space) else None

    def flatten(self, observations: Sequence[Any]) -> Rows:
        """Shape [observations, size]. None, for a player who is absent, gives zeros."""
        if NoneType in map(type, observations):
            rows = np.zeros((len(observations), self.size), np.float32)
            present = [row for row, own in enumerate(observations) if own is not None]
            rows[present] = self.flatten([observations[row] for row in present])
            return rows
        try:
            if len(self._parts) == 1:
                return self._parts[0].flatten(observations)
            return np.concatenate([part.flatten(observations) for part in self._parts], axis=1)
        except (LookupError, TypeError, ValueError) as error:
            raise RulesError(f"{self._misfit}: {error!r}") from None

    def arrange(self, rows: Rows) -> Rows:
        """Flat observations in the order and scale of `shape`."""
        if self._cells is None:
            return rows
        arranged = rows.take(self._cells, axis=-1)
        arranged /= self._divisors
        return arranged

    def describe(self, row: Rows) -> str:
        if self._readable is not None and row.any():
            return str(spaces.unflatten(self._readable, row))
        shown = self.arrange(row).reshape(self.shape)
        return np.array2string(shown, precision=3, threshold=60, suppress_small=True)


def _parts(env_name: str, space: spaces.Space[Any], path: tuple[str | int, ...]) -> Iterator[Part]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for name, inner in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _parts(env_name, inner, (*path, name))
    elif _is_flattenable(space):
        yield Part(path, space, spaces.flatdim(space))
    elif space.dtype is not None and space.dtype.kind == "U":  # sentences, such as MiniGrid's missions
        yield Part(path, None, WORD_BUCKETS)
    else:
        raise UsageError(
            f"The observations of {env_name} have no fixed size: {space}. "
            "Change or drop that part with a wrapper in env.wrappers."
        )


def _is_flattenable(space: spaces.Space[Any]) -> bool:
    try:
        return space.is_np_flattenable
    except NotImplementedError:  # a space of a package's own
        return False


def _is_discrete(space: spaces.Space[Any] | None) -> bool:
    if isinstance(space, spaces.Box):
        return not np.issubdtype(space.dtype, np.floating)
    return space is None or isinstance(space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)


def _is_image(space: spaces.Box) -> bool:
    is_grey = len(space.shape) == 2 and space.dtype == np.uint8 and space.high.max() == BRIGHTEST
    return is_grey or len(space.shape) in (3, 4)


@lru_cache(maxsize=4096)
def _words(text: str) -> Rows:
    """Which words, and which pairs of neighbouring words, a text has: the hashing trick."""
    words, row = text.lower().split(), np.zeros(WORD_BUCKETS, np.float32)
    row[[zlib.crc32(term.encode()) % WORD_BUCKETS for term in (*words, *map(" ".join, pairwise(words)))]] = 1
    return row


def _image(space: spaces.Box, cells: NDArray[np.intp], largest_seen: float, pixels: bool | None) -> Image:
    """A fourth axis, which comes first, counts the frames of a stack."""
    cells = cells.reshape(space.shape)
    is_channels_last = cells.ndim > 2 and _is_channels_last(*space.shape[-3:])
    if is_channels_last:
        cells = np.moveaxis(cells, -1, -3)
    bound = max(float(space.high.max()), -float(space.low.min()))
    if bound == BRIGHTEST and (0 < largest_seen <= LARGEST_CODE if pixels is None else not pixels):
        bound = 1
    return Image(
        cells.reshape(-1, *cells.shape[-2:]), is_channels_last, bound if 1 < bound <= BRIGHTEST else 1
    )


def _is_channels_last(first: int, middle: int, last: int) -> bool:
    """Two equal axes side by side are rows and columns. Else the channels are the shorter end."""
    if middle in (first, last):
        return first == middle
    return last <= max(first, 3)


def _as_planes(images: list[Image], others: NDArray[np.intp]) -> tuple[NDArray[np.intp], Rows]:
    """Each cell's place in the flat observation, and its divisor, which is infinite for padding."""
    rows, columns = (max(image.cells.shape[axis] for image in images) for axis in (1, 2))
    blocks = [
        np.pad(own, [(0, 0), (0, rows - own.shape[1]), (0, columns - own.shape[2])], constant_values=-1)
        for own in (image.cells for image in images)
    ]
    room = math.ceil(len(others) / (rows * columns)) * rows * columns
    blocks.append(np.pad(others, (0, room - len(others)), constant_values=-1).reshape(-1, rows, columns))
    divisors = np.repeat([*(image.divisor for image in images), 1], [len(block) for block in blocks])
    cells = np.concatenate(blocks)
    return cells.clip(min=0), np.where(cells < 0, np.inf, divisors[:, None, None]).astype(np.float32)


def _encoding(space: spaces.Space[Any], images: list[Image]) -> str:
    """What a network must agree on besides the shape. Flat numbers and a plain photograph need no words."""
    is_lone_array_of_bytes = space.dtype == np.uint8 and len(space.shape or ()) == 3
    if is_lone_array_of_bytes and images[0].is_channels_last and images[0].divisor == BRIGHTEST:
        return ""
    return " and ".join(
        f"planes of an image with channels {'last' if image.is_channels_last else 'first'}"
        + (f", divided by {image.divisor:g}" if image.divisor != 1 else ", unscaled")
        for image in images
    )
