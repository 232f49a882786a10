import fcntl
import gc
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from sgfmill.sgf import Sgf_game

import framework
from framework import UsageError
from framework.plugins.gtp.engine import Engine
from tests.conftest import ROOT
from tests.plugins.evaluators.matches.helpers import records, untimed

MATCH = ("env=go", "env.size=5", "planner=gtp", "opponent=random", "evaluator.games=6")


@pytest.fixture
def fake(tmp_path):
    def fake(habit):
        script = Path(__file__).with_name("fake_engine.py")
        return shlex.join([sys.executable, "-S", str(script), str(tmp_path), habit])

    return fake


def alive(folder):
    """Whether a fake engine, or a child of one, still runs."""
    logs = list(folder.glob("*.log"))
    assert logs
    for path in logs:
        with path.open() as log:
            try:
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
    return False


def heard(folder):
    (log,) = folder.glob("*.log")
    return log.read_text().splitlines()


def test_gnu_go_beats_random_alike_on_any_workers_and_agrees_with_our_count_and_sgf(run, gnugo):
    # Without --capture-all-dead, so that the dead stones are left to the clean-up command.
    one, two = (run(*MATCH, f"planner.command={gnugo}", f"workers={workers}") for workers in (1, 2))
    assert [*map(untimed, records(one.folder))] == [*map(untimed, records(two.folder))]
    assert one.metrics["wins"] >= 5
    with closing(Engine(gnugo.split(), 60)) as referee:
        for game in records(one.folder):
            path = one.folder / "sgf" / f"{game['number']}.sgf"
            referee.ask(f"loadsgf {path}")
            assert referee.ask("move_history").lower().split()[:0:-2] == game["moves"]
            result = Sgf_game.from_bytes(path.read_bytes()).get_root().get("RE")
            assert referee.ask("final_score")[0] == result[0] == "BW"[game["returns"][1] > 0]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("habit", "message"),
    [
        (
            "dies",
            "ended with exit code 1 before it answered 'genmove [BW]'.\nIts last words:\n  out of memory",
        ),
        ("stalls", "did not answer 'genmove [BW]' within 2 s"),
        ("occupied", "played 'a1' as move .*, which is illegal"),
        ("off_board", "played 'z99'"),
    ],
)
def test_a_faulty_engine_is_named_and_the_match_resumes(run, fake, tmp_path, habit, message, workers):
    with pytest.raises(UsageError, match=message):
        run(*MATCH, f"planner.command={fake(habit)}", "planner.timeout=2", f"workers={workers}")
    assert not alive(tmp_path)
    before = records(tmp_path / "run0")
    assert 1 <= len(before) < 6
    (tmp_path / "mended").touch()
    assert (
        framework.run(f"resume={tmp_path / 'run0'}", f"planner.command={fake(habit)}").metrics["games"] == 6
    )
    assert all(game in records(tmp_path / "run0") for game in before)
    assert len(list((tmp_path / "run0" / "sgf").iterdir())) == 6


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-engine --gtp", "no-such-engine is not installed"),
        ("small", "refused 'boardsize 5': unacceptable size"),
        ("false", "exit code 1 before it answered 'list_commands'"),
        ("' '", "Give the engine's program"),
        ('engine "open', "No closing quotation"),
    ],
)
def test_an_engine_that_cannot_play_is_refused_before_any_work(run, fake, tmp_path, command, message):
    command = {"small": fake("small"), "false": "'false'"}.get(command, command)
    with pytest.raises(UsageError, match=message):
        run(*MATCH, f"planner.command={command}")
    assert not (tmp_path / "run0").exists()


def test_a_greeting_crlf_and_a_flooded_stderr_change_nothing(run, fake, tmp_path):
    noisy, plain = (run(*MATCH, f"planner.command={fake(habit)}") for habit in ("noisy", "plain"))
    assert [*map(untimed, records(noisy.folder))] == [*map(untimed, records(plain.folder))]
    assert not alive(tmp_path)


def test_an_engine_that_resigns_loses_in_a_tournament_too(run, fake, tmp_path):
    entrant = ("planner@evaluator.entrants.meek=gtp", f"evaluator.entrants.meek.command={fake('resigns')}")
    result = run(
        "env=go", "env.size=5", "planner=random", "evaluator=tournament", "evaluator.games=2", *entrant
    )
    assert result.metrics["wins"] == 2
    assert [(game["resigned"], len(game["moves"])) for game in records(result.folder)] == [(1, 1), (0, 0)]
    assert b"RE[W+R]" in (result.folder / "sgf" / "1.sgf").read_bytes()
    assert not alive(tmp_path)


def test_the_engine_hears_the_position_its_time_and_only_the_moves_that_it_lacks(fake, tmp_path):
    go = framework.make("env", "go", size=5, komi=0.5)
    player = framework.make("planner", "gtp", command=fake("cleans"), seconds=3)
    state = go.arrange(black=[0, 1], mover=1)
    assert go.action_name(state, player.plan(go, state).action) == "c3"
    state = go.step(go.step(state, 12), 24)
    with pytest.raises(UsageError, match="played 'c3' as move 3"):
        player.plan(go, state)
    start = ["clear_board", "play B a1", "play B b1"]
    ask, again = ["time_left W 3 1", "genmove W"], ["time_left W 3 1", "kgs-genmove_cleanup W"]
    assert heard(tmp_path)[1:16] == [
        *["boardsize 5", "komi 0.5", "time_settings 0 3 1"],
        *[*start, *ask, *start, *again],
        *["play B e5", ask[0]],
    ]


def test_a_planner_that_is_dropped_takes_its_engine_along(fake, tmp_path):
    go = framework.make("env", "go", size=5)
    player = framework.make("planner", "gtp", command=fake("plain"))
    player.plan(go, go.initial_state())
    assert alive(tmp_path)
    del player
    gc.collect()
    assert not alive(tmp_path)
    assert heard(tmp_path)[-1] == "quit"


def test_ctrl_c_ends_engines_that_are_thinking(fake, tmp_path):
    job = [*MATCH, f"planner.command={fake('stalls')}", "workers=2", "wandb.mode=disabled"]
    with subprocess.Popen(
        [sys.executable, "-m", "framework", *job, f"hydra.run.dir={json.dumps(str(tmp_path / 'run0'))}"],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        while process.poll() is None and not (tmp_path / "stalled").exists():
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert "Carry on with" in said
    assert "Traceback" not in said
    assert not alive(tmp_path)
