import os
import subprocess
import sys

import pytest

from framework import UsageError
from framework.plugins.self_refine import marking
from framework.plugins.self_refine.marking import first_equals, is_right

from .mock import completion

TOWER = "9^{9^{9^{9}}}"


@pytest.fixture
def started(monkeypatch):
    """The processes that are started from here on."""
    processes, start = [], subprocess.Popen
    marking.stop_verifier()
    marking._are_equal.cache_clear()
    monkeypatch.setattr(marking, "SECONDS", 1.0)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: processes.append(start(*a, **k)) or processes[-1]
    )
    return processes


@pytest.mark.parametrize("workers", [1, 3])
def test_an_answer_that_cannot_be_computed_is_counted_and_leaves_no_process(
    run, server, served, started, workers, capsys
):
    replies = {"ferry": TOWER, "choir": r"\frac{30}{2}", "bicycle": r"\sqrt{1035^2}"}
    server.respond = lambda body: completion(
        next(rf"\boxed{{{reply}}}" for word, reply in replies.items() if word in str(body))
    )
    metrics = run(served[0], "planner=direct", *served[3:], f"workers={workers}").metrics
    assert (metrics["accuracy"], metrics["undecided_answers"]) == (2 / 3, 1)
    assert "took too long to compare" in capsys.readouterr().err
    assert started and all(process.poll() is not None for process in started)


def test_a_vote_groups_equal_answers_whatever_stands_before_them(started):
    answers = [
        TOWER,
        "0.5",
        None,
        r"\frac12",
        "x+1",
        "1/2 cup",
        "1 + x",
        "2",
        "2.0 eggs",
        "Amy",
        "amy",
        TOWER,
    ]
    groups = [TOWER, "0.5", None, "0.5", "x+1", "0.5", "x+1", "2", "2", "Amy", "Amy", TOWER]
    assert first_equals(answers) == groups
    assert len(started) == 2


def test_whole_numbers_are_marked_without_math_verify(run, started):
    run("env=sums", "env.count=3", "planner=mctsr", "planner.model=scripted")
    run("env=word_problems", "planner=mctsr", "planner.model=scripted")
    assert not started


def test_a_missing_library_is_named_and_no_answer_is_marked(started, monkeypatch, tmp_path):
    (tmp_path / "math_verify.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(UsageError, match="pip install 'math-verify"):
        is_right("1/2", "0.5")


def test_the_process_ends_with_a_run_that_is_killed():
    program = (
        "import os; from framework.plugins.self_refine import marking; marking.is_right('1/2', '0.5');"
        "os._exit(9)"
    )
    waiting, held = os.pipe()  # it is closed once every process that inherited it has ended
    inherit = f"import functools, subprocess as s; s.Popen = functools.partial(s.Popen, pass_fds=[{held}]);"
    killed = subprocess.run([sys.executable, "-c", inherit + program], pass_fds=[held], capture_output=True)
    os.close(held)
    with os.fdopen(waiting) as pipe:
        assert (killed.returncode, pipe.read()) == (9, "")
