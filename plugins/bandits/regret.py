"""The regret evaluator: how good an arm a planner finds, and how that improves with its budget."""

import math
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import Field

from framework import (
    Agent,
    Environment,
    Estimate,
    Evaluator,
    Metrics,
    Need,
    Options,
    Plot,
    Run,
    Seat,
    Table,
    UsageError,
    derive_seed,
    make_seat,
)
from framework.statistics import mean

from ..mcts.planners import TreeSearch
from .bandit import Bandit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Sequential Halving plans for its budget, so each point of a curve is a search of its own.
BUDGET_SHARES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
LEAST_SECONDS = 1e-4  # a shorter search would mostly measure the reading of the clock
CHUNK = 20  # problems that a worker takes at a time

Point = dict[str, Estimate]  # the measures at one budget


class RegretOptions(Options):
    problems: int = Field(ge=1, le=1_000_000)
    rivals: dict[str, dict[str, Any] | str]


class Regret(Evaluator):
    options: RegretOptions
    needs = (Need("a bandit", lambda env: isinstance(env, Bandit)),)

    def __init__(self, options: RegretOptions) -> None:
        super().__init__(options)
        self.rivals = {
            label: make_seat(config, f"evaluator.rivals.{label}") for label, config in options.rivals.items()
        }

    @classmethod
    def preference(cls, env: Environment) -> int:
        return 2

    @classmethod
    def refusal(cls, seat: Seat) -> str | None:
        return "it asks a person for every problem" if getattr(seat, "interactive", False) else None

    def check(self, env: Environment) -> None:
        super().check(env)
        for rival in self.rivals.values():
            rival.check(env)
            if reason := self.refusal(rival):
                raise UsageError(f"{self.name} cannot measure {rival.name}: {reason}.")

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        assert isinstance(env, Bandit)
        own_label = f"{agent.name} (agent)" if agent.name in self.rivals else agent.name
        seats = {own_label: agent} | {
            label: run.train(seat, env, label) for label, seat in self.rivals.items()
        }
        curves = {label: self._curve(env, seat, label, run) for label, seat in seats.items()}
        for measure in ("simple_regret", "estimation_error"):
            lines = {
                label: curve for label, curve in curves.items() if len(curve) > 1 and measure in curve[0]
            }
            if lines:
                run.show(_plot(measure, lines))
        if any(len(curve) > 1 for curve in curves.values()):
            run.show(_table(curves))
        of_rivals = {
            f"{label}/{name}": value for label in self.rivals for name, value in curves[label][-1].items()
        }
        return {**curves[own_label][-1], **of_rivals, "problems": self.options.problems}

    def _curve(self, env: Bandit, agent: Agent, label: str, run: Run) -> list[Point]:
        """The measures at growing budgets, the agent's own last. Every agent meets the same problems."""
        ladder, total = [*_with_smaller_budgets(agent), agent], self.options.problems

        def solve(first: int) -> list[list[Answer]]:
            indices = range(first, min(first + CHUNK, total))
            return [_answers(env, ladder, derive_seed(run.seed, "problem", index)) for index in indices]

        chunks = []
        with (
            run.progress(label, total, "problem") as bar,
            closing(run.map(solve, range(0, total, CHUNK))) as work,
        ):
            for chunk in work:
                chunks.append(np.array(chunk))
                bar.update(len(chunk))
        samples = np.concatenate(chunks).transpose(1, 2, 0)  # by budget, measure and problem
        return [
            {
                name: mean(values)
                for name, values in zip(Answer._fields, point, strict=True)
                if not np.isnan(values).any()
            }
            for point in samples
        ]


class Answer(NamedTuple):
    """NaN where the agent does not say."""

    simple_regret: float
    estimation_error: float
    pulls: float


def _with_smaller_budgets(agent: Agent) -> list[Agent]:
    if not isinstance(agent, TreeSearch):
        return []
    planners = {planner.options: planner for planner in map(agent.with_budget, BUDGET_SHARES)}
    return [
        planner
        for options, planner in planners.items()
        if options != agent.options and (options.seconds or math.inf) >= LEAST_SECONDS
    ]


def _answers(env: Bandit, agents: list[Agent], seed: int) -> list[Answer]:
    state = env.initial_state(seed)
    means, search_seed = env.means(state), derive_seed(seed, "agent")
    best = means.max()
    decisions = (agent.decide(env, state, 0, search_seed) for agent in agents)
    return [
        Answer(
            best - means[decision.action],
            math.nan if decision.value is None else abs(best - decision.value),
            decision.iterations or math.nan,
        )
        for decision in decisions
    ]


def _plot(measure: str, curves: Mapping[str, list[Point]]) -> Plot:
    def draw(axes: "Axes") -> None:
        for label, curve in curves.items():
            pulls = [point["pulls"].value for point in curve]
            values, lows, highs = np.array([point[measure] for point in curve]).T
            axes.plot(pulls, values, marker=".", label=label)
            axes.fill_between(pulls, lows, highs, alpha=0.15, linewidth=0)
        axes.set(xscale="log", xlabel="pulls", ylabel=name)
        means = [point[measure].value for curve in curves.values() for point in curve]
        if min(means) > 0:
            axes.set(yscale="log", ylim=(min(means) / 2, max(means) * 2))
        axes.legend()

    name = measure.replace("_", " ")
    return Plot(f"{name.capitalize()} against the budget", draw)


def _table(curves: Mapping[str, list[Point]]) -> Table:
    def cell(point: Point, measure: str) -> str:
        return " ".join(point[measure].formatted()) if measure in point else ""

    rows = [
        (
            label,
            f"{point['pulls'].value:,.0f}" if "pulls" in point else "",
            cell(point, "simple_regret"),
            cell(point, "estimation_error"),
        )
        for label, curve in curves.items()
        for point in curve
    ]
    return Table(
        "By budget, with 95% intervals", ("agent", "pulls", "simple regret", "estimation error"), rows
    )
