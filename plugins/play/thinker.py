"""The one thread in which agents think, so that no request waits for them."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from time import perf_counter

from framework import Agent, Decision, Environment, State, stop_if_asked, stop_when

from .catalogue import with_budget

UPDATE_SECONDS = 0.25  # between two pictures of a live analysis
ANALYSIS_SECONDS, ANALYSIS_ITERATIONS = 60, 5_000_000  # then it rests, as more would mostly fill the memory
HINT_SECONDS = 1.0

Task = Callable[[], None]


class Thinker:
    """Runs the latest task. A new one stops the former, at its next `stop_if_asked`."""

    def __init__(self, on_failure: Callable[[Exception], None]) -> None:
        self._on_failure = on_failure
        self._changed, self._stopping = threading.Condition(), threading.Event()
        self._next: Task | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, name="thinker", daemon=True)
        self._thread.start()

    def start(self, task: Task | None) -> None:
        with self._changed:
            self._next = task
            self._stopping.set()
            self._changed.notify()

    def rest(self, seconds: float) -> None:
        """For a task: waits, unless it is stopped."""
        self._stopping.wait(seconds)
        stop_if_asked()

    def close(self, patience: float = 2) -> None:
        self._is_closed = True
        self.start(None)
        self._thread.join(patience)

    def _work(self) -> None:
        stop_when(self._stopping)
        while not self._is_closed:
            with self._changed:
                self._changed.wait_for(lambda: self._next or self._is_closed)
                task, self._next = self._next, None
                self._stopping.clear()
            try:
                if task:
                    task()
            except CancelledError:
                pass
            except Exception as error:
                if not self._stopping.is_set():  # else the game has changed under the task
                    self._on_failure(error)


def analyse(
    agent: Agent, env: Environment, state: State, player: int, seed: int, seconds: float
) -> Iterator[Decision]:
    """Ever better decisions, for about so many `seconds`, or until the search has nothing more to find."""
    if hasattr(agent, "start"):
        search, made = agent.start(env, state, seed), -1
        for _ in range(round(seconds / UPDATE_SECONDS)):
            decision = search.run(seconds=UPDATE_SECONDS)
            if decision.iterations == made:
                return
            yield decision
            if (made := decision.iterations) >= ANALYSIS_ITERATIONS:
                return
        return
    # This one cannot go on from where it stopped, so it starts afresh with twice the time.
    budget = UPDATE_SECONDS
    while budget <= seconds / 2:
        timed, started = with_budget(agent, iterations=None, seconds=budget), perf_counter()
        yield (decision := (timed or agent).plan(env, state, seed, player))
        if not timed or perf_counter() - started < budget / 2 or decision.iterations >= ANALYSIS_ITERATIONS:
            return
        budget *= 2
