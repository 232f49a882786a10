"""The regret evaluator: how good an arm a planner finds, and how that improves with its budget."""

import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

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
    Planner,
    Plot,
    Run,
    Seat,
    Table,
    UsageError,
    ask,
    derive_seed,
    make_seat,
)
from framework.compiled import Array

from .bandit import Bandit
from .losses import mean_loss

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Sequential Halving plans for its budget, so each point of a curve is a search of its own.
BUDGET_SHARES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
LEAST_SECONDS = 2e-4  # a shorter search would mostly measure the reading of the clock
LOSSES = ("simple_regret", "estimation_error")
CHUNK = 20  # problems that a worker takes at a time


@runtime_checkable
class Budgeted(Protocol):
    """A planner that gets a curve over budgets, and not just one point."""

    options: Options

    def with_budget(self, share: float) -> Planner:
        """The same planner with a share of its iterations and seconds."""


class Point(NamedTuple):
    """An agent's results at one budget."""

    pulls: float  # on average; 0 for an agent that does not search
    losses: dict[str, Estimate]

    def metrics(self, prefix: str = "") -> dict[str, float | Estimate]:
        named: Metrics = {**self.losses, "pulls": self.pulls} if self.pulls else self.losses
        return {prefix + name: metric for name, metric in named.items()}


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

    def metric_names(self, env: Environment) -> list[str]:
        return [*LOSSES, "pulls", "problems"]

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        assert isinstance(env, Bandit)
        own_label = f"{agent.name} (agent)" if agent.name in self.rivals else agent.name
        seats = {own_label: agent} | {
            label: run.train(seat, env, label) for label, seat in self.rivals.items()
        }
        curves = {label: self._curve(env, seat, label, run) for label, seat in seats.items()}
        if lines := {label: curve for label, curve in curves.items() if len(curve) > 1}:
            for loss in LOSSES:
                run.show(_plot(loss, lines))
        if len(curves) > 1 or len(curves[own_label]) > 1:
            run.show(_table(curves))
        metrics = curves[own_label][-1].metrics()
        for label in self.rivals:
            metrics |= curves[label][-1].metrics(f"{label}/")
        return metrics | {"problems": self.options.problems}

    def _curve(self, env: Bandit, agent: Agent, label: str, run: Run) -> list[Point]:
        """The results at growing budgets, the agent's own last. Every agent meets the same problems."""
        ladder, total = [*_with_smaller_budgets(agent), agent], self.options.problems

        if _seconds(agent):
            run = replace(run, workers=1)  # waiting for another thread would eat a short budget
            _measure(env, ladder, run.seed)  # and so would the first touch of each tree's memory

        def solve(first: int) -> Array:
            indices = range(first, min(first + CHUNK, total))
            return np.array(
                [_measure(env, ladder, derive_seed(run.seed, "problem", index)) for index in indices]
            )

        chunks = []
        with (
            run.progress(label, total, "problem") as bar,
            closing(run.map(solve, range(0, total, CHUNK))) as work,
        ):
            for chunk in work:
                chunks.append(chunk)
                bar.update(len(chunk))
        return [_point(*at_one_budget) for at_one_budget in np.concatenate(chunks).transpose(1, 2, 0)]


def _with_smaller_budgets(agent: Agent) -> list[Agent]:
    if not isinstance(agent, Budgeted):
        return []
    planners = {planner.options: planner for planner in map(agent.with_budget, BUDGET_SHARES)}
    return [
        planner
        for options, planner in planners.items()
        if options != agent.options and (_seconds(planner) or math.inf) >= LEAST_SECONDS
    ]


def _seconds(agent: Agent) -> float | None:
    """The clock of a planner that has one."""
    return getattr(agent.options, "seconds", None) if isinstance(agent, Budgeted) else None


def _measure(env: Bandit, agents: list[Agent], seed: int) -> list[tuple[float, ...]]:
    """Each agent's sample of what `_point` takes, on one problem."""
    state, search_seed = env.initial_state(seed), derive_seed(seed, "agent")
    means = env.means(state)
    runner_up, best = np.sort(means)[-2:][[0, -1]]
    decisions = (ask(agent, env, state, 0, search_seed) for agent in agents)
    return [
        (
            decision.iterations,
            best - means[decision.action],
            math.nan if decision.value is None else abs(best - decision.value),
            best - runner_up,
        )
        for decision in decisions
    ]


def _point(pulls: Array, regrets: Array, errors: Array, least_misses: Array) -> Point:
    losses = {"simple_regret": mean_loss(regrets, unseen=float(least_misses.mean()))}
    if not np.isnan(errors).any():
        losses["estimation_error"] = mean_loss(errors)
    return Point(float(pulls.mean()), losses)


def _plot(loss: str, curves: Mapping[str, list[Point]]) -> Plot:
    def draw(axes: "Axes") -> None:
        for label, curve in curves.items():
            pulls = [point.pulls for point in curve]
            values, lows, highs = np.array([point.losses[loss] for point in curve]).T
            axes.plot(pulls, values, marker=".", label=label)
            axes.fill_between(pulls, lows, highs, alpha=0.15, linewidth=0)
        axes.set(xscale="log", xlabel="pulls", ylabel=name)
        means = [point.losses[loss].value for curve in curves.values() for point in curve]
        if min(means) > 0:
            axes.set(yscale="log", ylim=(min(means) / 2, max(means) * 2))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(
                "{x:,g}"
            )  # a log scale's own labels are mathtext, which reports leave raw
            axis.set_minor_formatter("")
        axes.legend()

    name = loss.replace("_", " ")
    return Plot(f"{name.capitalize()} against the budget", draw)


def _table(curves: Mapping[str, list[Point]]) -> Table:
    def cell(point: Point, loss: str) -> str:
        return " ".join(point.losses[loss].formatted()) if loss in point.losses else ""

    rows = [
        (label, f"{point.pulls:,.0f}", *(cell(point, loss) for loss in LOSSES))
        for label, curve in curves.items()
        for point in curve
    ]
    return Table(
        "By budget, with 95% intervals", ("agent", "pulls", "simple regret", "estimation error"), rows
    )
