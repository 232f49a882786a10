import shutil
import signal

import pytest

import framework
from framework import Evaluator, Plot
from tests.toys import Mimic, Say, SayOptions


def stopped(result):
    (result.folder / "result.json").unlink()
    return f"resume={result.folder}"


def test_a_stop_during_the_report_waits_for_it(run, toys, install, tmp_path, capsys):
    class Interrupted(Evaluator):
        def evaluate(self, env, agent, run):
            run.show(Plot("Ctrl-C", lambda axes: signal.raise_signal(signal.SIGINT)))
            return {"done": 1}

    install(evaluator={"interrupted": Interrupted})
    with pytest.raises(KeyboardInterrupt):
        run("env=counter", "planner=say", "evaluator=interrupted")
    assert (tmp_path / "run0/report.html").exists()
    assert "had finished" in capsys.readouterr().err


def test_a_learner_that_trains_again_replaces_its_stored_agent(run, toys, monkeypatch):
    result = run("env=gamble", "learner=mimic")
    monkeypatch.setattr(Mimic, "learn", lambda *_: Say(SayOptions(action=1)))
    framework.run(stopped(result))
    assert (result.folder / "agent/action.json").read_text() == "1"


def test_a_resumed_evaluation_needs_only_its_own_copy_of_the_agent(run, toys):
    original = run("env=gamble", "learner=mimic", "seed=1").folder
    result = run(f"agent={original}")
    shutil.rmtree(original)
    resumed = framework.run(stopped(result))
    assert (resumed.metrics, resumed.config) == (result.metrics, result.config)
