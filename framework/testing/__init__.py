"""Checks that a plugin keeps the contracts, for its own tests."""

from .checks import (
    BrokenContract,
    BrokenPart,
    BrokenRules,
    check_environment,
    check_evaluator,
    check_learner,
    check_part,
    check_planner,
    trial_run,
)

__all__ = [
    "BrokenContract",
    "BrokenPart",
    "BrokenRules",
    "check_environment",
    "check_evaluator",
    "check_learner",
    "check_part",
    "check_planner",
    "trial_run",
]
