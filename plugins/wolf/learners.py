"""PHC and WoLF-PHC as learners."""

import math
from abc import abstractmethod

from pydantic import NonNegativeFloat

from framework import Environment, Run, UsageError
from framework.compiled import Array

from ..tabular import GREEDY, STORED, ExperienceLearner, ExperienceOptions, Method, Rate, Schedule, Training
from .climbing import learn_policies
from .plots import policy_plots


class ClimbingOptions(ExperienceOptions):
    first_policies: list[list[NonNegativeFloat]] | None


class PhcOptions(ClimbingOptions):
    delta: Rate


class WolfPhcOptions(ClimbingOptions):
    delta_win: Rate
    delta_lose: Rate


class Climber(ExperienceLearner):
    options: ClimbingOptions
    loop = staticmethod(learn_policies)

    def check(self, env: Environment) -> None:
        super().check(env)
        policies = self.options.first_policies
        if policies is not None and not (
            len(policies) == env.players
            and all(
                len(policy) == env.actions and math.isclose(sum(policy), 1, abs_tol=0.02)
                for policy in policies
            )
        ):
            raise UsageError(
                f"first_policies={policies} does not fit {env.name}. Give {env.players} lists, "
                f"one per player, of {env.actions} probabilities that sum to 1."
            )

    def show(self, training: Training, times: Array, trace: Array, run: Run) -> None:
        for plot in policy_plots(training, times, trace):
            run.show(plot)

    def method(self, env: Environment, player: int) -> Method:
        win, lose = (delta.fields() for delta in self.deltas())
        settings = self.settings(env, move=STORED, target=GREEDY, play=STORED, delta_win=win, delta_lose=lose)
        policies = self.options.first_policies
        return Method(settings, policies[player] if policies else None)

    @abstractmethod
    def deltas(self) -> tuple[Schedule, Schedule]:
        """The policy's step while winning, and while losing."""


class Phc(Climber):
    options: PhcOptions

    def deltas(self) -> tuple[Schedule, Schedule]:
        return self.options.delta, self.options.delta


class WolfPhc(Climber):
    options: WolfPhcOptions

    def deltas(self) -> tuple[Schedule, Schedule]:
        return self.options.delta_win, self.options.delta_lose
