from collections import Counter

import pytest

import framework
from framework import UsageError
from tests.plugins.evaluators.matches.helpers import records, stopped, untimed


def tournament(planner, games=20, **entrants):
    seats = [f"+planner@evaluator.entrants.{name}={entrant}" for name, entrant in entrants.items()]
    return "env=pile", f"planner={planner}", "evaluator=tournament", f"evaluator.games={games}", *seats


FIELD = tournament("random", twin="random", best="perfect")


def test_everyone_meets_everyone_equally_often_in_both_seats(run):
    result = run(*FIELD)
    seatings = Counter(tuple(game["players"]) for game in records(result.folder))
    assert list(seatings.values()) == [10] * 6
    assert result.metrics["wins"] + result.metrics["losses"] == result.metrics["games"] == 40


def test_scores_are_those_of_the_records_and_ratings_follow_them(run):
    result = run(*FIELD)
    wins = Counter(game["players"][game["returns"].index(1)] for game in records(result.folder))
    metrics = result.metrics
    assert [metrics[key] for key in ("score", "twin/score", "best/score")] == [
        wins[name] / 40 for name in ("random", "twin", "best")
    ]
    assert metrics["elo"] + metrics["twin/elo"] + metrics["best/elo"] == pytest.approx(0, abs=0.01)
    assert metrics["best/elo_low"] > max(metrics["elo_high"], metrics["twin/elo_high"])
    assert metrics["rank"] == 2 + (wins["twin"] > wins["random"])


def test_with_one_entrant_as_anchor_the_rating_is_a_matchs(run):
    rated = run(*tournament("greedy", 200, other="random"), "evaluator.anchor=other").metrics
    matched = run("env=pile", "planner=greedy", "evaluator.games=200").metrics
    for key in ("score", "score_low", "score_high"):
        assert rated[key] == pytest.approx(matched[key])
    for key in ("elo", "elo_low", "elo_high"):
        assert rated[key] == pytest.approx(matched[key], abs=2)
    assert rated["other/elo"] == rated["other/elo_high"] == 0


def test_a_perfect_score_gets_a_finite_rating_and_a_caveat(run):
    result = run(*tournament("perfect", other="random"), "evaluator.anchor=other")
    assert result.metrics["score"] == 1
    assert 0 < result.metrics["elo_low"] < result.metrics["elo"] < result.metrics["elo_high"] < 4000
    assert "gap from other up to perfect" in str(result)
    assert "gap" not in str(run(*tournament("random", other="random")))


def test_entrants_are_planners_learners_or_saved_runs(run, tmp_path, monkeypatch):
    run("env=pile", "learner=student", "evaluator.games=2")
    monkeypatch.chdir(tmp_path)
    result = run(
        *tournament("random", 4, quick="uct"),
        "evaluator.entrants.quick.iterations=5",
        "+learner@evaluator.entrants.taught=student",
        "evaluator.entrants.saved=run0",
    )
    assert min(result.metrics["taught/score"], result.metrics["saved/score"]) > 0.6
    entrants = result.config["evaluator"]["entrants"]
    assert (entrants["quick"]["iterations"], entrants["saved"]) == (5, str(tmp_path / "run0"))


def test_an_entrant_may_have_the_agents_name(run):
    result = run(*tournament("random", random="perfect"))
    assert records(result.folder)[0]["players"] == ["random", "random (entrant)"]
    assert result.metrics["random/score"] > result.metrics["score"]


def test_two_deterministic_players_give_every_pairing_openings(run):
    mixed = records(run(*tournament("random", 2, one="perfect", two="greedy")).folder)
    assert {game["opening"] for game in mixed} == {7}
    assert {game["opening"] for game in records(run(*FIELD).folder)} == {0}


def test_copies_do_not_narrow_a_rating(run, capsys):
    few, many = (
        run(*tournament("perfect", games, other="greedy"), "evaluator.openings=0").metrics
        for games in (4, 40)
    )
    assert many["elo_low"] == few["elo_low"] < 0
    assert "38 of 40 games are copies" in capsys.readouterr().err


def test_results_are_the_same_for_any_workers_and_after_a_resume(run):
    one, three = run(*FIELD, "workers=1"), run(*FIELD, "workers=3")
    before = records(three.folder)
    resumed = framework.run(stopped(three, lambda lines: [lines[31], *lines[:7], lines[7][:20]]))
    after = records(three.folder)
    assert untimed(one.metrics) == untimed(three.metrics) == untimed(resumed.metrics)
    assert [*map(untimed, records(one.folder))] == [*map(untimed, after)]
    assert [number for number in range(60) if after[number] == before[number]] == [*range(7), 31]


def test_the_report_has_standings_a_plot_and_a_cross_table(run):
    result = run(*FIELD)
    standings, _, cross, *_ = result.exhibits
    assert standings.rows[0][:2] == ("1", "best")
    assert cross.header[1] == "best"
    assert cross.rows[0][:3] == ("best", "", "100 [84, 100]")
    assert 'alt="Ratings, with 95% intervals"' in (result.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (tournament("random"), "needs entrants"),
        (tournament("random", 5, other="random"), "multiple of 2"),
        (tournament("random", 500_000, one="random", two="random"), "1,500,000 games"),
        (tournament("random", me="human"), "Drop evaluator.entrants.me"),
        (tournament("human", other="random"), "a human plays in a match"),
        (tournament("random", other="frontier"), "evaluator.entrants.other: frontier does not fit"),
        ((*FIELD, "evaluator.anchor=bets"), "Did you mean best"),
        ((*FIELD, "evaluator.entrants.best.depth=2"), "Unknown key evaluator.entrants.best.depth"),
        ((*FIELD, "evaluator.entrants.old=outputs/gone"), "does not exist"),
        ((*FIELD, "opponent=random"), "no use for an opponent"),
    ],
)
def test_mistakes_are_refused_before_any_work(run, tmp_path, job, message):
    with pytest.raises(UsageError, match=message):
        run(*job)
    assert not list(tmp_path.iterdir())
