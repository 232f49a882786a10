"""Hydra's resolvers, callbacks, job settings and tab completion work as its docs say."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback

import framework
from framework import Evaluator, Options, UsageError
from framework.running.cli import main
from tests.conftest import ROOT

JOB = ("env=counter", "planner=say", "evaluator=probe", "wandb.mode=disabled")
CALLBACK = "+hydra.callbacks.diary._target_=diary_of_callbacks.Diary"


class ProbeOptions(Options):
    text: str = ""


@pytest.fixture
def troubles():
    """The error that the job of each seed is to raise, once."""
    return {}


@pytest.fixture
def seen(toys, install, tmp_path, monkeypatch, troubles):
    """What each job found around it."""

    class Probe(Evaluator):
        options: ProbeOptions

        def evaluate(self, env, agent, run):
            if run.seed in troubles:
                raise troubles.pop(run.seed)
            hydra = HydraConfig.get()
            assert hydra.runtime.output_dir == str(run.folder)
            seen.append((self.options.text, hydra.job.get("num"), os.environ.get("MINE"), Path.cwd()))
            return {"seed": run.seed}

    seen = []
    install(evaluator={"probe": Probe})
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)  # Hydra's would close pytest's capture
    monkeypatch.chdir(tmp_path)
    return seen


@pytest.fixture
def diary(monkeypatch):
    """Each callback that Hydra's interface names, with the job's seed or outcome."""

    class Diary(Callback):
        def on_run_start(self, config, **_):
            diary.append("run")

        def on_multirun_start(self, config, **_):
            diary.append("multirun")

        def on_job_start(self, config, *, task_function, **_):
            diary.append(f"seed {config.seed} on {config.env.name}")

        def on_job_end(self, config, job_return, **_):
            diary.append(job_return.return_value if job_return.status.name == "COMPLETED" else "failed")

        def on_run_end(self, config, **_):
            diary.append("end")

        on_multirun_end = on_run_end

    diary, module = [], type(sys)("diary_of_callbacks")
    module.Diary = Diary
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return diary


def test_resolvers_work_in_a_run_and_in_its_folders_name(seen, monkeypatch):
    monkeypatch.setattr(HydraConfig.instance(), "cfg", None)  # an earlier test's --help may have set it
    text = "evaluator.text='${hydra:runtime.choices.env} ${hydra:mode} ${hydra:runtime.output_dir} ${now:%f}'"
    result = framework.run(*JOB, text, "hydra.run.dir=${hydra:runtime.choices.planner}/${now:%f}")
    assert result.folder.parent.name == "say"
    assert seen[0][0] == f"counter RunMode.RUN {result.folder} {result.folder.name}"
    assert not HydraConfig.initialized()


def test_a_sweeps_jobs_keep_their_numbers_on_a_resume(seen, troubles):
    troubles.update({5: RuntimeError(), 7: RuntimeError()})
    text = "evaluator.text='${hydra:job.num} ${hydra:runtime.output_dir}'"
    assert main(["-m", *JOB, text, "seed=4,5,6,7", "hydra.sweep.dir=${hydra:runtime.choices.env}"]) == 1
    assert main(["resume=counter"]) == 0
    assert [own[:2] for own in seen] == [(f"{n} {Path.cwd()}/counter/{n}", n) for n in (0, 2, 1, 3)]


def test_callbacks_follow_a_single_run_its_failure_and_its_resume(seen, diary, troubles):
    troubles[3] = UsageError("Mend it.")
    with pytest.raises(UsageError, match="Mend it"):
        framework.run(*JOB, CALLBACK, "seed=3", "hydra.run.dir=run")
    assert main(["resume=run", CALLBACK]) == 0
    start = ["run", "seed 3 on counter"]
    assert diary == [*start, "failed", "end", *start, {"seed": 3}, "end"]


def test_callbacks_learn_how_each_job_of_a_sweep_ended(seen, diary, troubles):
    troubles[0] = RuntimeError()
    assert main(["-m", *JOB, CALLBACK, "seed=0,1"]) == 1
    assert diary == ["multirun", "seed 0 on counter", "failed", "seed 1 on counter", {"seed": 1}, "end"]


def test_a_callback_that_cannot_be_built_is_a_mistake_that_leaves_nothing(seen):
    with pytest.raises(UsageError, match="no_such_module"):
        framework.run(*JOB, "+hydra.callbacks.mine._target_=no_such_module.Callback")
    assert not list(Path().iterdir())


def test_the_job_settings_act_in_a_single_run_and_are_undone(seen):
    settings = ("+hydra.job.env_set.MINE=yes", "hydra.job.chdir=true", "hydra.output_subdir=.hydra")
    result = framework.run(*JOB, *settings, "hydra.run.dir=run")
    assert seen[0][2:] == ("yes", result.folder)
    assert "MINE" not in os.environ and Path("run/.hydra/overrides.yaml").exists()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("+env=tic", ["+env=tic_tac_toe"]),
        ("env=maze planner=fro", ["planner=frontier"]),
        ("-m +env=maze seed=0,1 env.wall", ["env.wall_density="]),
        ("env=hex opponent=uct opponent.itera", ["opponent.iterations="]),
        ("env=no_such_thing see", ["seed="]),
    ],
)
def test_completion_offers_choices_and_options(line, expected, monkeypatch, capsys):
    monkeypatch.setenv("COMP_LINE", f"/some/venv/bin/python3.11 -m framework {line}")
    assert main(["-sc", "query=bash"]) == 0
    assert capsys.readouterr().out.split() == expected


def test_bash_completes_after_the_install_and_gets_its_own_rule_back(capsys, tmp_path):
    scripts = [
        main(["-sc", f"{action}=bash"]) or capsys.readouterr().out for action in ("install", "uninstall")
    ]
    session = f"""complete -W theirs python
        {scripts[0]}
        COMP_LINE='{sys.executable} -m framework learner=wolf'; COMP_POINT=${{#COMP_LINE}}
        $(complete -p python | grep -o '_playout[a-z_]*'); echo "${{COMPREPLY[@]}}"
        {scripts[1]}
        complete -p python"""
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        ["bash", "-c", session], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("learner=wolf_phc\ncomplete -W 'theirs' python\n", "")
