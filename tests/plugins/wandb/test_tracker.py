import json

import pytest

from framework import Evaluator
from framework.plugins.wandb import tracker
from tests.plugins.wandb.server import WandbServer

JOB = ("env=counter", "learner=mimic", "evaluator.episodes=2", "wandb.mode=online")


@pytest.fixture
def server(toys, tmp_path, monkeypatch):
    server = WandbServer()
    monkeypatch.setenv("WANDB_BASE_URL", server.url)
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    for name in ("HOME", "WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "NETRC"):
        monkeypatch.setenv(name, str(tmp_path / name))
    yield server
    server.close()


def test_an_online_run_sends_its_config_curve_summary_and_report(run, server):
    result = run(*JOB, "wandb.group=study")
    assert server.upserts[0]["groupName"] == "study"
    assert json.loads(server.upserts[0]["config"])["env"]["value"] == result.config["env"]
    assert server.lines("wandb-history.jsonl")[0]["progress"] == 1
    assert server.lines("wandb-summary.json")[-1]["return"] == result.metrics["return"]
    assert (result.folder / "report.html").read_bytes() in server.files.values()
    assert server.streamed[-1]["exitcode"] == 0


def test_without_a_key_the_run_is_logged_offline(run, server, monkeypatch, capfd):
    monkeypatch.delenv("WANDB_API_KEY")
    assert list(run(*JOB).folder.glob("wandb/offline-run-*/*.wandb"))
    assert "Logging offline" in capfd.readouterr().err
    assert not server.upserts


def test_a_silent_server_holds_up_no_job_and_leaves_no_process(run, server, install, monkeypatch, capfd):
    class Wordy(Evaluator):
        def evaluate(self, env, agent, run):
            for step in range(20_000):  # many times what a pipe holds
                run.log(step, {"loss": 1.0})
            server.asked.wait(60)
            return {"steps": step}

    install(evaluator={"wordy": Wordy})
    server.silent.set()
    monkeypatch.setattr(tracker, "WAIT_SECONDS", 0.1)
    assert (run(*JOB[:2], JOB[-1], "evaluator=wordy").folder / "result.json").exists()
    assert "may be incomplete" in capfd.readouterr().err
    assert server.hung_up.wait(5)  # W&B's own child held that connection
