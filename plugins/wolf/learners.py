"""PHC and WoLF-PHC as learners."""

import math

from pydantic import NonNegativeFloat

from framework import Environment, Run, UsageError
from framework.compiled import Array

from ..tabular.learners import ExperienceLearner, ExperienceOptions
from ..tabular.policies import GREEDY, STORED
from ..tabular.schedules import Rate, Schedule
from ..tabular.training import Method, Training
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

    def _climbing(self, player: int, delta_win: Schedule, delta_lose: Schedule) -> Method:
        policies = self.options.first_policies
        settings = self.settings(
            move=STORED,
            target=GREEDY,
            play=STORED,
            delta_win=delta_win.fields(),
            delta_lose=delta_lose.fields(),
        )
        return Method(settings, policies[player] if policies else None)


class Phc(Climber):
    options: PhcOptions

    def method(self, player: int) -> Method:
        return self._climbing(player, self.options.delta, self.options.delta)


class WolfPhc(Climber):
    options: WolfPhcOptions

    def method(self, player: int) -> Method:
        return self._climbing(player, self.options.delta_win, self.options.delta_lose)
