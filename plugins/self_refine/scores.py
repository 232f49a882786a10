"""The metrics and the plot of finished problems."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from framework import Estimate, Plot, notify
from framework.statistics import Z, mean, proportion

from .records import Solved

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FAULTS = {
    "empty_replies": "replies were empty",
    "failed_replies": "replies were broken off by the server, and give no answer; check the server",
    "cut_off_replies": "replies were cut off; raise planner.max_tokens",
    "unreadable_grades": "grades could not be read; try a stronger model, or another planner.prompts.grade",
    "overlong_requests": "requests did not fit in the model's context; lower planner.max_tokens",
    "undecided_answers": "answers took too long to compare with the key, and count as wrong",
}
METRICS = ("accuracy", "any_correct", "calls", "tokens", *FAULTS, "total_calls", "total_tokens", "problems")
CURVE_POINTS = 200


def summarise(solved: list[Solved]) -> dict[str, float | Estimate]:
    own, *baselines = solved[0].attempts
    metrics = _measures(solved, own)
    for name in baselines:
        metrics[f"lead_over_{name}"] = _lead(solved, own, name)
        metrics |= {f"{name}/{metric}": value for metric, value in _measures(solved, name).items()}
    paid = sum((Counter(problem.paid) for problem in solved), Counter[str]())
    totals = {"total_calls": paid["calls"], "total_tokens": _tokens(paid), "problems": len(solved)}
    return metrics | {name: total for name, total in totals.items() if total}


def paired_difference(gains: int, losses: int, pairs: int) -> Estimate:
    """The difference of two shares on the same problems, with the interval of Bonett and Price."""
    gained, lost = (gains + 1) / (pairs + 2), (losses + 1) / (pairs + 2)
    margin = Z * math.sqrt((gained + lost - (gained - lost) ** 2) / (pairs + 2))
    return Estimate((gains - losses) / pairs, max(-1, gained - lost - margin), min(1, gained - lost + margin))


def mention_faults(solved: list[Solved]) -> None:
    for name in solved[0].attempts:
        usage = _usage(solved, name)
        for fault, advice in FAULTS.items():
            if usage[fault]:
                notify(f"In {usage['calls']:,} calls of {name}, {usage[fault]:,} {advice}.")


def curves(solved: list[Solved]) -> Plot:
    def draw(axes: "Axes") -> None:
        most = max(attempt.usage["calls"] for problem in solved for attempt in problem.attempts.values())
        budgets = np.unique(np.linspace(1, most, CURVE_POINTS).round())
        for name in solved[0].attempts:
            right = np.zeros(len(budgets))
            for problem in solved:
                calls, choices = np.array(problem.attempts[name].choices).T
                latest = np.maximum(np.searchsorted(calls, budgets, side="right") - 1, 0)
                right += np.array(problem.right[name])[choices[latest]]
            value, low, high = np.array([proportion(count, len(solved)) for count in right]).T
            axes.step(budgets, value, where="post", label=name)
            axes.fill_between(budgets, low, high, step="post", alpha=0.1, linewidth=0)
        axes.set(xlabel="calls a problem", ylabel="accuracy")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=4, fontsize="small")

    return Plot("Accuracy, had each stopped sooner", draw)


def _measures(solved: list[Solved], name: str) -> dict[str, float | Estimate]:
    """Tokens are left out if the server counts none, and faults if there were none."""
    metrics: dict[str, float | Estimate] = {}
    if solved[0].key is not None:
        metrics = {"accuracy": _accuracy(solved, name), "any_correct": _any_correct(solved, name)}
    usages = [Counter(problem.attempts[name].usage) for problem in solved]
    amounts = {
        "calls": [usage["calls"] for usage in usages],
        "tokens": [_tokens(usage) for usage in usages],
    }
    metrics |= {metric: _average(values) for metric, values in amounts.items() if any(values)}
    total = _usage(solved, name)
    return metrics | {fault: total[fault] for fault in FAULTS if total[fault]}


def _tokens(usage: Counter[str]) -> int:
    return usage["prompt_tokens"] + usage["reply_tokens"]


def _average(values: Sequence[int]) -> float | Estimate:
    if len(set(values)) == 1:
        return values[0]
    average = mean(values)
    return average._replace(low=max(0.0, average.low))


def _accuracy(solved: list[Solved], name: str) -> Estimate:
    return proportion(sum(problem.is_right(name) for problem in solved), len(solved))


def _any_correct(solved: list[Solved], name: str) -> Estimate:
    return proportion(sum(any(problem.right[name]) for problem in solved), len(solved))


def _lead(solved: list[Solved], own: str, other: str) -> Estimate:
    differences = [problem.is_right(own) - problem.is_right(other) for problem in solved]
    return paired_difference(differences.count(1), differences.count(-1), len(solved))


def _usage(solved: list[Solved], name: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for problem in solved:
        total.update(problem.attempts[name].usage)
    return total
