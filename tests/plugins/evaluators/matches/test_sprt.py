import math
import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import framework
from framework import UsageError
from framework.plugins.evaluators.matches.games import Game
from framework.plugins.evaluators.matches.scores import score
from framework.plugins.evaluators.matches.sprt import (
    HIGH,
    LOW,
    STOPPING_DISCOUNT,
    UNDECIDED,
    Sprt,
    evidence_against,
)
from tests.plugins.evaluators.matches.helpers import records, stopped, untimed

PAIR_SCORES = np.linspace(0, 1, 5)


def decisive(rng, mean):
    return [float(rng.random() < mean) for _ in range(2)]


def drawish(rng, mean):
    return rng.choices([1, 0.5, 0], [mean - 0.25, 0.5, 0.75 - mean], k=2)


def lopsided_openings(rng, mean):
    """Half of the openings win for one seat, whoever has it."""
    return [1, 0] if rng.random() < 0.5 else decisive(rng, 2 * mean - 0.5)


def same_twice(rng, mean):
    return decisive(rng, mean)[:1] * 2


def simulate(play_pair, lead, test, rng):
    """The verdict of a match at that true lead, and whether its interval holds the truth."""
    mean, scores = 1 / (1 + 10 ** (-lead / 400)), []
    while test.verdict == UNDECIDED:
        scores += play_pair(rng, mean)
        test.add(sum(scores[-2:]) / 2)
    games = [Game(number, (), 0, 0, 0, (), (own, 1 - own), (), ()) for number, own in enumerate(scores)]
    pairing = SimpleNamespace(env=SimpleNamespace(chance=True), paired=True, deterministic=True)
    _, low, high = score(games, pairing, STOPPING_DISCOUNT)
    return test.verdict, low <= mean <= high


@pytest.mark.parametrize("play_pair", [decisive, drawish, lopsided_openings, same_twice])
@pytest.mark.parametrize(("lead", "wrong"), [(0, HIGH), (70, LOW)])
def test_errors_are_as_rare_as_promised_and_intervals_hold_the_truth(play_pair, lead, wrong):
    rng = random.Random(0)
    verdicts, held = zip(*(simulate(play_pair, lead, Sprt(0, 70, 0.1), rng) for _ in range(500)), strict=True)
    assert 0.03 < verdicts.count(wrong) / 500 < 0.1 + 2 * math.sqrt(0.1 * 0.9 / 500)
    assert sum(held) / 500 > 0.95 - 2 * math.sqrt(0.05 * 0.95 / 500)


@given(st.integers(0, 40), st.integers(1, 40))
def test_with_two_results_the_ratio_is_walds(wins, losses):
    test, high = Sprt(0, 100, 0.05), 1 / (1 + 10**-0.25)
    for pair_score in [1] * wins + [0] * losses:
        test.add(pair_score)
    expected = wins * math.log(high / 0.5) + losses * math.log((1 - high) / 0.5)
    assert test.ratio == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.integers(0, 9), min_size=5, max_size=5).filter(any), st.floats(0.2, 0.8))
def test_the_evidence_agrees_with_a_direct_fit_of_the_five_shares(counts, mean):
    seen = np.array(counts)
    fit = minimize(
        lambda shares: -seen @ np.log(shares) / seen.sum(),
        np.full(5, 0.2),
        bounds=[(1e-9, 1)] * 5,
        constraints={"type": "eq", "fun": lambda shares: [shares.sum() - 1, shares @ PAIR_SCORES - mean]},
        tol=1e-12,
    )
    expected = seen.sum() * fit.fun + sum(count * math.log(count / seen.sum()) for count in counts if count)
    counted = +Counter(dict(zip(PAIR_SCORES.tolist(), counts, strict=True)))
    assert evidence_against(mean, counted) == pytest.approx(expected, abs=1e-4)


def test_nothing_but_draws_ends_at_no_lead():
    test = Sprt(0, 50, 0.05)
    for _ in range(20):
        test.add(0.5)
    assert test.verdict == LOW


@pytest.mark.parametrize(
    ("planner", "opponent", "verdict"), [("perfect", "random", 1), ("random", "perfect", -1)]
)
def test_a_clear_match_stops_early_with_a_wider_interval(run, planner, opponent, verdict):
    job = "env=pile", f"planner={planner}", f"opponent={opponent}"
    result = run(*job, "evaluator.sprt=[0,50]")
    games = result.metrics["games"]
    assert result.metrics["sprt"] == verdict
    assert len(records(result.folder)) == games < 60
    assert "is nearer to" in str(result)
    fixed = run(*job, f"evaluator.games={games}").metrics
    assert fixed["score"] == result.metrics["score"]
    assert (
        fixed["score_high"] - fixed["score_low"] < result.metrics["score_high"] - result.metrics["score_low"]
    )


EVEN_MATCH = "env=pile", "planner=random", "evaluator.sprt=[0,60]"


def test_the_stop_and_the_records_are_the_same_for_any_workers(run):
    one, four = run(*EVEN_MATCH, "workers=1"), run(*EVEN_MATCH, "workers=4")
    assert untimed(one.metrics) == untimed(four.metrics)
    assert [*map(untimed, records(one.folder))] == [*map(untimed, records(four.folder))]


def test_a_resumed_test_stops_where_an_unbroken_one_does_despite_games_played_ahead(run):
    whole = run(*EVEN_MATCH)
    longer = run(*EVEN_MATCH[:2], f"evaluator.games={whole.metrics['games'] + 9}")
    ahead = (longer.folder / "games.jsonl").read_text().splitlines(keepends=True)[-6:]
    resumed = framework.run(stopped(whole, lambda lines: [*lines[:5], *ahead, *lines[9:]]))
    assert untimed(resumed.metrics) == untimed(whole.metrics)
    assert len(records(whole.folder)) == whole.metrics["games"]


def test_a_test_that_runs_out_of_games_is_undecided(run):
    result = run(*EVEN_MATCH, "evaluator.games=6")
    assert (result.metrics["sprt"], result.metrics["games"]) == (0, 6)
    assert "Undecided after 6 games. Raise evaluator.games." in str(result)


@pytest.mark.parametrize("opponent", ["greedy", "undeclared"])
def test_copies_of_a_game_are_no_evidence(run, opponent):
    result = run("env=pile", "planner=perfect", f"opponent={opponent}", "evaluator.openings=0", EVEN_MATCH[2])
    assert (result.metrics["score"], result.metrics["sprt"]) == (1, 0)
    assert "Raise evaluator.openings." in str(result)


@pytest.mark.parametrize("leads", ["true", "20", "[20,0]", "[5,5]", "[0,5,10]", "[a,b]"])
def test_anything_but_two_rising_leads_is_refused(run, leads):
    with pytest.raises(UsageError, match="Give two Elo leads"):
        run("env=pile", "planner=random", f"evaluator.sprt={leads}")
