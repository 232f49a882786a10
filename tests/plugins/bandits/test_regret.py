import math

import numpy as np
import pytest
from matplotlib.figure import Figure

from framework import Plot, UsageError
from framework.plugins.bandits import regret
from framework.plugins.bandits.losses import mean_loss
from framework.statistics import Z

# From an independent implementation: (value, half of its 95% interval) x 1000, over 1,000 problems.
REFERENCE = {
    (100, "simple_regret"): {"": (41, 8), "sh/": (42, 8), "anytime_sh/": (36, 7)},
    (1000, "simple_regret"): {"": (11.2, 3.6), "sh/": (2.0, 0.8), "anytime_sh/": (2.6, 0.9)},
    (18_500, "estimation_error"): {"": (8.4, 1.6), "sh/": (11.3, 0.6), "anytime_sh/": (10.4, 0.5)},
}
# Sagers, Winands and Soemers 2024, over 100 problems.
PUBLISHED = {(18_500, "estimation_error"): {"": (6.7, 1.1), "sh/": (10.8, 1.7), "anytime_sh/": (10.8, 1.6)}}


@pytest.mark.parametrize(("pulls", "loss"), REFERENCE)
def test_the_study_agrees_with_reference_and_published_figures(run, monkeypatch, pulls, loss):
    monkeypatch.setattr(regret, "BUDGET_SHARES", ())
    result = run("experiment=bandit_study", f"planner.iterations={pulls}", "~evaluator.rivals.timed_sh")
    for figures in (REFERENCE[pulls, loss], PUBLISHED.get((pulls, loss), {})):
        for prefix, (value, margin) in figures.items():
            ours = result.estimates[prefix + loss]
            error = math.hypot((ours.high - ours.low) / 2, margin / 1000) / Z
            assert ours.value == pytest.approx(value / 1000, abs=3.5 * error)


def test_the_study_draws_its_four_planners_in_one_plot(run):
    result = run("experiment=bandit_study", "evaluator.problems=5")
    plots = [exhibit for exhibit in result.exhibits if isinstance(exhibit, Plot)]
    assert len(plots) == 2
    for plot in plots:
        plot.draw(axes := Figure().add_subplot())
        assert [line.get_label() for line in axes.lines] == ["uct", "sh", "timed_sh", "anytime_sh"]
        assert axes.lines[1].get_xdata()[[0, -1]].tolist() == [92, 18_500]


def test_regret_is_the_default_and_a_blind_choice_costs_the_expected_best_of_ten(run):
    metrics = run("env=bandit", "planner=random").metrics
    assert metrics["simple_regret_low"] < 1.5388 < metrics["simple_regret_high"]
    assert "estimation_error" not in metrics


def test_results_do_not_depend_on_workers_and_rivals_meet_the_same_problems(run):
    common = ("env=bandit", "planner=sh", "evaluator.problems=70", "planner@evaluator.rivals.sh=sh")
    one, two = (run(*common, f"workers={workers}").metrics for workers in (1, 2))
    assert one == two
    assert one["estimation_error"] == one["sh/estimation_error"]


def test_a_perfect_record_keeps_an_interval(run):
    metrics = run("env=bandit", "env.means=[0,5]", "planner=sh", "evaluator.problems=100").metrics
    assert metrics["simple_regret"] == metrics["simple_regret_low"] == 0
    assert metrics["simple_regret_high"] == pytest.approx(
        5 * 3.689 / 100, rel=1e-3
    )  # Poisson's bound on no events


@pytest.mark.parametrize("rate", [0.005, 0.05, 1.0])
def test_intervals_of_rare_losses_cover_the_true_mean(rate):
    rng = np.random.default_rng(0)
    samples = rng.exponential(size=(1000, 500)) * (rng.random((1000, 500)) < rate)
    intervals = [mean_loss(losses, unseen=1) for losses in samples]
    assert 0.93 < np.mean([0 <= interval.low <= rate <= interval.high for interval in intervals]) < 0.995


@pytest.mark.parametrize(("loss", "unseen"), [(0.0, 0.0), (0.3, 0.0), (0.3, 1.0)])
def test_losses_that_never_vary_say_how_many_problems_could_differ(loss, unseen):
    assert "3% of problems could differ" in mean_loss(np.full(100, loss), unseen).formatted()[1]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["env=tic_tac_toe", "evaluator=regret"], "needs a bandit"),
        (["env=bandit", "planner@evaluator.rivals.x=frontier"], "frontier does not fit bandit"),
        (["env=bandit", "planner@evaluator.rivals.x=human"], "cannot measure human"),
        (
            ["env=bandit", "planner@evaluator.rivals.x=sh", "evaluator.rivals.x.iterations=0"],
            "rivals.x.iterations",
        ),
    ],
)
def test_what_cannot_be_measured_is_refused(run, overrides, message):
    with pytest.raises(UsageError, match=message):
        run("planner=uct", *overrides)
