from unittest.mock import MagicMock

import pytest
from hydra.core.plugins import Plugins

from framework.config import Composer
from framework.plugins.sweeps import run_sweep
from framework.plugins.sweeps.launchers import PluginLauncher, choose_launcher
from framework.plugins.sweeps.sweep import Sweep

JOB = ("env=counter", "planner=say", "evaluator=once", "wandb.mode=disabled", "hydra.sweep.dir=sweep")


@pytest.fixture(autouse=True)
def folder(toys, tmp_path, monkeypatch):
    # Hydra's logging set-up closes every handler, and OpenSpiel's would close pytest's capture.
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("launcher", ["slurm", "submitit_local"])
def test_submitit_gets_the_options_that_hydras_own_launcher_gives_it(launcher, monkeypatch):
    monkeypatch.setattr("submitit.AutoExecutor", executor := MagicMock())
    monkeypatch.setattr("shutil.which", str)
    sweep = Sweep(Composer(), [*JOB, f"hydra/launcher={launcher}", "hydra.launcher.mem_gb=3"])
    sweep.jobs["0"] = []
    choose_launcher(sweep)._submit(["0"])
    Plugins.instance().instantiate_launcher(sweep.context, print, sweep.config).launch([[]], 0)
    for ours, theirs in (executor.call_args_list, executor.return_value.update_parameters.call_args_list):
        assert ours == theirs
    assert ours.kwargs["mem_gb"] == 3


def test_any_other_of_hydras_launchers_gets_each_job_under_its_own_number(monkeypatch):
    monkeypatch.setattr("framework.plugins.sweeps.running.choose_launcher", PluginLauncher)
    sweep = run_sweep(*JOB, "seed=0,1,2,3", "hydra.output_subdir=.hydra")
    for number in (0, 2, 3):
        for file in ("result.json", ".hydra/hydra.yaml"):
            (sweep.jobs[number].folder / file).unlink()
    assert run_sweep("resume=sweep", "hydra.output_subdir=.hydra").has_finished
    for number, job in enumerate(sweep.jobs):
        assert f"    num: {number}\n" in (job.folder / ".hydra/hydra.yaml").read_text()
