"""What the network has said, by observation. A search meets many positions of the one before it."""

from typing import NamedTuple

import numpy as np

from framework.compiled import Array, inline, mix, signed, unsigned

TABLE_BYTES = 16 * 2**20


class Answers(NamedTuple):
    """A table in which a new answer replaces whichever had its slot."""

    era: Array  # one number, and part of every key: the answers of another era are as good as gone
    factors: Array  # random, one for each number of an observation
    keys: Array
    outputs: Array  # a row for each key: the logits, then the value


def new_answers(inputs: int, actions: int) -> Answers:
    """Without inputs there is no network, and one slot whose logits and value stay 0."""
    slots = max(1, bool(inputs) * TABLE_BYTES // (12 + 4 * actions))
    keys, outputs = np.zeros(slots, np.int64), np.zeros((slots, actions + 1), np.float32)
    return Answers(np.zeros(1, np.int64), np.random.PCG64(0).random_raw(inputs) | 1, keys, outputs)


@inline
def key_of(answers: Answers, bits: Array) -> int:
    """Of an observation's bits. The shift brings a float's exponent down, where all of a factor counts."""
    total = mix(answers.era[0] + 1)
    for index in range(len(bits)):
        word = unsigned(bits[index])
        total += (word ^ word >> unsigned(23)) * answers.factors[index]
    return signed(mix(total))


@inline
def slot_of(answers: Answers, key: int) -> int:
    return signed(unsigned(key) % unsigned(len(answers.keys)))


@inline
def is_known(answers: Answers, key: int) -> bool:
    return answers.keys[slot_of(answers, key)] == key


@inline
def remember(answers: Answers, key: int, logits: Array, value: float) -> None:
    slot = slot_of(answers, key)
    answers.keys[slot], answers.outputs[slot, -1] = key, value
    for action in range(len(logits)):
        answers.outputs[slot, action] = logits[action]
