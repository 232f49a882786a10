"""Questions to be answered in text: an episode is one question and one reply."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from framework import NOBODY, Environment, FullPath, Need, Options, State, derive_seed

from .files import MOST_PROBLEMS, Problem, key_in, read_problems
from .marking import is_right, stop_verifier
from .reading import final_answer, printable

EXAMPLES = Path(__file__).with_name("examples.jsonl")
TERMS = 5


class Asked(NamedTuple):
    """A position. The key is no part of it."""

    number: int
    question: str
    reply: str | None = None


class Questions(Environment):
    """`initial_state(k)` asks problem k, counted from 0. A right reply is paid 1."""

    problems: Sequence[Problem]
    simulated = False  # a search that tried replies would read the key from their rewards

    def reset(self, seed: int) -> Asked:
        number = seed % len(self.problems)
        return Asked(number, self.problems[number].question)

    def mover(self, position: Asked) -> int:
        return 0 if position.reply is None else NOBODY

    def apply(self, position: Asked, action: str, seed: int) -> tuple[Asked, list[float]]:
        key, reply = self.problems[position.number].key, str(action)
        is_paid = key is not None and is_right(final_answer(reply), key)
        return position._replace(reply=reply), [1.0 if is_paid else 0.0]

    def close(self) -> None:
        stop_verifier()

    def render(self, state: State) -> str:
        return "\n\n".join(filter(None, (state.position.question, state.position.reply)))


QUESTIONS = Need("questions to answer in text", lambda env: isinstance(env, Questions))


class WordProblemsOptions(Options):
    file: FullPath | None
    question: str | None = Field(pattern=r"\S")
    answer: str | None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.file is not None and self.question is not None:
            raise ValueError("Set env.file or env.question, not both")
        if self.answer is not None and self.question is None:
            raise ValueError("env.answer is the key to env.question. Set that too")
        return self


class WordProblems(Questions):
    options: WordProblemsOptions

    def __init__(self, options: WordProblemsOptions) -> None:
        super().__init__(options)
        if options.question is None:
            self.problems = read_problems(Path(options.file or EXAMPLES))
        else:
            key = None if options.answer is None else key_in(options.answer, "env.answer")
            self.problems = [Problem(printable(options.question), key)]


class SumsOptions(Options):
    count: int = Field(ge=1, le=MOST_PROBLEMS)
    seed: int = Field(ge=0)


class Sums(Questions):
    """Additions, which the scripted model can work out from the question alone."""

    options: SumsOptions

    def __init__(self, options: SumsOptions) -> None:
        super().__init__(options)
        rng = random.Random(derive_seed(options.seed, "sums"))
        drawn = ([rng.randint(100, 999) for _ in range(TERMS)] for _ in range(options.count))
        self.problems = [Problem(f"What is {' + '.join(map(str, row))}?", str(sum(row))) for row in drawn]
