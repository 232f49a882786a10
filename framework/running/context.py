"""What a learner or an evaluator is handed while it works."""

import io
import re
import sys
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from ..agents import Agent, Learner, Seat
from ..base.errors import notify
from ..base.exhibits import Exhibit
from ..base.seeds import derive_seed
from ..base.workers import Item, Outcome, in_threads
from ..environment import Environment
from ..evaluation import Metrics
from ..statistics import flatten
from ..storage import AGENT, CHECKPOINTS, SEATS, SavedAgent, holds_records, save_agent
from .checkpoints import NUMPY, Checkpoints, Codec
from .journal import Journal
from .provenance import digest


@dataclass(frozen=True)
class Run:
    folder: Path
    seed: int
    workers: int
    opponent: Seat | None
    journal: Journal
    config: dict[str, Any] = field(default_factory=dict)
    exhibits: list[Exhibit] = field(default_factory=list)
    trained: dict[Learner, Agent] = field(default_factory=dict)  # seats that a learner trained alongside
    prefix: str = ""  # keeps the curves of another seat apart from the agent's

    def log(self, step: int, metrics: Metrics) -> None:
        """Record a point of the learning curves."""
        self.journal.log(
            {"step": step} | {self.prefix + name: value for name, value in flatten(metrics).items()}
        )

    def show(self, exhibit: Exhibit) -> None:
        """Put a plot, a replay or a table in the report."""
        self.exhibits.append(replace(exhibit, title=self.prefix + exhibit.title))

    def checkpoints(self, snapshot: Callable[[], Mapping[str, Any]], codec: Codec = NUMPY) -> Checkpoints:
        """A learner's checkpoint: see `Checkpoints`."""
        path = self.folder / CHECKPOINTS / (self.prefix.replace("/", "_") + "learner")
        return Checkpoints(path, snapshot, codec, self.config, self.journal)

    def progress(self, label: str, total: int, unit: str, done: int = 0) -> "tqdm[Any]":
        pause, file = (0.1, sys.stderr) if sys.stderr.isatty() else (10, _Lines())
        return tqdm(
            desc=self.prefix + label,
            total=total,
            initial=done,
            unit=unit,
            unit_scale=total > 9999,
            mininterval=pause,
            file=file,
        )

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Generator[Outcome, None, None]:
        """The outcomes in order, from `workers` threads.

        Use it under `contextlib.closing`, so that the threads stop when the caller fails.
        """
        return in_threads(work, items, self.workers)

    def train(self, seat: Seat, env: Environment, role: str | None = None) -> Agent:
        """The seat's agent, trained first if the seat is a learner.

        Name the `role` of a further seat. What it learned is then saved in seats/ROLE.
        """
        if not isinstance(seat, Learner):
            return seat
        run = self
        if role is not None:
            run = replace(
                self, seed=derive_seed(self.seed, role), opponent=None, prefix=f"{self.prefix}{role}/"
            )
        agent = self.trained.get(seat) or seat.learn(env, run)
        agent.name = seat.name
        if role is not None:
            name = re.sub(r"^\.|[^\w.-]", "_", run.prefix[:-1])  # a role may be a user's label
            return store_trained(self, self.folder / SEATS / name, seat, agent, env)
        return agent


def store_trained(run: Run, folder: Path, learner: Learner, agent: Agent, env: Environment) -> Agent:
    """Store in `folder` what a learner trained, and give the agent that is to play.

    A learner that trains again on a resume need not come out the same. The stored games then decide.
    """
    if not ((folder / AGENT).exists() and holds_records(run.folder)):
        save_agent(folder, learner, agent, env)
        return agent
    with TemporaryDirectory() as again:
        save_agent(Path(again), learner, agent, env)
        if digest([Path(again, AGENT)]) == digest([folder / AGENT]):
            return agent
    notify(f"The evaluation carries on with the agent that began it, in {folder / AGENT}.")
    return SavedAgent.open(folder).load()


class _Lines(io.TextIOBase):
    """Gives each state of a progress bar a line of its own, for a log file."""

    def write(self, text: str) -> int:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
        return len(text)
