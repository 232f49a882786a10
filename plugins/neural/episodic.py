"""The Lightning module of a learner that plays episodes, with its curves and its best agent."""

import copy
import math
from typing import Any

from torch import Tensor

from framework import Environment, Estimate, Run, derive_seed, notify
from framework.compiled import Batch
from framework.statistics import mean, proportion

from .agent import GreedyAgent
from .encoding import encoding_of
from .episodes import Episodes
from .loop import SlicedModule
from .options import EpisodicOptions, NeuralOptions


class EpisodicModule(SlicedModule):
    """A subclass sets `agent`, plays `episodes`, and calls `log_point_if_due` after each round of work."""

    agent: GreedyAgent
    options: EpisodicOptions

    def __init__(self, env: Environment, options: EpisodicOptions, run: Run) -> None:
        super().__init__()
        self.env, self.options, self.run = env, options, run
        self.total_steps, self.encoding = options.steps, encoding_of(env)
        self.episodes = Episodes(env, options.worlds, run.seed)
        self._points = 0
        self._best: tuple[float, int, dict[str, Tensor]] = -math.inf, 0, {}  # its return, step and parameters

    def log_point_if_due(self) -> None:
        if self._points_due() == self._points:
            return
        self._points = self._points_due()
        with self.aside():
            point = self.measure()
        if self.options.keep_best and point["return"].value >= self._best[0]:
            self._best = (
                point["return"].value,
                self.steps_done,
                copy.deepcopy(self.agent.network.state_dict()),
            )
        self.show_progress({name: estimate.value for name, estimate in point.items()})
        if returns := self.episodes.latest_returns:
            point["training_return"] = mean(list(returns))
            returns.clear()
        self.log_point(point)

    def measure(self) -> dict[str, Estimate]:
        """Greedy play on the curve's own episodes, which neither training nor the evaluator sees."""
        seeds = [derive_seed(self.run.seed, "curve", index) for index in range(self.options.curve_episodes)]
        batch = Batch(self.env, seeds)
        batch.finish([self.agent])
        columns = batch.measures() | {"length": batch.moves.tolist()}
        return {
            name: proportion(sum(own), len(own)) if isinstance(own[0], bool) else mean(own)
            for name, own in columns.items()
        }

    def fit(self, run: Run, options: NeuralOptions) -> None:
        super().fit(run, options)
        best_return, step, parameters = self._best
        if parameters:
            self.agent.network.load_state_dict(parameters)
            notify(f"The agent of step {step:,} is kept. Its return on the curve was {best_return:.4g}.")

    def snapshot(self) -> dict[str, Any]:
        return super().snapshot() | {"episodes": self.episodes.snapshot(), "best": self._best}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        self.episodes.restore(saved.get("episodes", {}))
        self._points, self._best = self._points_due(), saved.get("best", self._best)

    def _points_due(self) -> int:
        return min(self.steps_done, self.total_steps) * self.options.curve_points // self.total_steps
