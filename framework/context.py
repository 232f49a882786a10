"""What a learner or an evaluator is handed while it works."""

import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from tqdm import tqdm

from .agents import Agent, Learner, Seat
from .environment import Environment
from .evaluation import Metrics
from .exhibits import Exhibit
from .seeds import derive_seed
from .statistics import flatten
from .tracking import Tracker

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Run:
    folder: Path
    seed: int
    workers: int
    opponent: Seat | None
    tracker: Tracker
    exhibits: list[Exhibit] = field(default_factory=list)
    stopping: Event = field(default_factory=Event)  # set when workers should give up, as after Ctrl-C
    prefix: str = ""  # keeps the curves of another seat apart from the agent's

    def log(self, step: int, metrics: Metrics) -> None:
        """Record a point of the learning curves."""
        self.tracker.log(
            {"step": step} | {self.prefix + name: value for name, value in flatten(metrics).items()}
        )

    def show(self, exhibit: Exhibit) -> None:
        """Put a plot, a replay or a table in the report."""
        self.exhibits.append(replace(exhibit, title=self.prefix + exhibit.title))

    def progress(self, label: str, total: int, unit: str) -> "tqdm[Any]":
        pause = 0.1 if sys.stderr.isatty() else 10  # a log file needs few lines
        return tqdm(
            desc=self.prefix + label, total=total, unit=unit, unit_scale=total > 9999, mininterval=pause
        )

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Generator[Outcome, None, None]:
        """The outcomes in order, from `workers` threads. Long work should watch `stopping`.

        Use it under `contextlib.closing`, so that the threads stop when the caller fails.
        """
        if self.workers == 1:
            yield from map(work, items)
            return
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                yield from pool.map(work, items)
            except BaseException:
                self.stopping.set()
                pool.shutdown(cancel_futures=True)
                self.stopping.clear()
                raise

    def train(self, seat: Seat, env: Environment, role: str | None = None) -> Agent:
        """The seat's agent, trained first if the seat is a learner. Name the `role` of a further seat."""
        if not isinstance(seat, Learner):
            return seat
        run = self
        if role is not None:
            run = replace(self, seed=derive_seed(self.seed, role), opponent=None, prefix=f"{role}/")
        agent = seat.learn(env, run)
        agent.name = seat.name
        return agent
