"""What the planners that ask a language model share."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

from framework import Decision, Environment, Planner, State

from .attempts import Attempt
from .dialogue import Line
from .environment import QUESTIONS
from .models import choose_model
from .models.model import Model
from .options import ModelOptions


@dataclass(frozen=True)
class Answered(Decision):
    """Its action is the chosen reply, and its value that reply's Q if it was graded."""

    attempt: Attempt = field(kw_only=True, repr=False)


class LanguagePlanner(Planner):
    options: ModelOptions
    needs = (QUESTIONS,)

    @cached_property
    def model(self) -> Model:
        return choose_model(self.options)

    @property
    @abstractmethod
    def planned_calls(self) -> int:
        """For one question, if no reply has to be asked for again."""

    @abstractmethod
    def attempt(self, line: Line, question: str, seed: int) -> Attempt: ...

    def check(self, env: Environment) -> None:
        super().check(env)
        _ = self.model

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Answered:
        attempt = self.attempt(Line(self.model, self.model.concurrency), state.position.question, seed)
        chosen = attempt.chosen
        rewrites = sum(candidate.parent is not None for candidate in attempt.candidates)
        value = chosen.quality if chosen.grades else None
        answered = Answered(chosen.text, {}, value, rewrites, attempt=attempt)
        return answered.about(env, state, player, attempt.moves)
