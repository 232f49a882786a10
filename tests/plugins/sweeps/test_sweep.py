import json
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import optuna
import pytest
import yaml

from framework import Evaluator, Options, UsageError
from framework.plugins.reports import report
from framework.plugins.sweeps import run_sweep
from framework.running import on_stop_signal, sole_user
from framework.running.cli import main
from framework.statistics import unvaried
from tests.conftest import ROOT

PLUGIN = '''
import os, time
from pathlib import Path
import numpy as np
from framework import Evaluator, Options, hookimpl
from tests import toys

class SlowOptions(Options):
    dies: bool = False

class Slow(Evaluator):
    """Counts, with checkpoints, until a file named go appears."""
    options: SlowOptions

    def evaluate(self, env, agent, run):
        if self.options.dies:
            os.kill(os.getpid(), 9)
        with run.checkpoints(lambda: {"begun": np.ones(1)}) as checkpoints:
            (run.folder / "busy").touch()
            while not Path("go").exists():
                time.sleep(0.02)
                checkpoints.tick()
        return {"resumed": float(checkpoints.saved is not None)}

playout_environments = hookimpl(lambda: toys.ALL["env"])
playout_planners = hookimpl(lambda: toys.ALL["planner"])
playout_evaluators = hookimpl(lambda: {"slow": Slow})
'''
SLOW_START = """
import os, sys, time
if "LokyProcess" in str(sys.orig_argv):
    open(f"starting{os.getpid()}", "w").close()
    while not os.path.exists("sweep/.stop"):
        time.sleep(0.02)
"""
SLOW = ("-m", "env=counter", "planner=say", "evaluator=slow", "wandb.mode=disabled", "hydra.sweep.dir=sweep")
JOBLIB = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
GRID_SAMPLER = "hydra/sweeper/sampler=grid"
SUBMITIT = ("hydra/launcher=submitit_local",)


class ParabolaOptions(Options):
    x: float = 0
    count: int = 0


@pytest.fixture
def calls():
    return []


@pytest.fixture
def trouble():
    """The error that each numbered job is to raise."""
    return {}


@pytest.fixture
def sweep(toys, install, tmp_path, monkeypatch, capsys, calls, trouble):
    """The command line, in this process. It gives the exit status and all that was printed."""

    class Parabola(Evaluator):
        options: ParabolaOptions

        def evaluate(self, env, agent, run):
            calls.append(run.folder.name)
            if error := trouble.get(int(run.folder.name)):
                raise error
            return {"height": -((self.options.x - 1) ** 2)}

    def sweep(*arguments):
        job = (
            "env=counter",
            "planner=say",
            "evaluator=parabola",
            "wandb.mode=disabled",
            "hydra.sweep.dir=sweep",
        )
        status = main([*(() if arguments[0].startswith("resume") else job), *arguments])
        return status, "".join(capsys.readouterr())

    install(evaluator={"parabola": Parabola})
    # Hydra's logging set-up closes every handler, and OpenSpiel's would close pytest's capture.
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)
    monkeypatch.chdir(tmp_path)
    return sweep


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site/slow-1.dist-info").mkdir(parents=True)
    (tmp_path / "site/slow-1.dist-info/METADATA").write_text("Name: slow\nVersion: 1\n")
    (tmp_path / "site/slow-1.dist-info/entry_points.txt").write_text("[playout]\nslow = slow\n")
    (tmp_path / "site/slow.py").write_text(PLUGIN)
    return tmp_path / "site"


