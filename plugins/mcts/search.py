"""A search in progress. It runs in slices, between which it reads the clock and can be stopped."""

import math
from collections.abc import Callable
from threading import Lock
from time import perf_counter
from typing import NamedTuple

from framework import Decision, Move, State, UsageError, stop_if_asked
from framework.compiled import Array

from .forest import Forest
from .loop import ILLEGAL
from .outline import Outliner
from .stacks import row
from .walk import set_root

SLICE_SECONDS, SHORT_SLICE_SECONDS = 0.02, 1e-4  # shorter slices would mostly read the clock
FIRST_SLICE, FIRST_TIMED_SLICE = 4096, 128  # iterations, at most
GROWTH = 4  # of a slice over the last, at most
CAUTION = 8  # a slice's iterations may be this many times slower than the last one's, and still end in time


class Verdict(NamedTuple):
    """What a slice leaves. It is never changed, so any thread can read it while the next slice runs."""

    policy: Array  # by action
    action: int
    value: float
    iterations: int
    is_proven: bool


class Search:
    """One tree over one environment. `AnytimeSearch.start` gives one to drive by hand."""

    is_watched = False  # whether another thread may ask for its decision in the middle of a run

    def __init__(self, forest: Forest, forgets: bool = False) -> None:
        """The `forest` has one tree. It `forgets` its evaluations at each move if a network may change."""
        self.forest, self.env, self._forgets = forest, forest.env, forgets
        self.rules = forest.env.rules  # for whose facts the arrays are made
        self.tree, self.walk, self.parts = (row(own, 0) for own in (forest.trees, forest.walks, forest.parts))
        self._is_stopped = self._is_spoilt = False
        self._running = Lock()
        self._pace = math.inf  # the seconds that an iteration took in the last run
        self._deadline = math.inf
        forest.grow(0, 0)  # compiles, or loads the cache, before any clock runs
        self._verdict = self._no_verdict = Verdict(forest.policies[0, :0], -1, 0.0, 0, False)
        self._outliner = Outliner(self.tree, self.env)
        self._shown: tuple[Verdict, Callable[[], list[Move]]] = self._verdict, list

    def restart(self, state: State, seed: int) -> None:
        """Forget the tree, and search from this state."""
        self._state = state
        set_root(self.walk, self.env, state, seed)
        self.forest.clear()
        if self._forgets:
            self.forest.forget()
        self._verdict = self._no_verdict
        self._shown = self._verdict, list

    def run(self, iterations: int | None = None, seconds: float | None = None) -> Decision:
        """Search on for this much more, whichever ends first. A proof ends it too, and so does `stop`."""
        if not ((iterations is None or iterations > 0) and (seconds is None or seconds > 0)):
            raise UsageError(f"A budget must be above 0, not iterations={iterations}, seconds={seconds}.")
        if self._is_spoilt:
            raise UsageError(f"This search was cut off inside the rules of {self.env.name}. Start another.")
        with self._running:
            self._spend(self._verdict.iterations + (iterations or math.inf), seconds or math.inf)
            self._show()
        return self.decision()

    def stop(self) -> None:
        """End the search for good, from any thread. `run` returns after its current slice."""
        self._is_stopped = True

    def decision(self) -> Decision:
        """The recommendation so far. Any thread may ask at any moment."""
        (policy, action, value, iterations, _), searched = self._shown
        (moves,) = (policy != ILLEGAL).nonzero()
        shares = dict(zip(moves.tolist(), policy[moves].tolist(), strict=True))
        decision, state = Decision(action, shares, value, iterations), self._state
        return decision.about(self.env, state, state.mover, searched)

    def _show(self) -> None:
        if self._shown[0] is not self._verdict:
            self._shown = self._verdict, self._outliner.take(self._verdict.action)

    def _spend(self, limit: float, seconds: float) -> None:
        header = self.tree.header
        header["budget"] = limit
        count, done_before = self._first_slice(seconds), self._verdict.iterations
        started = before = perf_counter()
        self._deadline, done = started + seconds, done_before
        # One call of rules in Python can take any time, and beside it a look at the clock costs little.
        most = math.inf if self.env.rules.flat or seconds == math.inf else 1
        while not self._is_stopped:
            self._advance(math.ceil(min(count, most, limit - done)))
            if self._verdict.is_proven:
                return
            count, done, now = self._verdict.iterations - done, self._verdict.iterations, perf_counter()
            pace, left = (now - before) / count, self._deadline - now
            if done >= limit or left < pace / 2:
                self._pace = (now - started) / (done - done_before)
                return
            stop_if_asked()
            header["budget"] = min(limit, done * seconds / (now - started) if now > started else limit)
            aim = min(SLICE_SECONDS, max(left / CAUTION, min(left / 2, SHORT_SLICE_SECONDS)))
            count, before = max(1, int(aim / max(pace, aim / (GROWTH * count)) + 0.5)), now

    def _is_late(self) -> bool:
        return perf_counter() >= self._deadline

    def _first_slice(self, seconds: float) -> int:
        """Short enough for the clock and for Ctrl-C, even if this position is far slower than the last."""
        if not self.env.rules.flat:
            return 1
        if seconds == math.inf:
            return FIRST_SLICE
        return max(1, int(min(FIRST_TIMED_SLICE, seconds / self._pace / 16)))

    def _advance(self, count: int) -> None:
        forest = self.forest
        try:
            made, is_proven = forest.grow(1, self._verdict.iterations + count, self._is_late)
            action, value = forest.outcomes.item(0)
            self._verdict = Verdict(forest.policies[0].copy(), action, value, made, is_proven)
            if self.is_watched:
                self._show()
        except BaseException:
            # Rules in Python answer with nonsense for the rest of the slice in which they raised.
            self._is_spoilt = not self.env.rules.flat
            raise
