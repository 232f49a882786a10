"""The evaluator contract, and the result of a run."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .agents import Agent, Seat
from .base.exhibits import Exhibit, Table, Text
from .component import Component
from .environment import Environment
from .needs import EnvironmentUser
from .statistics import Estimate, flatten

if TYPE_CHECKING:
    from .running.context import Run

Metrics = Mapping[str, float | Estimate]


class Evaluator(Component, EnvironmentUser, ABC):
    """Measures an agent."""

    kind = "evaluator"
    against: str | None = None  # for the title: whom the agent meets when no opponent is named

    @classmethod
    def preference(cls, env: Environment) -> int:
        """When no evaluator is named, the fitting one of highest preference above 0 runs."""
        return 0

    @classmethod
    def refusal(cls, seat: Seat) -> str | None:
        """Why this cannot measure the seat, if it cannot."""
        return None

    def metric_names(self, env: Environment) -> Collection[str]:
        """Every metric that it may give, without a `WHO/` in front. Empty if that is not known beforehand."""
        return ()

    @abstractmethod
    def evaluate(self, env: Environment, agent: Agent, run: "Run") -> Metrics: ...


def plays_one_way(env: Environment, agents: Iterable[Agent]) -> bool:
    """Whether every episode of these agents must be the same, so that one gives the exact result."""

    def repeats(agent: Agent) -> bool:
        is_timed = getattr(getattr(agent, "options", None), "seconds", None)  # a clock follows no seed
        return agent.deterministic and not is_timed

    return env.fixed_start and not (env.chance or env.noisy) and all(map(repeats, agents))


@dataclass(frozen=True)
class Result:
    title: str
    folder: Path
    estimates: Metrics
    agent: Agent = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    history: list[dict[str, float]] = field(repr=False)  # what `run.log` was given, each row with its step
    exhibits: list[Exhibit] = field(repr=False)
    seconds: dict[str, float] = field(repr=False)  # spent on learning and on evaluation

    @property
    def metrics(self) -> dict[str, float]:
        """Every estimate `x`, with its 95% interval as `x_low` and `x_high`."""
        return flatten(self.estimates)

    def table(self) -> Table:
        rows = [
            (name, *metric.formatted()) if isinstance(metric, Estimate) else (name, f"{metric:.6g}", "")
            for name, metric in self.estimates.items()
        ]
        return Table(self.title, ("metric", "value", "95% interval"), rows)

    def __str__(self) -> str:
        return "\n\n".join(map(str, [*self._summary(), f"Saved in {self.folder}"]))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        parts = [exhibit._repr_html_() for exhibit in self._summary()]
        parts.append(f"<p>Saved in <code>{escape(str(self.folder))}</code></p>")
        return {"text/plain": str(self), "text/html": "".join(parts)}

    def _summary(self) -> list[Text | Table]:
        return [*(exhibit for exhibit in self.exhibits if isinstance(exhibit, Text)), self.table()]