def stop(folder, site, arguments, signs, send, number):
    """Starts a slow sweep, and stops it once two files match `signs`."""
    process = subprocess.Popen(
        [sys.executable, "-m", "framework", *SLOW, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{site}"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    while len(list(folder.glob(signs))) < 2 and process.poll() is None:
        time.sleep(0.05)
    send(process.pid, number)
    message = process.communicate(timeout=60)[1]  # the pipe closes only when the last child has gone
    assert process.returncode == 130
    assert "Traceback" not in message and "Carry on with" in message


def results(folder="sweep"):
    return {
        path.parent.name: json.loads(path.read_text()) for path in sorted(Path(folder).glob("*/result.json"))
    }


def test_each_failure_is_one_line_and_a_resume_redoes_only_those_jobs(sweep, calls, trouble):
    trouble.update({0: UsageError("Mend the map."), 2: KeyError("lost")})
    status, text = sweep("-m", "seed=0,1,2,3")
    assert status == 1
    assert "Job 0 (seed=0) failed: Mend the map.\nJob 2 (seed=2) failed: KeyError: 'lost'\n" in text
    assert "Traceback" not in text and "Error executing job" not in text
    assert "2 of 4 jobs have finished" in text and "python -m framework report" in text
    assert "raise error" in Path("sweep/2/failure.json").read_text()

    trouble.clear()
    assert sweep("resume=sweep", "workers=3")[0] == 0
    assert calls == [*"0123", *"02"]
    assert [result["config"].get("workers") for result in results().values()] == [3, None, 3, None]
    assert not list(Path("sweep").glob("*/failure.json"))


def test_a_mistake_during_a_single_run_is_one_message(sweep, trouble):
    trouble[7] = UsageError("Mend the map.")
    assert sweep("hydra.run.dir=7") == (2, "Error: Mend the map.\n")


def test_a_resumed_sweep_keeps_its_jobs_when_its_preset_has_changed(sweep, calls, trouble):
    preset = Path("conf/experiment/mine.yaml")
    preset.parent.mkdir(parents=True)
    text = "# @package _global_\nenv: {limit: 5}\nhydra: {mode: MULTIRUN, sweeper: {params: {seed: '1,2,3'}}}"
    preset.write_text(text)
    trouble[1] = KeyboardInterrupt()
    status, message = sweep("experiment=mine")
    assert (status, calls) == (130, ["0", "1"])
    assert (
        f"1 of 3 jobs have finished. Carry on with: python -m framework resume={Path.cwd()}/sweep\n"
        in message
    )

    trouble.clear()
    preset.write_text(text.replace("5", "6").replace("1,2,3", "8,9"))
    assert "holds a job with another env and seed" in sweep("experiment=mine")[1]
    assert "keeps its config, so drop seed" in sweep("resume=sweep", "seed=4")[1]
    assert sweep("resume=sweep")[0] == 0
    configs = [result["config"] for result in results().values()]
    assert [(config["seed"], config["env"]["limit"]) for config in configs] == [(1, 5), (2, 5), (3, 5)]


def test_the_command_line_replaces_a_presets_values(sweep):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text(
        "# @package _global_\nhydra: {sweeper: {params: {seed: '1,2,3'}}}"
    )
    sweep("-m", "experiment=mine", "seed=7,8")
    assert [result["config"]["seed"] for result in results().values()] == [7, 8]


@pytest.mark.parametrize("kind", [("-m",), ("maximize=height", "hydra.sweeper.n_trials=2")])
def test_a_reference_to_a_swept_key_is_each_jobs_own(sweep, kind):
    assert sweep(*kind, "seed=7,8", "evaluator.count=${seed}")[0] == 0
    configs = [result["config"] for result in results().values()]
    assert len(configs) == 2 and all(config["evaluator"]["count"] == config["seed"] > 0 for config in configs)


def test_the_same_command_with_more_seeds_runs_only_the_new_ones(sweep, calls):
    assert sweep("-m", "seed=0,1")[0] == sweep("-m", "seed=0,1,2")[0] == 0
    assert calls == ["0", "1", "2"]


def test_a_folder_in_use_is_refused(sweep, trouble, calls):
    trouble[0] = RuntimeError()
    sweep("-m", "seed=0")
    for folder in ("sweep", "sweep/0"):
        with sole_user(Path(folder)):
            assert "is still running" in sweep(f"resume={folder}")[1]
    assert calls == ["0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-m", "seed=0,1", "evaluator.count=1,2,x"), "evaluator.count=x"),
        (("-m", "seed=range(1000000000)"), "from 1 to 10,000 jobs"),
        (("-m", "seed=0,1", "hydra.sweep.subdir=same"), "would share"),
        (("-m", "seed=0,1", "hydra/launcher=jobib"), "Did you mean joblib?"),
        (("-m", "evaluator.x=interval(0,1)"), "Add maximize=METRIC"),
        (("-m", "evaluator.x=interval(0,1)", "hydra/sweeper=optuna"), "Optuna needs one metric"),
        (("maximize=retrun", "evaluator=episodes", "seed=0,1"), "no such metric. Did you mean return?"),
        (("maximize=height", "seed=0,1", "hydra.sweeper.storage=sqlite:///s.db"), "each trial twice"),
        (("maximize=height", "evaluator.x=interval(0,1)", GRID_SAMPLER), "cannot list an interval"),
        (("maximize=height",), "nothing to search"),
        (("maximize=height", "evaluator.count=interval(0,9)"), "evaluator.count=2.86"),
        (("maximize=height", "seed=int(interval(-1,9))"), "seed=-1"),
    ],
)
def test_a_mistake_in_a_sweep_shows_before_any_work(sweep, arguments, message):
    status, text = sweep(*arguments)
    assert status == 2
    assert message in text
    assert not Path("sweep").exists()


