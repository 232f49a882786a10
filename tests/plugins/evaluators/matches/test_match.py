import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

import framework
from framework import Decision, UsageError
from framework.plugins.evaluators.matches.games import Pairing
from framework.plugins.evaluators.matches.openings import random_opening
from tests.conftest import ROOT
from tests.plugins.evaluators.matches.helpers import Perfect, records, stopped, untimed


def test_a_two_player_game_gets_a_match_against_random_and_says_so(run, capsys):
    result = run("env=pile", "planner=perfect", "evaluator.games=10")
    assert "perfect plays against random" in capsys.readouterr().err
    assert result.config["evaluator"]["default_opponent"] == "random"
    assert result.title == "perfect against random on pile, seed 0"
    assert [result.metrics[name] for name in ("score", "wins", "draws", "losses")] == [1, 10, 0, 0]
    assert (result.metrics["score_low"], result.metrics["score_high"]) == pytest.approx((0.722, 1), abs=5e-4)
    stored = json.loads((result.folder / "result.json").read_text())["metrics"]
    assert stored["elo"] is None
    assert stored["elo_low"] == pytest.approx(166.2, abs=0.1)


def test_a_simultaneous_game_gets_a_match_only_when_asked(run):
    assert run("env=high_card", "planner=random").config["evaluator"]["name"] != "match"


def test_the_agent_takes_both_seats_and_results_are_given_by_seat(run):
    result = run("env=pile", "planner=perfect", "opponent=perfect", "evaluator.openings=0")
    assert (result.metrics["score_as_first"], result.metrics["score_as_second"]) == (1, 0)
    assert (result.metrics["wins"], result.metrics["losses"], result.metrics["elo"]) == (50, 50, 0)


@pytest.mark.parametrize("env", ["pile", "high_card"])
def test_results_and_records_are_the_same_for_any_workers(run, env):
    one, three = (
        run(f"env={env}", "planner=random", "evaluator=match", f"workers={workers}") for workers in (1, 3)
    )
    assert untimed(one.metrics) == untimed(three.metrics)
    assert [*map(untimed, records(one.folder))] == [*map(untimed, records(three.folder))]
    assert 0.3 < one.metrics["score"] < 0.7


def test_a_game_replays_alone_and_another_seed_gives_another(run):
    played = records(run("env=pile", "planner=random", "evaluator.games=8", "seed=5").folder)[7]
    env, player = framework.make("env", "pile"), framework.make("planner", "random")
    assert list(Pairing(env, player, player, seed=5).play(7).moves) == played["moves"]
    assert list(Pairing(env, player, player, seed=6).play(7).moves) != played["moves"]


def test_records_replay_through_the_notation_with_the_same_luck(run):
    env = framework.make("env", "high_card")
    result = run("env=high_card", "planner=greedy", "evaluator=match", "evaluator.games=20")
    for game in records(result.folder):
        state = env.initial_state(game["seed"])
        for move in game["moves"]:
            state = env.step(state, [env.parse_action(state, move[seat], seat) for seat in (0, 1)])
        assert env.is_over(state)
        assert (game["format"], game["returns"]) == (1, list(state.returns))
        assert game["players"][game["agent_seat"]] == "greedy"
    assert result.metrics["losses"] == 0 < result.metrics["wins"]


def test_deterministic_agents_get_paired_random_openings(run):
    games = records(run("env=pile", "planner=perfect", "opponent=greedy").folder)
    openings = [tuple(game["moves"][: game["opening"]]) for game in games]
    assert {len(opening) for opening in openings} == {7}  # the first power of 3 above 2,000
    assert openings[::2] == openings[1::2]
    assert len(set(openings)) > 45


def test_other_matches_start_from_the_start(run):
    games = records(run("env=pile", "planner=perfect", "opponent=random").folder)
    assert {game["opening"] for game in games} == {0}


def test_default_openings_leave_the_agents_half_of_a_short_game(run):
    games = records(run("env=pile", "env.stones=6", "planner=perfect", "opponent=greedy").folder)
    assert {game["opening"] for game in games} <= {1, 2, 3}
    assert all(sum(game["decisions"]) > 0 for game in games)


def test_an_opening_never_ends_the_game():
    env = framework.make("env", "pile", stones=6)
    for seed in range(50):
        steps = random_opening(env, 3, seed)
        assert len(steps) == 3
        assert not env.is_over(steps[-1].state)


def test_openings_longer_than_the_game_are_refused_before_any_work(run, tmp_path):
    with pytest.raises(UsageError, match=r"Lower evaluator\.openings"):
        run("env=pile", "env.stones=6", "planner=random", "evaluator.openings=6")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("opponent", ["greedy", "undeclared"])
def test_copies_of_a_game_do_not_narrow_the_interval(run, capsys, opponent):
    few, many = (
        run("env=pile", "planner=perfect", f"opponent={opponent}", "evaluator.openings=0", games).metrics
        for games in ("evaluator.games=4", "evaluator.games=100")
    )
    assert many["score_low"] == few["score_low"] < 0.35
    assert "98 of 100 games are copies" in capsys.readouterr().err


