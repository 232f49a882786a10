"""The positions evaluator: how often an agent misses the best moves of known positions."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from pydantic import Field

from framework import (
    Agent,
    Environment,
    Estimate,
    Evaluator,
    FullPath,
    Metrics,
    Options,
    Replay,
    Run,
    Table,
    UsageError,
    ask,
    derive_seed,
    in_threads,
    stop_if_asked,
)
from framework.needs import LISTED_ACTIONS, SIMULATION, TURNS
from framework.statistics import proportion
from framework.storage import write_csv

from ..frames import frame_of
from ..log import Log
from .suite import Puzzle, read_positions
from .table import Row

ANSWERS, MISSED = "positions.jsonl", "missed.csv"
MOST_SHOWN = 50  # missed positions in the report


class PositionsOptions(Options):
    file: FullPath | None
    positions: int | None = Field(ge=1, le=10**9)


class Answer(NamedTuple):
    """What the agent decided in one position."""

    line: int  # of the file
    move: str
    is_best: bool
    value: float | None
    iterations: int
    seconds: float


class Positions(Evaluator):
    options: PositionsOptions
    needs = (TURNS, SIMULATION, LISTED_ACTIONS)

    @cached_property
    def _read(self) -> dict[Environment, list[Puzzle]]:
        return {}

    def metric_names(self, env: Environment) -> list[str]:
        counts = ["errors", "positions", "critical_positions"]
        return ["error_rate", "critical_error_rate", *counts, "iterations_per_move", "seconds_per_move"]

    def check(self, env: Environment) -> None:
        """Reads the file, so that a mistake in it shows before any training."""
        super().check(env)
        if self.options.file is None:
            raise UsageError("positions needs a CSV file of them. Name it, as in evaluator.file=suite.csv.")
        self._read[env] = read_positions(env, self.options.file, self.options.positions)

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        if env not in self._read:
            self.check(env)
        puzzles = self._read.pop(env)
        known = _answer_all(env, agent, puzzles, run)
        if not known:
            return {"positions": 0}
        puzzles = [puzzle for puzzle in puzzles if puzzle.row.line in known]
        answers = [known[puzzle.row.line] for puzzle in puzzles]
        _report_missed(env, [pair for pair in zip(puzzles, answers, strict=True) if not pair[1].is_best], run)
        return {
            **_rates(puzzles, answers),
            "errors": sum(not answer.is_best for answer in answers),
            "positions": len(puzzles),
            "critical_positions": sum(puzzle.is_critical for puzzle in puzzles),
            "iterations_per_move": fmean(answer.iterations for answer in answers),
            "seconds_per_move": fmean(answer.seconds for answer in answers),
        }


def error_rates(
    env: Environment, agent: Agent, puzzles: Sequence[Puzzle], seed: int = 0, workers: int = 1
) -> dict[str, Estimate]:
    """The `error_rate` and `critical_error_rate` of an `agent` on `puzzles` from `read_positions`.

    It writes and shows nothing, so a learner can give it to `run.log` as a point of a curve. The agent's
    randomness comes from `seed`, and the number of threads, `workers`, does not change the result.
    """
    with closing(in_threads(lambda puzzle: _answer(env, agent, puzzle, seed), puzzles, workers)) as answers:
        return _rates(puzzles, list(answers))


def _answer(env: Environment, agent: Agent, puzzle: Puzzle, seed: int) -> Answer:
    stop_if_asked()
    # An episode of its own, or a search would carry its tree over from an earlier position of the same game.
    state = replace(puzzle.state, seed=derive_seed(seed, "episode", puzzle.number))
    line, started = puzzle.row.line, time.perf_counter()
    decision = ask(agent, env, state, env.player(state), derive_seed(seed, "position", puzzle.number))
    seconds = time.perf_counter() - started
    if decision.action not in env.legal_actions(state):
        raise UsageError(f"{agent.name} chose {decision.action!r}, which is not legal, for line {line}.")
    move, value = env.action_name(state, decision.action), decision.value
    is_best = decision.action in puzzle.best
    return Answer(
        line, move, is_best, value if value is None else float(value), int(decision.iterations), seconds
    )


def _answer_all(env: Environment, agent: Agent, puzzles: list[Puzzle], run: Run) -> dict[int, Answer]:
    """The answers by line, those of a stopped run among them. Each is on disk as soon as it is given."""
    log = Log(run.folder / ANSWERS, Answer)
    known = {answer.line: answer for answer in log}

    def answer_and_log(puzzle: Puzzle) -> Answer:
        log.add(answer := _answer(env, agent, puzzle, run.seed))
        return answer

    log.start(known.values())
    with (
        suppress(EOFError),  # a human has quit
        closing(log),
        closing(agent),
        run.progress("evaluating", len(puzzles), "position", done=len(known)) as bar,
        closing(run.map(answer_and_log, [each for each in puzzles if each.row.line not in known])) as answers,
    ):
        if not agent.interactive:  # so that no timed decision compiles or loads anything
            start = puzzles[0].state
            ask(agent, env, start, env.player(start), run.seed)
        for answer in answers:
            known[answer.line] = answer
            bar.update()
    log.write(sorted(known.values()))
    return known


def _rates(puzzles: Sequence[Puzzle], answers: Sequence[Answer]) -> dict[str, Estimate]:
    errors = sum(not answer.is_best for answer in answers)
    counts = {"error_rate": len(puzzles), "critical_error_rate": sum(own.is_critical for own in puzzles)}
    return {name: proportion(errors, count) for name, count in counts.items() if count}


def _report_missed(env: Environment, missed: list[tuple[Puzzle, Answer]], run: Run) -> None:
    rows = [(*puzzle.row, answer.move, answer.value) for puzzle, answer in missed]
    write_csv(run.folder / MISSED, (*Row._fields, "chosen", "chosen_value"), rows)
    if not (shown := missed[:MOST_SHOWN]):
        return
    which = f": the first {len(shown)} of the {len(missed)} in {MISSED}" if len(missed) > len(shown) else ""
    cells = [
        (
            str(answer.line),
            answer.move,
            puzzle.row.best.strip(),
            _shown(answer.value),
            puzzle.row.moves.strip(),
        )
        for puzzle, answer in shown
    ]
    sides = [env.side_names(puzzle.state)[env.player(puzzle.state)] for puzzle, _ in shown]
    captions = [
        f"Line {line}: {side} chose {chosen}. Best: {best}"
        for side, (line, chosen, best, *_) in zip(sides, cells, strict=True)
    ]
    run.show(
        Replay(f"Missed positions{which}", [frame_of(env, puzzle.state) for puzzle, _ in shown], captions)
    )
    run.show(Table(f"Errors{which}", ("line", "chosen", "best", "agent's value", "moves"), cells))


def _shown(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"
