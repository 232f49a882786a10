import csv
import itertools
import os
import re
from base64 import b64decode
from contextlib import redirect_stdout

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from framework import Estimate
from framework.plugins.reports.factors import find_factors, independent
from framework.plugins.reports.over_seeds import iqm_over_seeds, mean_over_seeds
from framework.running.cli import main
from framework.statistics import proportion

NAN = float("nan")
BACKUPS = ("mean", "implicit_minimax")


@pytest.fixture
def report(tmp_path, capsys):
    """What the command prints, the lines of its CSV file, and the texts in each of its plots."""

    def report(*options):
        assert main(["report", str(tmp_path), *options]) == 0
        lines = read_csv(tmp_path / "summary.csv")
        images = re.findall(
            r'src="data:image/svg\+xml;base64,(.*?)"', (tmp_path / "summary.html").read_text()
        )
        plots = [re.findall(r">([^<]+)</text>", b64decode(image).decode()) for image in images]
        return capsys.readouterr().out, lines, plots

    return report


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def plain(values):
    return [Estimate(value, NAN, NAN) for value in values]


def test_real_runs_are_averaged_over_seeds_and_their_failures_listed(run, toys, report, tmp_path):
    results = [run("env=gamble", "learner=mimic", f"seed={seed}") for seed in (0, 1, 2, 3, 3)]
    for name, text in (("unfinished", None), ("failed", '{"message": "Out of\\nmemory"}')):
        folder = run("env=gamble", "learner=mimic", "seed=9").folder.rename(tmp_path / name)
        (folder / "result.json").unlink()
        if text:
            (folder / "failure.json").write_text(text)
    (run("env=gamble", "learner=mimic").folder / "result.json").write_text("{")
    printed, lines, plots = report()
    returns = [result.metrics["return"] for result in results[:4]]
    assert (lines[0]["metric"], lines[0]["seeds"]) == ("return", "4")
    assert float(lines[0]["mean"]) == pytest.approx(np.mean(returns))
    assert float(lines[0]["iqm"]) == pytest.approx(stats.trim_mean(returns, 0.25))
    for problem in (
        "unfinished  did not finish",
        "failed: Out of\n",
        "result.json is damaged",
        "run4  repeats",
    ):
        assert problem in printed
    assert "progress" in plots[-1]


def test_a_budget_study_has_a_panel_for_each_game_and_a_line_for_each_pairing(store, report):
    envs = [{"name": "hex", "size": 11}, {"name": "gomoku", "size": 15}, {"name": "tablut"}]
    pairings = [
        ({"name": "anytime", "recommend": "mean"}, "uct"),
        ({"name": "sh"}, "uct"),
        ({"name": "sh"}, "sh"),
    ]
    for env, (planner, opponent), budget in itertools.product(envs, pairings, (1000, 5000)):
        seats = {
            "planner": planner | {"iterations": budget},
            "opponent": {"name": opponent, "iterations": budget},
        }
        store({"score": 0.6, "score_low": 0.52, "score_high": 0.68}, env=env, **seats)
    printed, lines, plots = report()
    assert printed.splitlines()[1].split() == [
        "env",
        "agent",
        "opponent",
        "planner/opponent.iterations",
        "seeds",
        "score",
    ]
    assert "0.60 [0.52, 0.68]" in printed and "env.size: 11 for hex, 15 for gomoku" in printed
    assert (len(lines), len(plots)) == (18, 4)  # the last is pooled
    assert {"anytime vs uct", "sh vs uct", "sh vs sh", "1k", "5k", "planner/opponent.iterations"} < {
        *plots[0]
    }


def test_parts_are_named_in_whole_words_beside_runs_that_name_none(store, report):
    for playout, backup in itertools.product(({"name": "random"}, {"name": "mast", "epsilon": 0.4}), BACKUPS):
        store({"score": 0.6}, planner={"name": "uct", "playout": playout, "backup": {"name": backup}})
    store({"score": 0.5}, planner={"name": "uct", "playout": None, "backup": None})
    store({"score": 0.5}, seed=1)
    text, lines, (plot,) = report()
    assert re.search(r"planner.playout +planner.backup +seeds +score\n +- +- +2 ", text) and len(lines) == 5
    assert {"uct", "playout=mast,", "backup=implicit_minimax"} <= {*" ".join(plot).split()}


