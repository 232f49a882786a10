import pytest

from framework import Replay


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


def test_returns_of_zero_or_one_keep_an_interval_when_all_are_alike(run, toys):
    metrics = run("env=gamble", "planner=say", "evaluator.episodes=10").metrics
    assert (metrics["return"], metrics["return_high"]) == pytest.approx((0, 0.278), abs=1e-3)


def test_a_human_who_quits_keeps_the_finished_episodes(command):
    moves = "down\nright\nright\nup\nquit\n"
    done = command(
        "env=gridworld", "planner=human", "evaluator.episodes=3", "wandb.mode=disabled", stdin=moves
    )
    assert done.returncode == 0
    assert ["episodes", "1"] in map(str.split, done.stdout.splitlines())
