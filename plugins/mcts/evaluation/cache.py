"""The evaluation cache: what the network has said, by observation.

A search meets many positions of the one before it.
"""

from typing import NamedTuple

import numpy as np

from framework.compiled import Array, inline, mix, signed, unsigned

TABLE_BYTES = 16 * 2**20


class Cache(NamedTuple):
    """A table in which a new entry replaces whichever had its slot."""

    era: Array  # one number, and part of every key: the entries of another era are as good as gone
    factors: Array  # random, one for each number of an observation
    keys: Array
    outputs: Array  # a row for each key: the logits, then the value


def new_cache(inputs: int, actions: int) -> Cache:
    slots = max(1, TABLE_BYTES // (12 + 4 * actions))
    keys, outputs = np.zeros(slots, np.int64), np.zeros((slots, actions + 1), np.float32)
    return Cache(np.zeros(1, np.int64), np.random.PCG64(0).random_raw(inputs) | 1, keys, outputs)


@inline
def key_of(cache: Cache, bits: Array) -> int:
    """Of an observation's bits. The shift brings a float's exponent down, where all of a factor counts."""
    total = mix(cache.era[0] + 1)
    for index in range(len(bits)):
        word = unsigned(bits[index])
        total += (word ^ word >> unsigned(23)) * cache.factors[index]
    return signed(mix(total))


@inline
def slot_of(cache: Cache, key: int) -> int:
    return signed(unsigned(key) % unsigned(len(cache.keys)))


@inline
def is_known(cache: Cache, key: int) -> bool:
    return cache.keys[slot_of(cache, key)] == key


@inline
def remember(cache: Cache, key: int, logits: Array, value: float) -> None:
    slot = slot_of(cache, key)
    cache.keys[slot], cache.outputs[slot, -1] = key, value
    for action in range(len(logits)):
        cache.outputs[slot, action] = logits[action]