def test_a_figure_fits_a_column_and_comes_with_its_numbers(store, report, tmp_path):
    for name, budget in itertools.product(("uct", "sh"), (100, 1000)):
        score = {"score": budget / 2000, "score_low": 0.01, "score_high": 0.6}
        store(score, planner={"name": name, "iterations": budget})
    report("--figures", "--label", "planner.iterations=Budget, c=1", "--label", "sh=Halving")
    figure = tmp_path / "figures/score_on_hex"
    pdf = figure.with_suffix(".pdf").read_bytes()
    assert b"/MediaBox [ 0 0 234 " in pdf and b"/FontFile2" in pdf  # 3.25 inches, and TrueType
    assert b"/Type3" not in pdf and b"/Subtype /Image" not in pdf
    texts = re.findall(r">([^<]+)</text>", figure.with_suffix(".svg").read_text("utf-8"))
    assert {"Budget, c=1", "Halving", "uct", "score", "100", "1k"} < {*texts}
    assert [list(line.values())[:-1] for line in read_csv(figure.with_suffix(".csv"))] == [
        [name, budget, "score", "1", mean, "0.01", "0.6", ""]
        for name in ("sh", "uct")
        for budget, mean in (("100", "0.05"), ("1000", "0.5"))
    ]


def test_a_share_keeps_its_interval_within_0_and_1_and_a_score_in_points_does_not(store, report):
    for seed, (env, score) in enumerate([("hex", 0.1), ("hex", 0.9), ("pinball", 0.5), ("pinball", 3.0)]):
        store({"score": score}, env={"name": env}, seed=seed)
    share, points = ((float(line["mean_low"]), float(line["mean_high"])) for line in report()[1])
    assert share == (0, 1) and points == pytest.approx(stats.ttest_1samp([0.5, 3], 0).confidence_interval())


def test_the_files_are_written_though_nobody_reads_the_table(store, tmp_path):
    store({"score": 1.0})
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, redirect_stdout(pipe):
        main(["report", str(tmp_path)])
    assert read_csv(tmp_path / "summary.csv") and (tmp_path / "summary.html").exists()


def test_those_measured_beside_the_agent_get_rows_and_curves_of_their_own(store, report):
    for seed in range(2):
        curve = [
            {"step": step, name: step / 10} for name in ("teacher/coverage", "coverage") for step in (1, 2)
        ]
        store(
            {"coverage": 0.5 + seed / 10, "teacher/coverage": 0.9, "elo": [1, None][seed]}, curve, seed=seed
        )
    printed, lines, plots = report("--metric", "teacher/coverage")
    means = [(line["measured"], line["metric"], line["mean"]) for line in lines]
    assert means == [("uct", "coverage", "0.55"), ("uct", "elo", ""), ("teacher", "coverage", "0.9")]
    assert "Two or three seeds" in printed
    assert [{"uct", "teacher"} < {*plot} for plot in plots] == [True, True]


def test_text_from_users_stays_text(store, report, tmp_path):
    for text in ("=1+1", "<script>$x^$</script>"):
        store({"score": -1.0}, planner={"name": "say", "action": text})
    lines = report()[1]
    assert [(line["planner.action"], line["mean"]) for line in lines] == [
        ("<script>$x^$</script>", "-1.0"),
        ("'=1+1", "-1.0"),
    ]
    assert "<script>$x" not in (tmp_path / "summary.html").read_text()


