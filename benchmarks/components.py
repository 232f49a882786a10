"""Every installed component in a small job and a large one, from Python and from the command line.

Times are CPU seconds of a whole run on one thread, with its report and a warm compile cache. The large job
is ten times the usual size, or as much of that as takes about two seconds.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from subprocess import DEVNULL, CalledProcessError, Popen
from typing import NamedTuple

import framework
from framework.config import Composer, plain
from framework.registry import KINDS, registry

# A component plays the first that it fits.
STAGES = ("connect_four", "gridworld", "maze", "bandit", "matching_pennies", "sums")
SMALL = {"iterations": 100, "steps": 10_000, "games": 2, "problems": 10, "maps": 2, "episodes": 10}
USUAL_IF_NULL, MOST_SECONDS = 100, 2.0  # the first is a multiple of the small size

QUICK_CURVE = "learner.curve_points=1 learner.warmup_steps=1000"
SETTINGS = {
    "dqn": f"env=maze {QUICK_CURVE}",
    "dqn_ensemble": f"env=maze {QUICK_CURVE}",
    "distill": f"env=maze {QUICK_CURVE} learner.teacher.steps=256 learner.teacher.curve_points=0",
    "ppo": "env=gridworld learner.curve_points=1",
    "alphazero": "learner.curve_points=0 learner.play.iterations=2",
    "q_learning": "env=gridworld",
    "sarsa": "env=gridworld",
    "phc": "env=soccer",
    "wolf_phc": "env=soccer",
    "tournament": "planner@evaluator.entrants.other=random",
    "regret": "planner=sh planner.iterations=1000",
}
# Exact methods have no size but that of their game.
GAMES = {"3x3 board": "env=tic_tac_toe", "3x4 board": "env=tic_tac_toe env.columns=4"}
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
                print(f"{kind}={name} is left out: it needs a person or an engine.")


def _case(kind: str, name: str, stage: str) -> Case:
    options = plain(Composer().compose([f"{kind}={name}"]))[kind]
    rest = "planner=random" if kind == "evaluator" else "evaluator=episodes evaluator.episodes=2"
    if stage == "sums":
        rest = "planner=direct planner.model=scripted evaluator=accuracy evaluator.problems=2"
    overrides = f"env={stage} {rest} {kind}={name} {SETTINGS.get(name, '')}".split()
    if size := next((key for key in SMALL if key in options), None):
        usual = max(SMALL[size], options[size] or USUAL_IF_NULL * SMALL[size])
        return Case(f"{kind}={name}", overrides, f"{kind}.{size}", usual)
    key = {"planner": "evaluator.problems" if stage == "sums" else "evaluator.episodes"}.get(kind)
    return Case(f"{kind}={name}", overrides, key, USUAL_IF_NULL * SMALL["episodes"])


def _complete(overrides: list[str], folder: str) -> list[str]:
    last_of_each = {override.partition("=")[0]: override for override in overrides}
    return [*last_of_each.values(), "workers=1", "wandb.mode=disabled", f"hydra.run.dir='{folder}'"]


def from_python(overrides: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(StringIO()):
        started = time.process_time()
        framework.run(*_complete(overrides, folder))
        return time.process_time() - started


def from_the_command_line(overrides: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "framework", *_complete(overrides, folder)]
        process = Popen(command, cwd=Path(__file__).parent.parent, stdout=DEVNULL, stderr=DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime


def jobs(case: Case) -> Iterator[tuple[str, list[str]]]:
    """Sizes and their overrides, from the small one up."""
    if case.key is None:
        for board, game in GAMES.items():
            yield board, [*case.overrides, *game.split()]
        return
    unit = case.key.partition(".")[2]
    size = SMALL[unit]
    while size <= 10 * case.usual:
        yield f"{size:,} {unit}", [*case.overrides, f"{case.key}={size}"]
        size *= 10


def row(case: Case) -> tuple[str, ...]:
    (small_size, small), *larger = jobs(case)
    from_python(small)  # compiles
    least = from_python(small)
    for large_size, large in larger:  # noqa: B007
        most = from_python(large)
        if 10 * (most - least) > MOST_SECONDS:
            break
    with ThreadPoolExecutor(2) as pool:
        seconds = least, most, *pool.map(from_the_command_line, (small, large))
    return case.label, small_size, large_size, *(f"{spent:.2f}" for spent in seconds)


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # a thread that waits counts as CPU time too
    rows = []
    for case in cases():
        try:
            rows.append(row(case))
        except framework.UsageError as refusal:
            print(f"{case.label} is left out: {str(refusal).splitlines()[0]}")
    header = ("component", "small", "large", "Python, small", "large", "command, small", "large")
    print(framework.Table("CPU seconds of a run", header, rows))
