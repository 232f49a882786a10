"""Every installed component in a small job and a large one, from Python and from the command line.

Times are CPU seconds of a whole run on one worker, with its report and a warm compile cache. The large job
is ten times the usual size, or as much of that as takes a second or so.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

import framework
from framework.registry import KINDS, registry

STAGES = ("connect_four", "gridworld", "maze", "bandit")  # a component plays the first that it fits
SMALL = {"iterations": 100, "steps": 10_000, "games": 2, "problems": 10, "maps": 2, "episodes": 10}
USUAL_IF_NULL, WORK_SECONDS = 100, 1.0  # the first is a multiple of the small size

QUICK_CURVE = "learner.curve_points=1 learner.warmup_steps=1000"
SETTINGS = {
    "dqn": f"env=maze {QUICK_CURVE}",
    "dqn_ensemble": f"env=maze {QUICK_CURVE}",
    "distill": f"env=maze {QUICK_CURVE} learner.teacher.steps=256 learner.teacher.curve_points=0",
    "alphazero": "learner.curve_points=0 learner.play.iterations=2",
    "q_learning": "env=gridworld",
    "sarsa": "env=gridworld",
    "phc": "env=soccer",
    "wolf_phc": "env=soccer",
    "tournament": "planner@evaluator.entrants.other=random",
    "regret": "planner=sh planner.iterations=1000",
}
# Exact methods have no size but that of their game.
GAMES = ("env=tic_tac_toe", "env=tic_tac_toe env.columns=4")
LARGE_WORLDS = ("maze env.size=256", "bandit env.arms=10000", "hex env.size=19", "go env.size=19")


class Case(NamedTuple):
    label: str
    overrides: list[str]
    key: str | None  # of its size
    usual: int = 0


def cases() -> Iterator[Case]:
    stages = [framework.make("env", name) for name in STAGES]
    for world in (*sorted(registry().offers["env"]), *LARGE_WORLDS):
        overrides = f"env={world} planner=random evaluator=episodes".split()
        yield Case(f"env={world}", overrides, "evaluator.episodes", USUAL_IF_NULL * SMALL["episodes"])
    for kind in list(KINDS)[1:]:
        for name, component in registry().classes(kind):
            fitting = [env.name for env in stages if not component.unmet_needs(env)]
            if fitting and not getattr(component, "interactive", False):
                yield _case(kind, name, fitting[0])
            else:
                print(f"{kind}={name} is left out: it needs a person, an engine or a model.")


def _case(kind: str, name: str, stage: str) -> Case:
    options: dict[str, Any] = framework.make(kind, name).config()
    rest = "planner=random" if kind == "evaluator" else "evaluator=episodes evaluator.episodes=2"
    overrides = f"env={stage} {rest} {kind}={name} {SETTINGS.get(name, '')}".split()
    if size := next((key for key in SMALL if key in options), None):
        usual = options[size] or USUAL_IF_NULL * SMALL[size]
        return Case(f"{kind}={name}", overrides, f"{kind}.{size}", usual)
    key = "evaluator.episodes" if kind == "planner" else None
    return Case(f"{kind}={name}", overrides, key, USUAL_IF_NULL * SMALL["episodes"])


def _complete(overrides: list[str], folder: str) -> list[str]:
    last_of_each = {override.partition("=")[0]: override for override in overrides}
    return [*last_of_each.values(), "workers=1", "wandb.mode=disabled", f"hydra.run.dir='{folder}'"]


def from_python(overrides: list[str]) -> tuple[float, float]:
    """The seconds of the run, and those of its learning and evaluation alone."""
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(StringIO()):
        started = time.process_time()
        result = framework.run(*_complete(overrides, folder))
        spent = time.process_time() - started
    return spent, min(spent, sum(result.seconds.values()))


def from_the_command_line(overrides: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "framework", *_complete(overrides, folder)]
        before = os.times()
        subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parent.parent)
        return sum(os.times()[2:4]) - sum(before[2:4])


def row(case: Case) -> tuple[str, ...]:
    if case.key is None:
        jobs, unit, sizes = [[*case.overrides, *game.split()] for game in GAMES], "board", ["3x3", "3x4"]
        from_python(jobs[0])  # compiles
    else:
        unit = case.key.partition(".")[2]
        small = [*case.overrides, f"{case.key}={SMALL[unit]}"]
        from_python(small)
        affordable = SMALL[unit] * 10 ** max(1, round(math.log10(WORK_SECONDS / from_python(small)[1])))
        large = min(10 * case.usual, affordable)
        jobs, sizes = [small, [*case.overrides, f"{case.key}={large}"]], [f"{SMALL[unit]:,}", f"{large:,}"]
    seconds = [*(from_python(job)[0] for job in jobs), *map(from_the_command_line, jobs)]
    return case.label, unit, *sizes, *(f"{spent:.2f}" for spent in seconds)


def main() -> None:
    rows = []
    for case in cases():
        try:
            rows.append(row(case))
        except framework.UsageError as refusal:
            print(f"{case.label} is left out: {str(refusal).splitlines()[0]}")
    header = ("component", "size in", "small", "large", "Python, small", "large", "command, small", "large")
    print(framework.Table("CPU seconds of a run", header, rows))