def test_the_slurm_preset_needs_slurm(sweep, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "sbatch is not on the PATH" in sweep("-m", "seed=0,1", "hydra/launcher=slurm")[1]


@pytest.mark.parametrize(("direction", "best"), [("maximize", max), ("minimize", min)])
def test_optuna_searches_in_the_given_direction_past_a_failed_job(sweep, trouble, direction, best):
    trouble[1] = RuntimeError()
    status, text = sweep(f"{direction}=height", "evaluator.x=interval(-3,3)", "hydra.sweeper.n_trials=4")
    heights = [result["metrics"]["height"] for result in results().values()]
    assert (status, len(heights)) == (1, 3)
    assert yaml.safe_load(Path("sweep/optimization_results.yaml").read_text())["best_value"] == best(heights)
    assert f"Best height: {best(heights):.4g}" in text


def test_a_search_can_maximize_a_bound(sweep):
    job = ("env=short_or_long", "evaluator=episodes", "evaluator.episodes=20")
    status, text = sweep(*job, "seed=0,1", "maximize=length_low", "hydra.sweeper.n_trials=1")
    assert status == 0 and f"Best length_low: {results()['0']['metrics']['length_low']:.4g}" in text


def test_a_search_for_a_bound_keeps_the_jobs_whose_values_never_varied(sweep, install):
    class Steady(Evaluator):
        options: ParabolaOptions

        def evaluate(self, env, agent, run):
            return {"height": unvaried(self.options.x, 20)}

    install(evaluator={"steady": Steady})
    status, text = sweep("evaluator=steady", "evaluator.x=0.5,0.96", "maximize=height_low", GRID_SAMPLER)
    assert status == 0 and "Best height_low: 0.96" in text
    assert "height 0.96 (no variation seen" in text and "inf" not in text.replace(str(Path.cwd()), "")


@pytest.mark.parametrize("sampler", ["tpe", "random", "nsgaii"])
def test_a_search_draws_what_hydras_own_sweeper_would(sweep, sampler):
    """Stored searches were drawn by that one, and a resume must ask for the same jobs."""
    from hydra_plugins.hydra_optuna_sweeper._impl import create_params_from_overrides

    swept = ["++evaluator.x=tag(log,interval(0.1,3))", "++evaluator.count=range(2,8,2)", "++seed=4,5"]
    swept += ["++env.limit=int(interval(1,9))"]
    trials = ("hydra.sweeper.n_trials=12", "hydra.sweeper.n_jobs=1", f"hydra/sweeper/sampler={sampler}")
    assert sweep("maximize=height", *swept, *trials)[0] == 0
    kind = {"tpe": "TPESampler", "random": "RandomSampler", "nsgaii": "NSGAIISampler"}[sampler]
    study = optuna.create_study(direction="maximize", sampler=getattr(optuna.samplers, kind)(seed=0))
    for name, overrides in json.loads(Path("sweep/sweep.json").read_text())["jobs"].items():
        trial = study.ask(create_params_from_overrides(swept)[0])
        assert overrides[:4] == [f"{key}={value}" for key, value in trial.params.items()]
        study.tell(trial, results()[name]["metrics"]["height"])


def test_a_sweep_from_python_gives_each_jobs_outcome_and_can_be_resumed_and_reported(sweep, trouble):
    trouble[1] = UsageError("Mend the map.")
    job = ("env=counter", "planner=say", "evaluator=parabola", "wandb.mode=disabled")
    logger = logging.getLogger("the_callers_own")
    done = run_sweep(*job, "evaluator.x=0,1,3")
    assert [own.swept for own in done.jobs] == [{"evaluator.x": x} for x in "013"]
    assert [own.problem for own in done.jobs] == [None, "failed: Mend the map.", None]
    assert not done.has_finished and done.best is None and not logger.disabled

    trouble.clear()
    done = run_sweep(f"resume={done.folder}")
    assert [own.metrics["height"].value for own in done.jobs] == [-1, 0, -4]
    summary = report(done.folder, metrics="height")
    assert [row[-1] for row in summary.table.rows] == ["-1", "-0", "-4"] and summary.page.is_file()
    assert run_sweep(*job, "evaluator.x=0,1,3", "maximize=height", GRID_SAMPLER).best.swept == {
        "evaluator.x": "1"
    }
    with pytest.raises(UsageError, match="holds no sweep"):
        run_sweep(f"resume={done.jobs[0].folder}")


def test_a_search_that_was_misspelt_and_stopped_ends_as_an_unbroken_one(sweep, calls, trouble):
    search = (
        "evaluator.x=interval(-3,3)",
        "hydra.sweeper.n_trials=6",
        "hydra.sweeper.sampler.n_startup_trials=2",
    )
    status, text = sweep("maximize=hieght", *search)
    assert (status, calls) == (2, ["0"])
    assert "Did you mean height?" in text
    trouble[3] = KeyboardInterrupt()
    assert sweep("resume=sweep", "maximize=height")[0] == 130
    trouble.clear()
    assert sweep("resume=sweep")[0] == 0
    assert calls == [*"0123345"]

    sweep("maximize=height", *search, "hydra.sweep.dir=unbroken")
    assert [run["metrics"] for run in results().values()] == [
        run["metrics"] for run in results("unbroken").values()
    ]


def test_the_grid_sampler_tries_each_point_once_across_a_stop_and_a_failure(sweep, calls, trouble):
    trouble[3] = KeyboardInterrupt()
    assert sweep("maximize=height", GRID_SAMPLER, "evaluator.x=range(3)", "evaluator.count=4,5")[0] == 130
    trouble.update({3: None, 5: RuntimeError()})
    assert sweep("resume=sweep")[0] == 1
    configs = [yaml.safe_load(path.read_text())["evaluator"] for path in Path("sweep").glob("*/config.yaml")]
    assert sorted((own["x"], own["count"]) for own in configs) == [(x, n) for x in (0, 1, 2) for n in (4, 5)]
    assert calls == [*"0123345"]
    assert (
        yaml.safe_load(Path("sweep/optimization_results.yaml").read_text())["best_params"]["++evaluator.x"]
        == 1
    )


def test_a_resumed_search_keeps_the_defaults_that_it_began_with(sweep, trouble):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text("env: {limit: 5}")
    trouble[1] = KeyboardInterrupt()
    sweep("experiment=mine", "maximize=height", "evaluator.x=interval(0,3)", "hydra.sweeper.n_trials=3")
    trouble.clear()
    Path("conf/experiment/mine.yaml").write_text("env: {limit: 6}")
    assert sweep("resume=sweep")[0] == 0
    assert [result["config"]["env"]["limit"] for result in results().values()] == [5, 5, 5]


def test_a_resumed_search_takes_no_option_that_its_first_job_lacks(sweep, trouble):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text("env: {limit: 5}")
    trouble[1] = KeyboardInterrupt()
    sweep("experiment=mine", "maximize=height", "evaluator.x=interval(0,3)", "hydra.sweeper.n_trials=3")
    trouble.clear()
    for stored in Path("sweep").glob("*/config.yaml"):  # as if the option had not existed then
        stored.write_text(stored.read_text().replace("  limit: 5\n", ""))
    assert sweep("resume=sweep", "accept_changes=true")[0] == 0
    assert [*results().values()][2]["config"]["env"]["limit"] == 3


def test_jobs_that_wait_must_meet_the_agent_that_the_finished_ones_met(sweep, run, trouble, calls):
    saved = run("env=counter", "planner=say", "evaluator=once").folder
    trouble[1] = KeyboardInterrupt()
    assert sweep("-m", "~planner", f"agent={saved}", "seed=0,1,2")[0] == 130
    trouble.clear()
    manifest = saved / "agent/agent.json"
    manifest.write_text(manifest.read_text().replace('"action": 0', '"action": 1'))
    status, text = sweep("resume=sweep")
    assert (status, calls) == (2, ["0", "1"]) and f"{saved}/agent has other content" in text
    assert sweep("resume=sweep", "accept_changes=true")[0] == 0


def test_a_job_whose_config_was_edited_is_refused_before_any_other_starts(sweep, trouble, calls):
    trouble.update({0: RuntimeError(), 1: RuntimeError()})
    sweep("-m", "seed=0,1")
    Path("sweep/1/games.jsonl").write_text("work")
    config = Path("sweep/1/config.yaml")
    config.write_text(config.read_text().replace("limit: 3", "limit: 4"))
    assert "env.limit in config.yaml was 3" in sweep("resume=sweep")[1]
    assert calls == ["0", "1"]


def test_the_same_command_carries_on_jobs_that_lack_a_newer_option(sweep, calls):
    sweep("-m", "seed=0")
    config = Path("sweep/0/config.yaml")
    config.write_text(config.read_text().replace("  count: 0\n", ""))
    assert "another evaluator" in sweep("-m", "seed=0,1", "evaluator.count=1")[1]
    assert (sweep("-m", "seed=0,1")[0], calls) == (0, ["0", "1"])


def test_without_posix_signals_a_worker_is_still_stopped_by_its_own_handler(tmp_path, monkeypatch):
    from framework.plugins.sweeps import task

    monkeypatch.setattr(task, "IS_POSIX", False)
    monkeypatch.delattr(os, "kill")  # on Windows, it would end the process without a checkpoint
    monkeypatch.delattr(signal, "pthread_sigmask")
    (tmp_path / "stop").touch()
    heard, previous = [], signal.getsignal(signal.SIGINT)
    try:
        with task._stopping_with_the_sweep(tmp_path / "stop"), on_stop_signal(lambda n, _: heard.append(n)):
            for _ in range(3000):
                time.sleep(0 if heard else 0.01)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert heard == [signal.SIGINT]


@pytest.mark.parametrize("launcher", [JOBLIB, SUBMITIT], ids=["joblib", "submitit"])
def test_a_job_whose_process_dies_loses_no_other(command, site, tmp_path, launcher):
    (tmp_path / "go").touch()
    done = command(*SLOW, "evaluator.dies=true,false", *launcher, paths=[site])
    assert done.returncode == 1
    assert "Job 0 (evaluator.dies=True) failed" in done.stderr
    assert list(results(tmp_path / "sweep")) == ["1"]


@pytest.mark.parametrize(
    ("launcher", "send", "number"),
    [
        (JOBLIB, os.killpg, signal.SIGINT),
        (JOBLIB, os.kill, signal.SIGTERM),
        (SUBMITIT, os.kill, signal.SIGTERM),
    ],
    ids=["joblib-ctrl-c", "joblib-sigterm", "submitit-sigterm"],
)
def test_a_signal_stops_every_job_at_a_checkpoint(command, site, tmp_path, launcher, send, number):
    seeds = "seed=0,1,2" if launcher is JOBLIB else "seed=0,1"
    stop(tmp_path, site, [seeds, *launcher], "sweep/*/busy", send, number)

    (tmp_path / "go").touch()
    assert command("resume=sweep", "hydra/launcher=basic", paths=[site]).returncode == 0
    resumed = [result["metrics"]["resumed"] for result in results(tmp_path / "sweep").values()]
    assert resumed == [1, 1, 0][: seeds.count(",") + 1]


def test_ctrl_c_while_workers_start_is_as_quiet(site, tmp_path):
    (site / "sitecustomize.py").write_text(SLOW_START)
    stop(tmp_path, site, ["seed=0,1", *JOBLIB], "starting*", os.killpg, signal.SIGINT)
    assert not list(tmp_path.glob("sweep/*/busy"))
