"""What the plugin offers. Every run imports this file, so it names its classes and imports none."""

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"kayles": "playout_kayles.game:Kayles", "fast_kayles": "playout_kayles.fast:FastKayles"}


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {"flat": "playout_kayles.planner:Flat"}


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {"monte_carlo": "playout_kayles.learner:MonteCarlo"}


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"blunders": "playout_kayles.evaluator:Blunders"}


@hookimpl
def playout_config_path() -> str:
    return "pkg://playout_kayles.conf"
