"""Explicit random streams for compiled code: SplitMix64 (Steele, Lea and Flood 2014)."""

import math

import numpy as np

from .jit import Record, inline, layout, new_record, signed, unsigned

STREAM = layout(state=np.uint64)
GOLDEN_GAMMA = unsigned(0x9E3779B97F4A7C15)


def new_stream(seed: int) -> Record:
    return new_record(STREAM, state=seed % 2**64)


@inline
def mix(number: int) -> int:
    """Scrambles 64 bits one to one. Also a good hash."""
    bits = unsigned(number)
    bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return bits ^ (bits >> unsigned(31))


@inline
def draw(rng: Record) -> int:
    """64 random bits."""
    rng.state += GOLDEN_GAMMA
    return mix(rng.state)


@inline
def below(rng: Record, count: int) -> int:
    """A whole number from 0 to count - 1, for a count under 2**32."""
    return signed(((draw(rng) >> unsigned(32)) * unsigned(count)) >> unsigned(32))


@inline
def uniform(rng: Record) -> float:
    """A number in [0, 1)."""
    return float(signed(draw(rng) >> unsigned(11))) * 2.0**-53


@inline
def normal(rng: Record) -> float:
    """A standard normal number, by Box and Muller's method."""
    return math.sqrt(-2.0 * math.log(1.0 - uniform(rng))) * math.cos(2.0 * math.pi * uniform(rng))
