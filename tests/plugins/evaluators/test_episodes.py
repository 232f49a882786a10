import math

import pytest

from framework import Replay
from tests.toys import Say


def test_short_episodes_are_not_favoured(run, toys):
    metrics = run("env=short_or_long", "planner=random", "evaluator.episodes=2000").metrics
    assert metrics["return_low"] < 0.5 < metrics["return_high"]
    assert metrics["length"] == pytest.approx(1 + 9 * metrics["return"])


def test_results_follow_the_seed_and_not_the_workers(run):
    job = ("env=maze", "planner=random", "env.move_limit=50", "evaluator.episodes=300")
    assert run(*job, "workers=1").metrics == run(*job, "workers=3").metrics != run(*job, "seed=1").metrics


def test_a_long_episodes_replay_is_thinned_but_keeps_both_ends(run, toys):
    result = run("env=counter", "env.limit=2001", "planner=random", "evaluator.episodes=1")
    (replay,) = (exhibit for exhibit in result.exhibits if isinstance(exhibit, Replay))
    assert (replay.frames[0], replay.frames[-1]) == ("0", "2001")
    assert 100 < len(replay.frames) < 300


def test_returns_that_are_all_alike_say_how_many_episodes_could_differ(run, toys):
    result = run("env=gamble", "planner=say", "evaluator.episodes=10")
    assert tuple(result.estimates["return"]) == (0, -math.inf, math.inf)
    assert result.metrics["return_could_differ"] == pytest.approx(0.283, abs=1e-3)
    assert "no variation seen; up to 28% of episodes could differ" in str(result)


@pytest.mark.parametrize(
    ("job", "is_exact"),
    [
        (["learner=value_iteration"], True),
        (["learner=value_iteration", "evaluator.episodes=1"], True),
        (["planner=alpha_beta", "planner.depth=4"], True),
        (["planner=alpha_beta", "planner.depth=4", "planner.seconds=5"], False),
        (["planner=uct"], False),
    ],
)
def test_only_an_exact_result_has_a_closed_interval(run, job, is_exact):
    value, low, high = run("env=gridworld", "env.map=[S.G]", "evaluator.episodes=3", *job).estimates["return"]
    assert value == pytest.approx(0.98)
    assert (low, high) == ((value, value) if is_exact else (-math.inf, math.inf))


def test_long_exact_episodes_are_not_all_played(run):
    metrics = run(
        "env=gridworld", "env.map=['S#G']", "learner=value_iteration", "env.move_limit=8000"
    ).metrics
    assert (metrics["episodes"], metrics["truncated"], metrics["length_low"]) == (128, 128, 8000)


def test_a_start_that_is_not_declared_fixed_gives_no_exact_result(run, toys, monkeypatch):
    monkeypatch.setattr(Say, "deterministic", True)
    assert run("env=counter", "planner=say", "evaluator.episodes=5").metrics["return_could_differ"] > 0.5


def test_episodes_that_were_cut_are_counted(run):
    job = ("env=gridworld", "env.map=[S.G]", "planner=random", "env.move_limit=2", "evaluator.episodes=300")
    metrics = run(*job).metrics
    finished = round(300 * (metrics["return"] + 0.02))  # those that reach the goal with their last move
    assert 0 < finished == 300 - metrics["truncated"]


def test_a_human_who_quits_keeps_the_finished_episodes(command):
    moves = "down\nright\nright\nup\nquit\n"
    done = command(
        "env=gridworld", "planner=human", "evaluator.episodes=3", "wandb.mode=disabled", stdin=moves
    )
    assert done.returncode == 0
    assert ["episodes", "1"] in map(str.split, done.stdout.splitlines())
