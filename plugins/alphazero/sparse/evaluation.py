"""The sparse network inside the compiled search. `network.py` has the same function in PyTorch."""

import math
from typing import Any, NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import Array, Record, call, inline, layout, signed, unsigned

from ...mcts import PolicyValueEvaluation, Room, Walk
from .vectors import FLOATS, SHORTS, aligned_array, load, minus, multiply_add, plus, store, total, zeros
from .windows import NO_SITE

TERM = layout(window=np.uint32, start=np.uint32)  # of a logit; its weight is `terms[start + pattern]`


class Weights(NamedTuple):
    """Flat arrays, which all searches share. `SparseNetwork.publish` writes them."""

    version: Array  # one number, which rises whenever they change
    rows: Array  # int16 [banks, windows, patterns, width]
    scale: Array  # [width]: what a 1 in `rows` is worth
    bias: Array
    hidden: Array  # [width, hidden]
    hidden_bias: Array
    value: Array
    value_bias: Array
    policy: Array  # [actions, width]
    policy_bias: Array
    terms: Array  # [kinds of move, sites of a window, banks, shapes, patterns]


class Wiring(NamedTuple):
    side: int
    patterns: int  # of a window
    shapes: int
    planes: Array  # as `Windows.planes` gives them
    powers: Array  # [sites, windows]: what a digit of 1 at the site adds to the window's pattern
    first_terms: Array  # by action, and one more
    terms: Array


class SparseEvaluation(PolicyValueEvaluation):
    """It keeps the first layer's sums of the last leaf, for each mover and bank, and changes what differs."""

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        body = self.network.body  # type: ignore[attr-defined]
        (sites, windows), width = body.wiring.powers.shape, len(body.weights.bias)
        slots = 2 * env.players
        return {
            "weights": body.weights,
            "wiring": body.wiring,
            "observation": np.zeros(math.prod(env.observation_shape), np.float32),
            "digits": np.zeros(sites, np.int16),
            "changed": np.zeros(max(sites, windows) + 1, np.uint32),
            "gained": np.zeros(windows, np.int64),  # where rows start in `weights.rows`
            "lost": np.zeros(windows, np.int64),
            "previous": np.zeros(windows, np.int16),
            "features": aligned_array(width, np.float32),
            "units": aligned_array(FLOATS, np.float32),
            "versions": np.zeros(slots, np.int64),
            "last_digits": np.zeros((slots, sites), np.int16),
            "patterns": np.zeros((slots, windows), np.int16),
            "sums": aligned_array(slots * width, np.int16).reshape(slots, width),
        }

    @inline
    def predict(self: Any, rules: Record, walk: Walk, number: int) -> float:
        mover, side, weights = walk.at.mover, self.wiring.side, self.weights
        call.observe(rules, walk.state, mover, self.observation)
        bank = signed(side != NO_SITE and self.observation[unsigned(side)] > 0)
        slot = unsigned(2 * mover + bank)
        self.update_patterns(slot)
        self.update_sums(slot, bank)
        sums = self.sums[slot]
        for unit in range(len(sums)):
            feature = np.float32(sums[unit]) * weights.scale[unit] + weights.bias[unit]
            self.features[unit] = feature if feature > 0 else np.float32(0)
        for index in range(call.legal(rules, walk.state, mover, walk.listed)):
            action = unsigned(walk.listed[index])
            walk.logits[action] = self.logit(signed(action), self.patterns[slot], bank)
        return self.value()

    @inline
    def update_patterns(self: Any, slot: int) -> None:
        """The slot's earlier patterns go to `self.previous`."""
        wiring, digits, last, patterns = self.wiring, self.digits, self.last_digits[slot], self.patterns[slot]
        for site in range(len(digits)):
            digits[site] = 0
        for plane in range(len(wiring.planes)):
            entry, site = unsigned(wiring.planes[plane, 0]), unsigned(wiring.planes[plane, 1])
            digit = np.int16(wiring.planes[plane, 3])
            for cell in range(unsigned(wiring.planes[plane, 2])):
                digits[site + cell] = digit if self.observation[entry + cell] > 0 else digits[site + cell]
        for window in range(len(patterns)):
            self.previous[window] = patterns[window]
        for index in range(_differences(digits, last, self.changed)):
            site = self.changed[index]
            change, last[site], powers = digits[site] - last[site], digits[site], wiring.powers[site]
            for window in range(len(patterns)):
                patterns[window] += change * powers[window]

    @inline
    def update_sums(self: Any, slot: int, bank: int) -> None:
        rows, patterns, sums = self.weights.rows, self.patterns[slot], self.sums[slot]
        windows, width, stride = len(patterns), len(sums), self.wiring.patterns
        count = _differences(patterns, self.previous, self.changed)
        if 2 * count < windows and self.versions[slot] == self.weights.version[0]:
            for index in range(count):
                window = self.changed[index]
                first = (bank * windows + window) * stride
                self.gained[index] = (first + patterns[window]) * width
                self.lost[index] = (first + self.previous[window]) * width
            for unit in range(0, width, SHORTS):
                vector = load(sums, unit)
                for index in range(count):
                    gained, lost = load(rows, self.gained[index] + unit), load(rows, self.lost[index] + unit)
                    vector = minus(plus(vector, gained), lost)
                store(sums, unit, vector)
            return
        self.versions[slot] = self.weights.version[0]
        for window in range(windows):
            self.gained[window] = ((bank * windows + window) * stride + patterns[window]) * width
        for unit in range(0, width, SHORTS):
            vector = load(rows, self.gained[0] + unit)
            for window in range(1, windows):
                vector = plus(vector, load(rows, self.gained[unsigned(window)] + unit))
            store(sums, unit, vector)

    @inline
    def logit(self: Any, action: int, patterns: Array, bank: int) -> float:
        weights, wiring, width = self.weights, self.wiring, len(self.features)
        products, logit = zeros(), weights.policy_bias[unsigned(action)]
        for unit in range(0, width, FLOATS):
            row = load(weights.policy, action * width + unit)
            products = multiply_add(products, row, load(self.features, unit))
        first = bank * wiring.shapes * wiring.patterns
        for index in range(wiring.first_terms[unsigned(action)], wiring.first_terms[unsigned(action + 1)]):
            term = wiring.terms[unsigned(index)]
            logit += weights.terms[unsigned(first + term.start + patterns[term.window])]
        return logit + total(products)

    @inline
    def value(self: Any) -> float:
        weights, features, hidden = self.weights, self.features, len(self.weights.value)
        products = zeros()
        for first in range(0, hidden, FLOATS):
            even, odd = (
                load(weights.hidden_bias, first),
                zeros(),
            )  # two sums, so that neither waits for itself
            for unit in range(0, len(features), 2):
                start = unit * hidden + first
                even = multiply_add(even, load(weights.hidden, start), features[unsigned(unit)])
                odd = multiply_add(odd, load(weights.hidden, start + hidden), features[unsigned(unit + 1)])
            store(self.units, 0, plus(even, odd))
            for unit in range(FLOATS):
                self.units[unit] = self.units[unit] if self.units[unit] > 0 else np.float32(0)
            products = multiply_add(products, load(self.units, 0), load(weights.value, first))
        return math.tanh(total(products) + weights.value_bias[0])


@inline
def _differences(one: Array, other: Array, places: Array) -> int:
    """Writes the `places` where the two differ, without a branch. Returns how many they are."""
    count = 0
    for place in range(len(one)):
        places[unsigned(count)] = place
        count += one[place] != other[place]
    return count
