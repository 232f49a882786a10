"""`grave` with `go_patterns` against GNU Go's default level on 9x9, and the speed of its playouts.

`python -m benchmarks.go --games 100` plays the whole match of `experiment=go_9x9`, in about 25 minutes.
"""

import argparse
import tempfile
import time

import framework
from framework import Table

GAMES = 10
ITERATIONS = {9: 20_000, 13: 10_000, 19: 5000}  # by the board's size


def speed(size: int, playout: str) -> float:
    """Iterations in a second of processor time, from the empty board."""
    go = framework.make("env", "go", size=size)
    planner = framework.make("planner", "grave", playout=playout, iterations=ITERATIONS[size], reuse=False)
    planner.with_iterations(1).plan(go, go.initial_state())  # compiles
    started = time.process_time()
    return planner.plan(go, go.initial_state()).iterations / (time.process_time() - started)


def main(games: int = GAMES) -> None:
    rows = []
    for size in ITERATIONS:
        plain, patterns = speed(size, "random"), speed(size, "go_patterns")
        rows.append((f"{size}x{size}", f"{plain:,.0f}", f"{patterns:,.0f}", f"{patterns / plain:.2f}"))
    print(Table("Iterations of grave a second", ("board", "random", "go_patterns", "ratio"), rows), "\n")
    with tempfile.TemporaryDirectory() as folder:
        print(framework.run("experiment=go_9x9", f"evaluator.games={games}", f"hydra.run.dir='{folder}'"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES, help="against GNU Go")
    main(**vars(parser.parse_args()))
