"""A resume runs no program and contacts no server unless the command line says so."""

import json
import shlex
from pathlib import Path
from typing import Any

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from framework import Decision, Evaluator, Options, Planner, Tracker
from framework.config import Composer
from framework.running import Consent, NotRepeated, as_overrides
from framework.running.cli import main

JOB = ("env=tic_tac_toe", "planner=random", "evaluator=stopping", "wandb.mode=disabled")


class EngineOptions(Options):
    command: Any = "engine --quiet"

    def reaching_out(self):
        return ("command",)


@pytest.fixture
def started():
    """The command of each engine that has been built."""
    return []


@pytest.fixture
def playout(install, tmp_path, monkeypatch, capsys, started):
    """The command line. A job is stopped the first time that it is evaluated."""

    class Engine(Planner):
        options: EngineOptions

        def __init__(self, options):
            super().__init__(options)
            started.append(options.command)

        def decide(self, env, state, player, seed):
            return Decision(env.legal_actions(state)[0])

    class Uploader(Tracker):
        options: EngineOptions

        def start(self, folder, title, config):
            started.append(self.options.command)

        def log(self, row):
            pass

    class Stopping(Evaluator):
        takes_opponent = True

        def evaluate(self, env, agent, run):
            if not Path("stopped").exists():
                Path("stopped").touch()
                raise KeyboardInterrupt
            return {"done": 1}

    def playout(*arguments):
        """The exit status, and the arguments of the command that the last line offers."""
        started.clear()
        status, said = main(arguments), capsys.readouterr().err
        return status, shlex.split(said.rpartition("python -m framework")[2]) if "resume=" in said else said

    install(planner={"engine": Engine}, evaluator={"stopping": Stopping}, tracker={"uploader": Uploader})
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)  # Hydra's would close pytest's capture
    monkeypatch.chdir(tmp_path)
    return playout


def test_the_message_on_stopping_shows_the_command_that_a_resume_needs(playout, started):
    engine = ("opponent=engine", "opponent.command=gnugo --mode gtp")
    status, offered = playout(*JOB, *engine, "hydra.run.dir=run")
    assert (status, offered) == (130, [f"resume={Path.cwd() / 'run'}", engine[1]])
    assert (playout("resume=run"), started) == ((2, offered), [])
    assert (playout("resume=run", "opponent.command=another"), started) == ((2, offered), [])
    assert (playout(*offered)[0], started) == (0, ["gnugo --mode gtp"])


@pytest.mark.parametrize(
    "theirs",
    [
        {"opponent": {"name": "engine", "command": "theirs"}},
        {"opponent": "engine"},
        {"planner": "engine"},
        {"evaluator": {"name": "match", "games": 2, "default_opponent": "engine"}},
        {"evaluator": {"name": "tournament", "games": 2, "entrants": {"one": "engine"}}},
        {"uploader": {"command": ["a list", {"of": None}]}},
    ],
)
def test_no_place_in_a_config_hides_a_program(playout, started, theirs):
    playout(*JOB, "hydra.run.dir=run")
    config = Path("run/config.yaml")
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | theirs))
    status, offered = playout("resume=run")
    assert (status, started, len(offered)) == (2, [], 2)
    assert playout(*offered)[0] == 0 and started


def test_the_built_in_engines_servers_and_imports_are_repeated(playout):
    playout(*JOB, "hydra.run.dir=run")
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    for theirs, expected in [
        ({"env": "go", "opponent": {"name": "gtp", "command": "touch ran"}}, "opponent.command=touch ran"),
        ({"env": {"name": "gymnasium", "id": "no_such_module:World-v0"}}, "env.id=no_such_module:World-v0"),
        ({"env": {"name": "gymnasium", "wrappers": ["no_such.Wrap"]}}, "env.wrappers=['no_such.Wrap']"),
        ({"env": "sums", "planner": {"name": "direct", "model": "./no/model"}}, "planner.model=./no/model"),
    ]:
        Path("run/config.yaml").write_text(yaml.safe_dump(config | theirs))
        status, offered = playout("resume=run")
        assert (status, offered[1:]) == (2, [expected])
    assert not Path("ran").exists()


@pytest.mark.parametrize("kind", [("-m",), ("maximize=done", "hydra/sweeper/sampler=grid")])
def test_a_sweep_repeats_the_options_of_all_its_jobs(playout, started, kind):
    _, offered = playout(*kind, *JOB, "opponent=engine", "opponent.command=one,two", "hydra.sweep.dir=sweep")
    assert sorted(offered[1:]) == ["opponent.command=one", "opponent.command=two"]
    assert (playout("resume=sweep"), started) == ((2, offered), [])
    assert "drop seed" in playout(*offered, "seed=3")[1]
    assert playout("resume=sweep", "opponent.command=one,two")[0] == 0


@pytest.mark.parametrize(
    "override",
    [
        "+hydra.callbacks.theirs={_target_:pathlib.Path}",
        "hydra/launcher=slurm",
        "+hydra.job.env_set.PYTHONPATH=theirs",
        "hydra.sweeper.custom_search_space=theirs.code",
    ],
)
def test_a_sweep_repeats_what_hydra_would_run(playout, override):
    playout("-m", *JOB, "seed=0,1", "hydra.sweep.dir=sweep", "hydra/launcher=basic")
    record = json.loads(Path("sweep/sweep.json").read_text())
    Path("sweep/sweep.json").write_text(json.dumps(record | {"overrides": [*record["overrides"], override]}))
    status, offered = playout("resume=sweep")
    assert (status, offered[1:]) == (2, [override])


def test_a_sweep_repeats_its_own_config_folder_and_hydra_settings(playout):
    Path("mine").mkdir()
    own = ("+hydra.job.env_set.MINE=1", f"--config-dir={Path.cwd() / 'mine'}")
    _, offered = playout("-m", *JOB, "seed=0,1", "hydra.sweep.dir=sweep", *own)
    assert offered[1:] == list(own)
    assert playout(*offered[:2]) == (2, offered)
    assert playout(*offered)[0] == 0


@given(st.text("ab 1.,:=/\\'\"[]{}()*é-", min_size=1, max_size=8))
def test_any_value_is_offered_so_that_it_is_taken_back(text):
    composer = Composer()
    for value in (text, [text, 1], {"key": text}):
        typed = list(map(composer.normalise, as_overrides([("opponent.command", value)])))
        consent = Consent(Path("run"), typed)
        consent([("opponent.command", value)])
        with pytest.raises(NotRepeated):
            consent([("opponent.command", f"{text} and more")])
