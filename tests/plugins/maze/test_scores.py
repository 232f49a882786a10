import numpy as np
import pytest

from framework.plugins.maze.trials import _summary


@pytest.mark.parametrize(
    ("planner", "expected"), [("random", (0.140, 0.098, 0.188)), ("frontier", (0.924, 0.88, 0.96))]
)
def test_the_planners_reach_their_reference_coverage(run, planner, expected):
    metrics = run("env=maze", f"planner={planner}").metrics
    assert (metrics["coverage"], metrics["coverage_p10"], metrics["coverage_p90"]) == pytest.approx(
        expected, abs=0.01
    )


def test_the_published_protocol_measures_rivals_on_the_same_trials(run):
    rivals = ("+planner@evaluator.rivals.twin=frontier", "+planner@evaluator.rivals.chance=random")
    result = run("env=maze", "planner=frontier", "evaluator=maze_trials", "evaluator.starts=3", *rivals)
    metrics = result.metrics
    assert metrics["coverage"] == metrics["twin/coverage"] == pytest.approx(0.924, abs=0.015)
    assert metrics["chance/coverage_p10_low"] < metrics["chance/coverage_p10"] < 0.12
    assert metrics["chance/finished"] == 0
    assert metrics["twin/length"] == metrics["length"]
    assert [exhibit.title[:7] for exhibit in result.exhibits] == ["Top 10%", "Top 90%"]


def test_equal_coverages_close_no_interval():
    coverage = np.ones((20, 5))
    trials = {"coverage": coverage}
    assert all("53% of maps could differ" in own.formatted()[1] for own in _summary(trials, "").values())
    coverage[0, 0] = 0.5
    assert _summary(trials, "")["coverage_p90"] == (1, 0.5, 1)