def test_mistakes_are_named(store, tmp_path, capsys):
    def refusal(*arguments):
        assert main(["report", *map(str, arguments)]) == 2
        return capsys.readouterr().err

    assert "holds no run" in refusal(tmp_path)
    assert "is not a folder" in refusal(tmp_path / "nowhere")
    folder = store({"score": 1.0})
    assert "Did you mean score?" in refusal(tmp_path, "--metric", "scor")
    assert "Did you mean score?" in refusal(tmp_path, "--label", "scor=Score")
    assert "NAME=TEXT" in refusal(tmp_path, "--label", "score")
    assert "Cannot write" in refusal(tmp_path, "--output", folder / "result.json")


def test_an_option_in_step_with_another_is_no_axis_but_each_key_of_a_search_is():
    def axes(configs):
        return [factor.label for factor in independent(find_factors(configs)[0], configs)]

    boards = [
        {"env": "t", "env.rows": size, "env.columns": size, "env.k": k}
        for size, k in ((3, 3), (4, 4), (5, 4))
    ]
    assert axes([board | {"opponent": name} for board in boards for name in "ab"]) == [
        "opponent",
        "env.rows/columns",
    ]
    search = [{"agent": "uct", "planner.c": trial / 7, "planner.depth": trial % 2} for trial in range(8)]
    assert axes(search) == ["planner.c", "planner.depth"]


@pytest.mark.parametrize("seeds", [2, 3, 6, 20])
def test_intervals_hold_the_truth_about_95_times_in_100(seeds):
    samples = np.random.default_rng(seeds).normal(size=(300, seeds))
    for aggregate in (mean_over_seeds, iqm_over_seeds)[: 1 + (seeds >= 6)]:
        estimates = [aggregate(plain(values)) for values in samples]
        assert 0.92 <= np.mean([estimate.low <= 0 <= estimate.high for estimate in estimates]) <= 0.99


def test_seeds_that_all_win_every_game_keep_an_interval():
    assert 0.8 < mean_over_seeds([proportion(10, 10)] * 3).low <= proportion(30, 30).low


def test_exact_runs_of_a_learner_are_only_a_sample_of_seeds(run, report):
    for seed in range(5):
        run(
            "env=gridworld",
            "learner=q_learning",
            "learner.steps=5000",
            "evaluator.episodes=2",
            f"seed={seed}",
        )
    printed, lines, plots = report()
    remark = "no variation seen; up to 53% of seeds could differ"
    assert "0.96 (note 1)" in printed and f"Note 1: {remark}." in printed and "[0.96" not in printed
    assert [line["metric"] for line in lines] == ["return", "length", "episodes", "truncated"]
    assert (lines[0]["mean_low"], lines[0]["mean_high"], lines[0]["could_differ"][:5]) == ("", "", "0.527")
    assert remark in " ".join(plots[0])


def test_a_closed_interval_is_trusted_only_where_its_run_marks_it_exact(store, report):
    closed = {"return": 0.96, "return_low": 0.96, "return_high": 0.96, "episodes": 100}
    store(closed, planner={"name": "uct"})
    for seed in range(2):
        store(closed | {"return_could_differ": 0}, planner={"name": "minimax"}, seed=seed)
    printed = report()[0]
    assert re.search(r"minimax +2 +0.96 \[0.96, 0.96]", printed)
    assert re.search(r"uct +1 +0.96 \(note 1\)", printed) and "up to 3% of episodes" in printed


def test_a_learning_curve_says_where_it_never_varied(store, report):
    point = {"return": 500, "return_low": None, "return_high": None, "return_could_differ": 0.1}
    store({"return": 500}, [{"step": step} | point for step in (1, 2)])
    _, curve = report()[2]
    assert "no variation seen; up to 10% of samples could differ" in " ".join(curve)


def test_one_seed_apart_keeps_the_interquartile_means_interval_open():
    assert iqm_over_seeds(plain([0.96] * 39 + [0.5])) == pytest.approx((0.96, 0.5, 0.96))


@given(st.lists(st.floats(-1e3, 1e3), min_size=4, max_size=12))
def test_the_interquartile_mean_is_scipys(values):
    assert iqm_over_seeds(plain(values)).value == pytest.approx(stats.trim_mean(values, 0.25), abs=1e-9)
