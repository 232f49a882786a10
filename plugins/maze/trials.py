"""Deep Maze's published protocol: trial k plays every map from its k-th start."""

from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from framework import (
    Agent,
    Environment,
    Estimate,
    Evaluator,
    Metrics,
    Options,
    Plot,
    Run,
    derive_seed,
)
from framework.compiled import Batch
from framework.statistics import mean, past_ties, unvaried, varies

from .environment import MAZE
from .rivals import MEASURES, Rivals, make_rivals
from .world import MAX_STARTS, seed_of_start

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BATCH_SIZE = 128  # the largest maze takes 0.65 MB


class TrialsOptions(Options):
    maps: int = Field(ge=2, le=2000)
    starts: int = Field(ge=1, le=MAX_STARTS)
    rivals: Rivals


class MazeTrials(Evaluator):
    """Measures the agent, its relatives and any rivals on the same trials."""

    options: TrialsOptions
    needs = (MAZE,)

    def __init__(self, options: TrialsOptions) -> None:
        super().__init__(options)
        self.rivals = make_rivals(options.rivals)

    def check(self, env: Environment) -> None:
        super().check(env)
        for rival in self.rivals.values():
            rival.check(env)

    def metric_names(self, env: Environment) -> list[str]:
        return [*MEASURES, "coverage_p10", "coverage_p90"]

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        others = agent.relatives() | {name: run.train(seat, env, name) for name, seat in self.rivals.items()}
        own = self._play(env, agent, agent.name, run)
        theirs = {name: self._play(env, other, name, run) for name, other in others.items()}
        coverages = {name: trials["coverage"] for name, trials in (theirs | {agent.name: own}).items()}
        for title, share in (("Top 10%", 0.9), ("Top 90%", 0.1)):
            run.show(_chart(title, share, coverages))
        metrics = _summary(own, "")
        for name, trials in theirs.items():
            metrics |= _summary(trials, f"{name}/")
        return metrics

    def _play(self, env: Environment, agent: Agent, name: str, run: Run) -> dict[str, NDArray[np.float64]]:
        """Each measure, in the shape [trials, maps]."""
        maps = [derive_seed(run.seed, "map", index) for index in range(self.options.maps)]

        def trial(start: int) -> NDArray[np.float64]:
            parts = []
            for first in range(0, len(maps), BATCH_SIZE):
                batch = Batch(env, [seed_of_start(seed, start) for seed in maps[first : first + BATCH_SIZE]])
                batch.finish([agent])
                columns = batch.measures() | {"length": batch.moves.tolist()}
                parts.append([columns[measure] for measure in MEASURES])
            return np.hstack(parts)

        rows = []
        starts = self.options.starts
        with run.progress(name, starts, "trial") as bar, closing(run.map(trial, range(starts))) as trials:
            for row in trials:
                rows.append(row)
                bar.update()
        return dict(zip(MEASURES, np.stack(rows, axis=1), strict=True))


def _summary(trials: dict[str, NDArray[np.float64]], prefix: str) -> dict[str, Estimate]:
    """Starts on one map are not independent, so the intervals count maps."""
    metrics = {prefix + name: mean(values.mean(axis=0), "maps") for name, values in trials.items()}
    coverage = trials["coverage"]
    resamples = np.random.default_rng(0).integers(coverage.shape[1], size=(1000, coverage.shape[1]))
    for percent in (10, 90):
        draws = [np.percentile(coverage[:, maps], percent) for maps in resamples]
        bounds = np.percentile(draws, [2.5, 97.5]).tolist()
        estimate = Estimate(float(np.percentile(coverage, percent)), *bounds)
        metrics[f"{prefix}coverage_p{percent}"] = (
            past_ties(estimate, coverage.ravel())
            if varies(coverage)
            else unvaried(estimate.value, coverage.shape[1], "maps")
        )
    return metrics


def _chart(title: str, share: float, coverages: dict[str, NDArray[np.float64]]) -> Plot:
    def draw(axes: "Axes") -> None:
        for name, coverage in coverages.items():
            axes.plot(
                np.arange(1, len(coverage) + 1),
                np.quantile(coverage, share, axis=1),
                ".-",
                label=name,
                linewidth=1,
            )
        axes.set(xlabel="trial", ylabel=f"coverage, percentile {share * 100:.0f}")
        axes.locator_params(axis="x", integer=True)
        axes.figure.subplots_adjust(right=0.72)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")

    return Plot(f"{title}: the coverage that this share of a trial's episodes reach", draw)
