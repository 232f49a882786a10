"""The paired comparison, the result pooled over games, LaTeX, and the figure of several panels."""

import csv
import itertools
import math
import re
import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats

from framework import Estimate, UsageError
from framework.plugins.reports import report
from framework.plugins.reports.pooled import mean_over_games
from framework.statistics import flatten, proportion

GAMES = ("hex", "go", "reversi")


def estimates_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            [float(line[key]) for key in ("mean", "mean_low", "mean_high")] for line in csv.DictReader(file)
        ]


def wins(count, games=100):
    return flatten({"score": proportion(count, games)})


def test_a_paired_difference_is_scipys_over_the_seeds_that_both_have(store, tmp_path):
    rng = np.random.default_rng(0)
    first = rng.normal(size=7) * 10
    second = first + rng.normal(1, 0.5, size=7)
    for seed in range(7):
        store({"return": first[seed]}, planner={"name": "a"}, seed=seed)
    for seed in (6, 4, 3, 2, 1):
        store({"return": second[seed]}, planner={"name": "b"}, seed=seed)
    store({"return": 99.0}, planner={"name": "b"}, seed=8)
    shared = [1, 2, 3, 4, 6]
    low, high = stats.ttest_rel(first[shared], second[shared]).confidence_interval()
    paired = report(tmp_path).paired
    assert paired.title.endswith("agent=a minus b") and paired.rows[0][0] == "5"
    assert estimates_in(tmp_path / "summary_paired.csv") == [pytest.approx([(low + high) / 2, low, high])]
    report(tmp_path, compare=("planner=b", "a"))
    assert estimates_in(tmp_path / "summary_paired.csv")[0][1:] == pytest.approx([-high, -low])


def test_one_seed_each_gives_newcombes_published_interval(store, tmp_path):
    store(wins(56, 70), planner={"name": "a"})
    store(wins(48, 80), planner={"name": "b"})
    made = report(tmp_path)
    assert made.paired.rows[0][0] == "none" and "fewer than two seeds" in made.remarks[0].text
    assert estimates_in(tmp_path / "summary_paired.csv") == [pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)]


def test_rows_are_paired_within_a_game_and_a_baseline_meets_every_budget(store, tmp_path):
    for (lead, game), seed in itertools.product(enumerate(GAMES[:2]), range(2)):
        store({"score": 0.1}, env={"name": game}, planner={"name": "chance"}, seed=seed)
        for budget in (1, 2, 3):
            score = {"score": 0.1 * (1 + budget + 4 * lead) + seed / 100}
            store(score, env={"name": game}, planner={"name": "deep", "budget": budget}, seed=seed)
    rows = report(tmp_path, compare=("deep", "chance")).paired.rows
    assert [(game, budget, round(float(cell.split()[0]), 1)) for game, budget, _, cell in rows] == [
        (game, str(budget), round(lead + budget / 10, 1))
        for game, lead in (("go", 0.4), ("hex", 0), ("2 games, pooled", 0.2))
        for budget in (1, 2, 3)
    ]
    assert len(report(tmp_path, compare=("planner.budget=3e0", " 1")).paired.rows) == 3


def test_scores_against_different_opponents_are_not_paired(store, tmp_path):
    for seed, (agent, opponent) in itertools.product((0, 1), [("a", "strong"), ("b", "weak")]):
        store(wins(50 + seed), planner={"name": agent}, opponent={"name": opponent}, seed=seed)
    with pytest.raises(UsageError, match="No two runs differ only in"):
        report(tmp_path, compare=("a", "b"))
    assert report(tmp_path).paired is None


def test_settings_that_cannot_be_compared_are_refused_with_the_cause(store, tmp_path):
    for agent, opponent in itertools.product(("first", "second"), repeat=2):
        store(wins(50), planner={"name": agent}, opponent={"name": opponent})
    store(wins(50), env={"name": "go"}, planner={"name": "third"}, opponent={"name": "first"})
    for names, message in [
        (("frist", "second"), "Did you mean first"),
        (("first", "second"), "could mean agent=first or opponent=first"),
        (("first", "go"), "not two values of one key"),
        (("first", "first"), "not two values of one key"),
        (("second", "third"), "No two runs differ only in"),
        (("first",), "Name two settings"),
    ]:
        with pytest.raises(UsageError, match=message):
            report(tmp_path, compare=names)