def test_a_learner_in_the_opponents_seat_is_trained_first(run):
    result = run("env=pile", "planner=random", "opponent=student", "evaluator.games=6")
    assert result.metrics["losses"] == 6
    assert records(result.folder)[0]["players"] == ["random", "student"]


def test_an_illegal_move_names_its_player(run):
    with pytest.raises(UsageError, match="cheat broke the rules of pile at move 2"):
        run("env=pile", "planner=random", "opponent=cheat", "workers=1")


@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_failure_keeps_the_finished_games_and_leaves_no_thread(run, install, tmp_path, workers, failure):
    path, seen = tmp_path / "run0" / "games.jsonl", []

    class Fragile(Perfect):
        def decide(self, env, state, player, seed):
            with suppress(FileNotFoundError):
                seen.append(path.read_text().count("\n"))
            if seen and seen[-1] >= 5:
                raise failure
            return super().decide(env, state, player, seed)

    install(planner={"fragile": Fragile})
    with pytest.raises(failure):
        run("env=pile", "planner=fragile", f"workers={workers}")
    assert 5 <= len(records(path.parent)) < 10
    assert not [thread for thread in threading.enumerate() if "ThreadPool" in thread.name]


def test_a_resumed_match_plays_only_the_missing_games_and_equals_an_unbroken_one(run):
    whole = run("env=pile", "planner=perfect", "opponent=greedy", "evaluator.games=12")
    before = records(whole.folder)
    resumed = framework.run(stopped(whole, lambda lines: [lines[5], *lines[:3], lines[3][:40]]))
    after = records(whole.folder)
    assert untimed(resumed.metrics) == untimed(whole.metrics)
    assert [*map(untimed, after)] == [*map(untimed, before)]
    assert [number for number in range(12) if after[number] == before[number]] == [0, 1, 2, 5]


@pytest.mark.parametrize(
    ("line", "message"), [("{oops\n", "Line 2 of .* is damaged"), ('{"format": 9}\n', "has format 9")]
)
def test_a_damaged_record_is_named(run, line, message):
    whole = run("env=pile", "planner=random", "evaluator.games=4")
    with pytest.raises(UsageError, match=message):
        framework.run(stopped(whole, lambda lines: [lines[0], line, lines[2]]))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_match_that_a_signal_stops_resumes_to_the_same_result(run, tmp_path, stop):
    job = ["env=connect_four", "planner=uct", "opponent=uct", "evaluator.games=80", "workers=2"]
    whole, folder = run(*job), tmp_path / "stopped"
    command = [sys.executable, "-m", "framework", *job, "wandb.mode=disabled", f"hydra.run.dir='{folder}'"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        path = folder / "games.jsonl"
        while process.poll() is None and not (path.exists() and path.stat().st_size):
            time.sleep(0.01)
        process.send_signal(stop)
        said = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert "Traceback" not in said
    assert stop == signal.SIGKILL or f"{len(records(folder))} of 80 games were finished" in said
    resumed = framework.run(f"resume={folder}", "workers=1")
    assert untimed(resumed.metrics) == untimed(whole.metrics)
    assert [*map(untimed, records(folder))] == [*map(untimed, records(whole.folder))]


def test_each_side_is_timed_apart_and_its_first_call_is_not(run, install, monkeypatch):
    clock = [0.0]

    class Slow(Perfect):
        def decide(self, env, state, player, seed):
            clock[0] += 0.25 if clock[0] else 64
            return super().decide(env, state, player, seed)

    install(planner={"slow": Slow})
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    metrics = run("env=pile", "planner=slow", "evaluator.games=4", "workers=1").metrics
    assert (metrics["seconds_per_move"], metrics["opponent_seconds_per_move"]) == (0.25, 0)


def test_the_report_has_a_replay_and_a_table_by_seat(run):
    result = run("env=pile", "env.stones=3", "planner=perfect", "evaluator.games=1")
    page = (result.folder / "report.html").read_text()
    assert "perfect against random, by seat" in page
    assert "Move 1: perfect plays take3. The winner is perfect." in page


def test_whoever_resigns_loses_and_is_closed_afterwards(run, install):
    class Meek(Perfect):
        def decide(self, env, state, player, seed):
            self.is_open = True
            return Decision(0, resigns=state.moves > 1)

        def close(self):
            self.is_open = False

    install(planner={"meek": Meek})
    result = run("env=pile", "planner=meek", "evaluator.games=2")
    games = [(game["resigned"], game["returns"], len(game["moves"])) for game in records(result.folder)]
    assert games == [(0, [-1, 1], 2), (1, [1, -1], 3)]
    assert "meek resigns, so the winner is random." in (result.folder / "report.html").read_text()
    assert not result.agent.is_open


def test_planners_of_one_name_are_told_apart_by_their_options(run):
    budgets = ("planner.iterations=2", "opponent.iterations=3")
    result = run("env=connect_four", "planner=uct", "opponent=uct", *budgets, "evaluator.games=2")
    assert records(result.folder)[1]["players"] == ["uct (iterations=3)", "uct (iterations=2)"]
