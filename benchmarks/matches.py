"""What a second worker and batches gain a match, and how long a small match takes from the command line."""

import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from statistics import median

import framework
from framework.plugins.evaluators import RECORDS, read_games

REPEATS = 3
MATCHES = [  # env, both planners, iterations a move, games
    ("connect_four", "uct", 1_000, 200),
    ("connect_four", "uct", 10_000, 20),
    ("connect_four", "alpha_beta", 20_000, 40),
    ("hex", "uct", 1_000, 20),
    ("reversi", "uct", 1_000, 12),
]
SMALL_MATCH = ["+env=connect_four", "+planner=uct", "+planner@opponent=uct", "evaluator.games=10"]
# A convolutional network of the usual size. Its strength does not matter here, so it trains only briefly.
TRAINING = [
    *(
        "env=connect_four",
        "learner=alphazero",
        "learner.channels=32",
        "learner.blocks=3",
        "learner.games=128",
    ),
    *("learner.curve_points=0", "evaluator.games=1"),
]
GAMES_BY_BATCH = {1: 10, 128: 100}


def run(folder: Path | str, *overrides: str) -> framework.Result:
    with redirect_stderr(StringIO()):
        return framework.run(*overrides, "wandb.mode=disabled", f"hydra.run.dir='{folder}'")


def play(env: str, planner: str, iterations: int, games: int, workers: int) -> tuple[float, dict[str, float]]:
    """The seconds that a match took, and its results."""
    with tempfile.TemporaryDirectory() as folder:
        result = run(
            folder,
            f"env={env}",
            f"planner={planner}",
            f"planner@opponent={planner}",
            f"planner.iterations={iterations}",
            f"opponent.iterations={iterations}",
            f"evaluator.games={games}",
            f"workers={workers}",
        )
    return result.seconds["evaluate"], {
        name: x for name, x in result.metrics.items() if "seconds" not in name
    }


def scaling_row(env: str, planner: str, iterations: int, games: int) -> tuple[str, ...]:
    play(env, planner, iterations, games=1, workers=1)  # compiles
    runs = [play(env, planner, iterations, games, workers) for _ in range(REPEATS) for workers in (1, 2)]
    one, two = (median(seconds for seconds, _ in runs[first::2]) for first in (0, 1))
    same = "yes" if all(results == runs[0][1] for _, results in runs) else "NO"
    return env, planner, f"{iterations:,}", str(games), f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x", same


def batch_row(agent: Path, opponent: str) -> tuple[str, ...]:
    """The `agent` meets a planner, or "itself"."""

    def milliseconds(batch: int, games: int) -> float:
        """Of CPU time for the whole run, over the moves of both players."""
        seats = (f"agent={agent}", f"opponent={agent if opponent == 'itself' else opponent}")
        with tempfile.TemporaryDirectory() as folder:
            started = time.process_time()
            run(folder, *seats, f"evaluator.batch={batch}", f"evaluator.games={games}", "workers=1")
            seconds = time.process_time() - started
            return 1000 * seconds / sum(sum(game.decisions) for game in read_games(Path(folder, RECORDS)))

    milliseconds(batch=2, games=1)  # compiles
    alone, together = (milliseconds(*setting) for setting in GAMES_BY_BATCH.items())
    return opponent, f"{alone:.1f}", f"{together:.1f}", f"{alone / together:.1f}x"


def command_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "framework", *SMALL_MATCH, f"hydra.run.dir='{folder}'"]
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parent.parent)
        return time.perf_counter() - started


def main() -> None:
    header = ("env", "planners", "iterations", "games", "1 worker, s", "2 workers, s", "gain", "same results")
    print(framework.Table("Matches on one worker and on two", header, [scaling_row(*row) for row in MATCHES]))
    seconds = median(command_seconds() for _ in range(REPEATS))
    print(f"\npython -m framework {' '.join(SMALL_MATCH)}: {seconds:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        agent = run(folder, *TRAINING).folder
        rows = [batch_row(agent, opponent) for opponent in ("itself", "grave")]
    columns = ("opponent", "alone, ms a move", "in batches", "gain")
    print("", framework.Table("A convolutional network in Connect Four", columns, rows), sep="\n")