def test_each_game_weighs_the_same_and_all_settings_pool_the_same_games(store, tmp_path):
    for agent, game in itertools.product("ab", GAMES):
        if (agent, game) != ("b", "reversi"):
            score = wins(9, 10) if game == "hex" else wins(300, 1000)
            store(score | flatten({"length": Estimate(5, 4, 6)}), env={"name": game}, planner={"name": agent})
    made = report(tmp_path)
    assert made.pooled.title == "Pooled over 2 games: go, hex" and "leaves out 1 row" in made.remarks[0].text
    assert [value for value, _, _ in estimates_in(tmp_path / "summary_pooled.csv")] == pytest.approx(
        [0.6] * 2
    )
    assert "length" not in made.pooled.header and "length" in report(tmp_path, metrics="length").pooled.header


def test_two_games_pool_to_welchs_interval():
    one, other = np.random.default_rng(0).normal(size=4), np.random.default_rng(1).normal(size=7) * 3
    pooled = mean_over_games([[Estimate(value, math.nan, math.nan) for value in own] for own in (one, other)])
    low, high = stats.ttest_ind(one, -other, equal_var=False).confidence_interval()
    assert pooled[1:] == pytest.approx((low / 2, high / 2))


@pytest.mark.parametrize(
    ("strengths", "seeds", "games"),
    [
        ((0.3, 0.5, 0.6, 0.9), (1, 1, 1, 1), 40),
        ((0.9,) * 13, (1,) * 13, 20),
        ((0.3, 0.5, 0.6, 0.9), (2, 2, 2, 2), 40),
        ((0.5, 0.8, 0.97), (3, 3, 3), 20),
        ((0.2, 0.6, 0.7), (1, 3, 10), 100),
    ],
)
def test_a_pooled_interval_holds_the_truth_about_95_times_in_100(strengths, seeds, games):
    rng = np.random.default_rng(0)

    def runs(strength, count):
        own = rng.beta(20 * strength, 20 * (1 - strength), count) if count > 1 else [strength]  # by seed
        return [proportion(won, games) for won in rng.binomial(games, own)]

    pooled = [mean_over_games([*map(runs, strengths, seeds)]) for _ in range(600)]
    assert 0.92 <= np.mean([own.low <= np.mean(strengths) <= own.high for own in pooled]) <= 0.995


@pytest.fixture
def awkward_table(store, tmp_path):
    store({"gain_%": -1.5, "gain_%_low": -2.5, "gain_%_high": None}, planner={"name": r"[*\input{x} $^~"})
    store({"gain_%": 2.0, "gain_%_could_differ": 0.5}, planner={"name": "a_b&c#<|>--\n\nd"})
    return report(tmp_path, labels={"agent": "Agent, 100%"}).latex


def test_latex_keeps_names_as_text(awkward_table):
    lines = awkward_table.read_text().splitlines()
    assert lines[3] == r"Agent, 100\% & seeds & gain\_\% \\"
    assert lines[5].startswith(r"{[}{*}\textbackslash{}input\{x\} \$\textasciicircum{}\textasciitilde{} & 1")
    assert lines[5].endswith(r"$-$1.5 [$-$2.5, $\infty$] \\") and r"up to 50\% of" in lines[8]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles(awkward_table, tmp_path):
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{summary}\input{summary_paired}"
    )
    (tmp_path / "paper.tex").write_text(paper + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert compiled.returncode == 0, compiled.stdout


def test_a_figure_has_a_panel_for_each_game_and_one_legend(store, tmp_path):
    for game, agent, budget in itertools.product(GAMES[:2], ("one", "other"), (10, 20)):
        store(wins(budget), env={"name": game}, planner={"name": agent, "budget": budget})
    figure = report(tmp_path, figures=True, labels={"go": "Go 9x9"}).figures / "score_panels"
    texts = re.findall(r">([^<]+)</text>", figure.with_suffix(".svg").read_text("utf-8"))
    assert [text for text in texts if text[0] == "("] == ["(a) Go 9x9", "(b) hex", "(c) 2 games, pooled"]
    assert texts.count("other") == 1
    assert b"/MediaBox [ 0 0 486 " in figure.with_suffix(".pdf").read_bytes()  # 6.75 inches
