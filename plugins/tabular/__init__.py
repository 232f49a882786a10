"""Tables of action values: learning them from experience, and solving them exactly."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .agent import TableAgent
    from .exploitability import Exploitability
    from .learners import ExperienceLearner, ExperienceOptions, QLearning
    from .loop import Session, experience
    from .policies import GREEDY, STORED, best_value
    from .schedules import Rate, Schedule, rate
    from .table import Table, span
    from .training import Method, Training
    from .value_iteration import ValueIteration
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "GREEDY",
    "STORED",
    "ExperienceLearner",
    "ExperienceOptions",
    "Exploitability",
    "Method",
    "QLearning",
    "Rate",
    "Schedule",
    "Session",
    "Table",
    "TableAgent",
    "Training",
    "ValueIteration",
    "best_value",
    "experience",
    "rate",
    "span",
]


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {
        "q_learning": f"{__name__}.learners:QLearning",
        "sarsa": f"{__name__}.learners:QLearning",
        "value_iteration": f"{__name__}.value_iteration:ValueIteration",
    }


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"exploitability": f"{__name__}.exploitability:Exploitability"}
