"""`python -m framework gtp`: a planner or a saved agent as an engine for Go programs."""

import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from typing import TextIO

from framework import Agent, UsageError
from framework.config import Composer, build_job, key_of, plain
from framework.running import on_stop_signal

from ..board_games import Go
from .manners import Manners
from .protocol import converse
from .session import Session

KEYS = ("planner", "agent", "env", "seed")


def serve(arguments: Sequence[str]) -> None:
    parser = ArgumentParser(
        prog="python -m framework gtp",
        description="Play Go by the Go Text Protocol, on standard input and output.",
        epilog="Examples: planner=grave planner.playout=go_patterns planner.seconds=1, or agent=outputs/RUN",
    )
    parser.add_argument("overrides", nargs="+", metavar="KEY=VALUE", help=f"of {', '.join(KEYS)}")
    parser.add_argument(
        "--capture-all-dead", action="store_true", help="for a program that counts the board as it stands"
    )
    parser.add_argument("--never-resign", action="store_true", help="play lost games to their end")
    given = parser.parse_intermixed_args(arguments)
    manners = Manners(captures_all_dead=given.capture_all_dead, resigns=not given.never_resign)
    with _own_output() as output, on_stop_signal(signal.default_int_handler):
        agent, go, seed = _build(given.overrides)
        # Only the names of files need more than ASCII, and this passes them on as they came.
        lines = (os.fsdecode(line) for line in sys.stdin.buffer)
        with closing(agent):
            for answer in converse(lines, Session(agent, go, seed, manners).handlers()):
                print(answer, end="", file=output, flush=True)


def _build(given: list[str]) -> tuple[Agent, Go, int]:
    composer = Composer()
    overrides = [composer.normalise(override) for override in given]
    keys = [key_of(override).rpartition("@")[2] for override in overrides]  # where a group goes
    for key in keys:
        if key.partition(".")[0] not in KEYS:
            mend = "Train first, then serve agent=outputs/RUN." if key == "learner" else "Drop it."
            raise UsageError(f"gtp takes {', '.join(KEYS)} and their options, but not {key}. {mend}")
    if not {"env", "agent"} & {*keys}:  # a saved agent brings its own board
        overrides.insert(0, "env=go")
    if not {"planner", "agent"} & {*keys}:
        raise UsageError("Name who plays: planner=NAME or agent=outputs/RUN.")
    job = build_job(plain(composer.compose(overrides)))
    if not isinstance(job.env, Go):
        raise UsageError(f"GTP is for Go, and {job.seat.name} is set to play {job.env.name}. Use env=go.")
    if not isinstance(job.seat, Agent) or job.seat.interactive:
        raise UsageError(f"{job.seat.name} needs the terminal, which GTP takes up. Name another planner.")
    return job.seat, job.env, job.seed


@contextmanager
def _own_output() -> Iterator[TextIO]:
    """Standard output for the answers alone. Whatever else prints, even in C, goes to standard error."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace", newline="\n") as output:
        os.dup2(2, 1)
        try:
            with redirect_stdout(sys.stderr):
                yield output
        finally:
            os.dup2(output.fileno(), 1)
