"""Monte Carlo Tree Self-Refine for language models, its baselines, and word problems to measure them on."""

from framework import Factory, Result, hookimpl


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
    if result.config["evaluator"]["name"] != "accuracy":
        return []
    from .trees import trees_html

    return [trees_html(result.folder)]
