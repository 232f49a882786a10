"""Monte Carlo Tree Self-Refine for language models, its baselines, and word problems to measure them on."""

from typing import TYPE_CHECKING

from framework import Factory, Result, hookimpl, lazy_exports
from framework.registry import registry

if TYPE_CHECKING:
    from .accuracy import Accuracy
    from .baselines import BestOfN, Direct, MajorityVote
    from .environment import QUESTIONS, Questions
    from .planner import LanguagePlanner
    from .search import SelfRefine
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "QUESTIONS",
    "Accuracy",
    "BestOfN",
    "Direct",
    "LanguagePlanner",
    "MajorityVote",
    "Questions",
    "SelfRefine",
]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"word_problems": f"{__name__}.environment:WordProblems", "sums": f"{__name__}.environment:Sums"}


@hookimpl
def playout_planners() -> dict[str, Factory]:
    return {
        "mctsr": f"{__name__}.search:SelfRefine",
        "direct": f"{__name__}.baselines:Direct",
        "majority_vote": f"{__name__}.baselines:MajorityVote",
        "best_of_n": f"{__name__}.baselines:BestOfN",
    }


@hookimpl
def playout_evaluators() -> dict[str, Factory]:
    return {"accuracy": f"{__name__}.accuracy:Accuracy"}


@hookimpl
def playout_report_sections(result: Result) -> list[str]:
    """From an evaluator that has `answer_trees(folder)`."""
    name = result.config["evaluator"]["name"]
    evaluator = registry().find("evaluator", name) if name in registry().offers["evaluator"] else None
    return [evaluator.answer_trees(result.folder)] if evaluator and hasattr(evaluator, "answer_trees") else []
