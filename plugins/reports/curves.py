"""The learning curves of one run."""

from collections.abc import Iterator, Mapping
from typing import Any

from framework import Plot, Result, UsageError
from framework.registry import registry

from .charts import Curves, mean_curve
from .survey import curves_in
from .unvaried import joined_curves

TRAINING = "training_"  # training_return is drawn beside return


def learning_curves(result: Result) -> Iterator[Plot]:
    curves = joined_curves(curves_in(result.history))
    for name, curve in curves.items():
        role, slash, metric = name.rpartition("/")
        whose = role + slash
        if metric.startswith(TRAINING) and whose + metric.removeprefix(TRAINING) in curves:
            continue
        series = {"": curve}
        if training := curves.get(whose + TRAINING + metric):
            series = {"greedy episodes": curve, "training episodes": training}
        seat = result.config.get("opponent" if role == "opponent" else "learner")
        labels = axis_labels(seat.get("name") if isinstance(seat, dict) else None)
        yield Curves(
            f"Learning curve: {name}",
            labels.get(metric, metric),
            labels.get("step", "step"),
            {line: mean_curve([own]) for line, own in series.items()},
        ).plot()


def axis_labels(learner: Any) -> Mapping[str, str]:
    """The `curve_labels` of the learner of this name: what its steps count, and what its metrics are."""
    try:
        return getattr(registry().find("learner", learner), "curve_labels", {})
    except UsageError:  # no learner, or its plugin is not installed
        return {}
