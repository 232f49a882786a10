"""A search in progress: it runs in slices, keeps its budget, and has a decision after each slice."""

import math
from time import perf_counter

import numpy as np

from framework import Decision, Environment, State, stop_if_asked

from .iteration import MAX_DEPTH, STEP, iterate
from .root import new_arms
from .tree import new_tree
from .walk import new_walk, set_root

SLICE_SECONDS = 0.02
FIRST_SLICE = 1024  # iterations, where no clock runs


class Search:
    def __init__(
        self, env: Environment, capacity: int, exploration: float, policy: int, recommendation: int
    ) -> None:
        self.env = env
        self.tree = new_tree(capacity, env.actions, exploration)
        self.walk = new_walk(env)
        self.arms = new_arms(env.actions, policy, recommendation)
        self._path = np.empty(MAX_DEPTH, STEP)
        self._moves, self._shares = np.empty(env.actions, np.int32), np.empty(env.actions)
        self.iterations = 0

    def restart(self, state: State, seed: int) -> None:
        set_root(self.walk, self.env, state, seed)
        self.tree.header["size"] = self.iterations = 0

    def run(self, iterations: int | None = None, seconds: float | None = None) -> Decision:
        limit = self.iterations + iterations if iterations else math.inf
        self.arms.schedule["budget"] = limit
        if seconds is not None:
            self._advance(1)
        started, before = perf_counter(), self.iterations
        count = FIRST_SLICE if seconds is None else 1
        while self.iterations < limit:
            stop_if_asked()
            slice_start = perf_counter()
            self._advance(int(min(count, limit - self.iterations)))
            now = perf_counter()
            span = SLICE_SECONDS
            if seconds is not None:
                if now - started >= seconds:
                    break
                span = min(span, (started + seconds - now) / 2)
                self.arms.schedule["budget"] = min(limit, self.iterations * seconds / (now - started))
            count = max(1, min(8 * count, int(count * span / (now - slice_start))))
        return self.decision()

    def decision(self) -> Decision:
        count, action, value = self._verdict
        moves = np.sort(self._moves[:count])
        policy = dict(zip(moves.tolist(), self._shares[moves].tolist(), strict=True))
        return Decision(action, policy, value, self.iterations)

    def _advance(self, count: int) -> None:
        with self.env.rules as rules:
            self._verdict = iterate(
                rules, self.tree, self.walk, self.arms, self._path, count, self._moves, self._shares
            )
        self.iterations += count
