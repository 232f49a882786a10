"""The accuracy evaluator: how often the chosen answer is right, beside baselines that make as many calls."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import Field

from framework import (
    Agent,
    Environment,
    Evaluator,
    Metrics,
    Options,
    Run,
    Text,
    UsageError,
    ask,
    derive_seed,
    notify,
)
from framework.running import resume_command

from .attempts import Attempt, Candidate
from .baselines import BASELINES
from .dialogue import cost
from .environment import QUESTIONS, Questions
from .files import MOST_PROBLEMS
from .marking import is_right
from .planner import LanguagePlanner
from .reading import final_answer
from .records import PROBLEMS, Records, Solved
from .scores import METRICS, curves, mention_faults, summarise
from .trees import trees_html


class AccuracyOptions(Options):
    problems: int | None = Field(ge=1, le=MOST_PROBLEMS)
    baselines: list[Literal["direct", "majority_vote", "best_of_n"]]


class Accuracy(Evaluator):
    options: AccuracyOptions
    needs = (QUESTIONS,)

    @classmethod
    def preference(cls, env: Environment) -> int:
        return 2

    @staticmethod
    def answer_trees(folder: Path) -> str:
        """The report's section for the run in `folder`, as HTML."""
        return trees_html(folder)

    def metric_names(self, env: Environment) -> list[str]:
        return [*METRICS, *(f"lead_over_{name}" for name in self.options.baselines)]

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        assert isinstance(env, Questions)
        total = min(self.options.problems or MOST_PROBLEMS, len(env.problems))
        with closing(env), closing(Records(run.folder, partial(_revised, env))) as records:
            try:
                self._solve_missing(env, agent, run, records, total)
            except UsageError as error:
                if records.is_empty():
                    raise
                raise UsageError(
                    f"{error}\n{len(records.solved)} of {total} problems are finished, and every reply "
                    f"so far is saved. Carry on with: {resume_command(run.folder)}"
                ) from None
        solved = records.in_order()
        mention_faults(solved)
        if total == 1:
            chosen = solved[0].attempts[agent.name].chosen
            run.show(Text(f"Answer: {chosen.final or 'none'}", chosen.text))
        if len(solved[0].attempts) > 1:
            run.show(curves(solved))
        return summarise(solved)

    def _solve_missing(self, env: Questions, agent: Agent, run: Run, records: Records, total: int) -> None:
        missing = [number for number in range(total) if number not in records.solved]
        baselines, threads = self._baselines(env, agent), run.workers
        if isinstance(agent, LanguagePlanner):
            # Waiting for a server takes no core, and a local model takes all of them by itself.
            threads = agent.model.concurrency
            if threads > 1:
                threads = run.config.get("workers", threads)
            _announce(agent, baselines, len(missing))
        at_once = max(1, min(threads, len(missing)))

        bar, calls = run.progress(agent.name, total, "problem", done=total - len(missing)), count(1)
        bar.miniters, bar.dynamic_miniters, bar.smoothing = 0, False, 0

        def show_call() -> None:
            """A problem can take minutes."""
            bar.set_postfix_str(f"{next(calls)} calls", refresh=False)
            bar.update(0)

        def solve(number: int) -> None:
            question, seed = env.problems[number].question, derive_seed(run.seed, "problem", number)
            paid: Counter[str] = Counter()
            if isinstance(agent, LanguagePlanner):
                line = records.line(number, agent.model, threads // at_once, show_call)
                own = agent.attempt(line, question, seed)
                others = {
                    name: BASELINES[name](line, question, seed, own.usage["calls"]) for name in baselines
                }
                attempts = {agent.name: own, **others}
                for reply in line.known.values():
                    paid.update(cost(reply))
            else:
                text = str(ask(agent, env, env.initial_state(number), 0, seed).action)
                attempts = {agent.name: Attempt([Candidate(text, final_answer(text))], [(0, 0)], {})}
            records.add(_marked(env, number, attempts, dict(paid)))

        with bar, closing(replace(run, workers=at_once).map(solve, missing)) as finished:
            for _ in finished:
                bar.update()

    def _baselines(self, env: Questions, agent: Agent) -> list[str]:
        """None where there is nothing to compare: without a key, or beside a single call."""
        if env.problems[0].key is None or not isinstance(agent, LanguagePlanner) or agent.planned_calls == 1:
            return []
        return [name for name in dict.fromkeys(self.options.baselines) if name != agent.name]


def _marked(env: Questions, number: int, attempts: dict[str, Attempt], paid: dict[str, int]) -> Solved:
    """The first use of the key, once every planner has finished."""
    question, key = env.problems[number]
    right = {}
    for name, attempt in attempts.items():
        if key is not None:
            verdicts = [is_right(candidate.final, key) for candidate in attempt.candidates]
            right[name] = [bool(verdict) for verdict in verdicts]
            if None in verdicts:
                attempt.usage["undecided_answers"] = verdicts.count(None)
    return Solved(number, question, key, attempts, right, paid, is_verified=True)


def _announce(agent: LanguagePlanner, baselines: list[str], problems: int) -> None:
    calls = f"{agent.name} plans {agent.planned_calls * problems:,} calls to the model."
    if costly := [name for name in baselines if name != "direct"]:
        calls += f" So may {' and '.join(costly)}, to compare with; 'evaluator.baselines=[]' saves those."
    notify(calls)


def _revised(env: Questions, solved: Solved) -> Solved | None:
    """A problem that was finished before a stop, marked as the rest will be. None if it is to be redone."""
    number = solved.number
    question, key = env.problems[number] if number < len(env.problems) else ("", None)
    if (question, key) == (solved.question, solved.key):
        if solved.is_verified:
            return solved
        for attempt in solved.attempts.values():
            for candidate in attempt.candidates:
                is_whole = candidate.final is not None and not candidate.is_cut_off
                candidate.final = final_answer(candidate.text) if is_whole else None
        return _marked(env, number, solved.attempts, solved.paid)
    if not solved.is_verified and _was_read_in_part(solved, question, key):
        notify(f"Problem {number + 1} was read only in part, and is solved again.")
        return None
    raise UsageError(
        f"Problem {number + 1} has changed since it was solved. "
        f"Restore env.file, or delete that problem's line from the run's {PROBLEMS}."
    )


def _was_read_in_part(solved: Solved, question: str, key: str | None) -> bool:
    """Without its story, its choices or its numbers, or with one of the boxes of its key."""
    asked = r"[-\d.e]+".join(map(re.escape, re.split(r"\bnumber\d+", solved.question)))
    return bool(re.search(asked, question)) and str(key).endswith(str(solved.key))
