"""A sweep from its start to its outcome."""

import shlex
import signal
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from framework import Estimate, UsageError, notify
from framework.config import Composer, as_hydra_config
from framework.running import FAILURE, on_stop_signal

from ..reports import problem_of, read_run
from .grid import run_grid
from .launchers import choose_launcher
from .request import SWEEP, resumed_folder
from .search import Search, wants_search
from .sweep import Sweep


@dataclass(frozen=True)
class Outcome:
    """How one job of a sweep ended."""

    folder: Path
    swept: dict[str, str]  # the values that set it apart, as they would be typed, by key
    metrics: dict[str, Estimate]  # a plain number has bounds that are NaN
    problem: str | None  # why it has not finished


@dataclass(frozen=True)
class SweepResult:
    folder: Path
    jobs: list[Outcome]  # in the order of their numbers
    best: Outcome | None  # of a search in which some job gave the metric

    @property
    def has_finished(self) -> bool:
        """Whether every job has."""
        return not any(job.problem for job in self.jobs)


def run_sweep(*overrides: str) -> SweepResult:
    """Run or resume a sweep, as in `run_sweep("env=maze", "planner=random,frontier", "seed=0,1")`.

    `overrides` are those of the command line, without `-m`. A mistake in them is a UsageError before any
    work. A job that fails raises nothing: its outcome has the `problem`.
    """
    composer = Composer()
    normalised = [composer.normalise(override) for override in overrides]
    folder = resumed_folder(composer, normalised)
    if folder and not (folder / SWEEP).is_file():
        raise UsageError(f"{folder} holds no sweep. Resume a single run with framework.run.")
    return carry_out(Sweep(composer, normalised, folder))


def carry_out(sweep: Sweep) -> SweepResult:
    """Run the jobs that have not ended, and say how all of them did."""
    callbacks, best = sweep.context.callbacks, None
    with sweep.at_work(), on_stop_signal(signal.default_int_handler), as_hydra_config(sweep.config):
        callbacks.on_multirun_start(config=sweep.config, config_name="config")
        is_search = wants_search(sweep)
        with closing(choose_launcher(sweep)) as launcher:
            if is_search:
                best = Search(sweep, launcher).run()
            else:
                run_grid(sweep, launcher)
        callbacks.on_multirun_end(config=sweep.config, config_name="config")
    _conclude(sweep)
    outcomes = {name: _outcome(sweep, name) for name in sweep.jobs}
    return SweepResult(sweep.folder, list(outcomes.values()), outcomes[best] if best else None)


def _outcome(sweep: Sweep, name: str) -> Outcome:
    run = read_run(sweep.folder / name)
    problem = run.problem if sweep.has_finished(name) else problem_of(run.folder)
    return Outcome(run.folder, sweep.swept(name), run.metrics, problem)


def _conclude(sweep: Sweep) -> None:
    unfinished = [name for name in sweep.jobs if not sweep.has_finished(name)]
    if unfinished:
        notify("".join(f"\n{sweep.label(name)} {problem_of(sweep.folder / name)}" for name in unfinished))
        if sweep.has(unfinished[0], FAILURE):
            notify(f"Each failed job's folder has the details in {FAILURE}.")
    print(f"\n{sweep.tally()}, in {sweep.folder}")
    print(f"Compare them with: python -m framework report {shlex.quote(str(sweep.folder))}")
    if unfinished and not sweep.objectives:
        print(f"Try the others again with: {sweep.resume_command()}")
