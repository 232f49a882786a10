import errno
import json
import os
import subprocess
import sys

import pytest

import framework
from framework import Evaluator, UsageError
from framework.plugins.wandb import tracker
from framework.plugins.wandb.options import WandbOptions
from tests.framework.test_cli import wandb_records
from tests.plugins.wandb.server import WandbServer

LOCAL = ("env=counter", "learner=mimic", "evaluator.episodes=2")
JOB = (*LOCAL, "wandb.mode=online")
DESCRIPTION = {
    "WANDB_PROJECT": "thesis",
    "WANDB_ENTITY": "lab",
    "WANDB_RUN_GROUP": "chapter 3",
    "WANDB_NAME": "first ${try}",
    "WANDB_TAGS": "a, b",
    "WANDB_NOTES": "a note",
    "WANDB_JOB_TYPE": "train",
    "WANDB_RUN_ID": "given",
}


@pytest.fixture(autouse=True)
def server(toys, tmp_path, monkeypatch):
    """Every test has a key and a server at hand, so that it would show if a job went online."""
    server = WandbServer()
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WANDB_BASE_URL", server.url)
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    for name in ("HOME", "WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "NETRC"):
        monkeypatch.setenv(name, str(tmp_path / name))
    yield server
    server.close()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A job in a fresh folder, with no word about W&B but its overrides and these variables."""

    def run(*overrides, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        folder = tmp_path / f"run{len([*tmp_path.glob('run*')])}"
        return framework.run(f"hydra.run.dir='{folder}'", *overrides)

    return run


@pytest.fixture
def stopped(run, install, tmp_path):
    """The folder of a job that failed after three rows of its five, and will not again."""

    class Flaky(Evaluator):
        def evaluate(self, env, agent, run):
            for step in range(5):
                if step == 3 and not (run.folder / "tried").exists():
                    (run.folder / "tried").touch()
                    raise UsageError("as planned")
                run.log(step, {"loss": 10 - step})
            return {"steps": step}

    def stopped(*overrides, **variables):
        with pytest.raises(UsageError, match="as planned"):
            run("env=counter", "planner=say", "evaluator=flaky", *overrides, **variables)
        return tmp_path / "run0"

    install(evaluator={"flaky": Flaky})
    return stopped


def described(folder):
    run = wandb_records(folder)["run"].run
    return run.project, run.entity, run.run_group, run.display_name, [*run.tags]


def losses(server):
    return [row["loss"] for row in server.lines("wandb-history.jsonl") if "loss" in row]


def sync(folder):
    """W&B's own upload of offline runs, to the server of the test."""
    quiet = {"ERROR_REPORTING": "false", "DOCKER": ""}
    quiet |= dict.fromkeys(["X_DISABLE_STATS", "X_DISABLE_META", "X_DISABLE_MACHINE_INFO"], "true")
    variables = os.environ | {f"WANDB_{name}": value for name, value in quiet.items()}
    command = [sys.executable, "-m", "wandb", "sync", "--yes", str(folder / "wandb")]
    subprocess.run(command, env=variables, cwd=folder, check=True, timeout=120)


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


def test_the_variables_describe_the_run_and_none_but_the_mode_takes_it_online(run, server):
    folder = run(*LOCAL, **DESCRIPTION).folder
    assert described(folder) == ("thesis", "lab", "chapter 3", "first ${try}", ["a", "b"])
    record = wandb_records(folder)["run"].run
    assert (record.notes, record.job_type, record.run_id) == ("a note", "train", "given")
    assert not server.upserts
    run(*LOCAL, WANDB_MODE="online")
    (second,) = server.runs()
    assert second.startswith("given-")


def test_the_command_line_comes_before_the_variables_even_bad_ones(run, server):
    typed = ("mode=offline", "project=paper", "entity=null", "group=g", "run_name=n", "tags=[c,d]")
    variables = DESCRIPTION | {"WANDB_MODE": "online", "WANDB_PROJECT": "a/b", "WANDB_TAGS": "x" * 65}
    folder = run(*LOCAL, *(f"wandb.{option}" for option in typed), **variables).folder
    assert described(folder) == ("paper", "", "g", "n", ["c", "d"])
    assert not server.upserts


def test_empty_variables_count_as_unset_and_the_directory_is_honoured(run, tmp_path):
    empty = dict.fromkeys([*DESCRIPTION, "WANDB_MODE", "WANDB_RESUME"], "")
    result = run(*LOCAL, **empty, WANDB_DIR=str(tmp_path))
    assert described(tmp_path) == ("playout", "", "", result.title, [])


def test_the_mode_disabled_leaves_nothing(run):
    assert not (run(*LOCAL, WANDB_MODE="disabled").folder / "wandb").exists()


@pytest.mark.parametrize(
    ("overrides", "variables", "message"),
    [
        (["wandb.project=a/b"], {}, "wandb.project=a/b: .* none of /"),
        ([f"wandb.project={'x' * 129}"], {}, "at most 128 characters"),
        ([], {"WANDB_PROJECT": "50%"}, "it comes from WANDB_PROJECT"),
        ([], {"WANDB_TAGS": "x" * 65}, "A tag has from 1 to 64 characters"),
        ([], {"WANDB_MODE": "of"}, "WANDB_MODE=of is no mode"),
        ([], {"WANDB_RUN_ID": "../a"}, "WANDB_RUN_ID=../a holds one of"),
    ],
)
def test_what_wandb_would_refuse_is_refused_before_any_work(run, tmp_path, overrides, variables, message):
    with pytest.raises(UsageError, match=message):
        run(*LOCAL, *overrides, **variables)
    assert not (tmp_path / "run0").exists()


def test_our_limits_on_names_are_those_of_wandb():
    import wandb

    def accepts(check, **values):
        try:
            return bool(check(**values))
        except (ValueError, wandb.Error):
            return False

    rest = {"mode": "offline", "entity": None, "group": None}
    for name in [*(f"a{chr(code)}b" for code in range(32, 127)), *("é" * n for n in (64, 65, 128, 129))]:
        assert accepts(WandbOptions, project=name, tags=[], **rest) == accepts(wandb.Settings, project=name)
        assert accepts(WandbOptions, project="p", tags=[name], **rest) == accepts(
            wandb.Settings, run_tags=[name]
        )


def test_each_job_of_a_sweep_has_its_own_run_under_a_given_id_and_group(command, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_RUN_ID", "given")
    monkeypatch.setenv("WANDB_RUN_GROUP", "mine")
    job = ("env=maze", "planner=frontier", "env.size=8", "evaluator.episodes=2")
    done = command("-m", *job, "seed=0,1", "hydra.sweep.dir=sweep")
    assert done.returncode == 0, done.stderr
    runs = [wandb_records(tmp_path / "sweep" / job)["run"].run for job in "01"]
    assert len({run.run_id for run in runs}) == 2
    assert {(run.run_id[:6], run.run_group) for run in runs} == {("given-", "mine")}


@pytest.mark.parametrize("modes", ["online online", "offline offline", "online offline", "offline online"])
def test_a_resumed_job_is_one_run_with_each_row_once(stopped, server, modes):
    first, second = modes.split()
    folder = stopped(f"wandb.mode={first}")
    framework.run(f"resume={folder}", f"wandb.mode={second}")
    if "offline" in modes:
        sync(folder)
    assert len(server.runs()) == 1
    assert losses(server) == [10, 9, 8, 7, 6]
    assert server.streamed[-1]["exitcode"] == 0


def test_a_folder_does_not_remember_that_the_environment_took_it_online(stopped, server, monkeypatch):
    folder = stopped(WANDB_MODE="online")
    monkeypatch.delenv("WANDB_MODE")
    server.upserts.clear()
    framework.run(f"resume={folder}")
    assert not server.upserts
    assert wandb_records(folder)["exit"].exit.exit_code == 0


@pytest.mark.parametrize(("mode", "keys"), [("online", ("mode",)), ("offline", ()), (None, ())])
def test_only_a_stored_online_mode_reaches_out(mode, keys):
    assert WandbOptions(mode=mode, project="p", entity="e", group=None, tags=[]).reaching_out() == keys


def test_a_bad_variable_costs_the_wandb_run_but_not_the_job(run, capfd):
    assert run(*LOCAL, WANDB_RESUME="perhaps").metrics
    said = capfd.readouterr().err
    assert "W&B could not be started" in said
    assert "Traceback" not in said


def test_a_relay_that_cannot_start_ends_no_job(run, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tracker, "RELAY", [str(tmp_path / "missing")])
    assert run(*LOCAL).metrics
    assert "goes on without it" in capfd.readouterr().err


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL], ids=["posix", "windows"])
def test_a_dead_relay_ends_no_job(run, monkeypatch, capfd, code):
    class Dead(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.kill()
            self.wait()
            self.stdin.write = self.stdin.flush = self.fail

        def fail(self, *_):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(subprocess, "Popen", Dead)
    assert run(*LOCAL).metrics
    assert "may be incomplete" in capfd.readouterr().err


def test_a_job_that_was_added_to_an_older_run_loses_no_row_when_it_is_resumed(stopped, server):
    server.upserts.append({"name": "older"})
    chunk = {"offset": 0, "content": [json.dumps({"_step": 0, "loss": 11})]}
    files = dict.fromkeys(["wandb-history.jsonl", "wandb-summary.json"], chunk)
    server.streamed.append({"run": "older", "files": files})
    folder = stopped(WANDB_MODE="online", WANDB_RUN_ID="older", WANDB_RESUME="must")
    framework.run(f"resume={folder}")
    assert (server.runs(), losses(server)) == ({"older"}, [11, 10, 9, 8, 7, 6])


def test_a_stored_online_mode_is_refused_until_it_is_typed_again(stopped, server):
    folder = stopped("wandb.mode=online")
    server.upserts.clear()
    with pytest.raises(UsageError, match=r"wandb\.mode=online"):
        framework.run(f"resume={folder}")
    assert framework.run(f"resume={folder}", "wandb.mode=offline").metrics
    assert not server.upserts
