import json
import logging
import os
import signal
from contextlib import suppress
from pathlib import Path

import hydra
import pytest
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra

import framework
from framework import Environment, Evaluator, Options, Tracker, UsageError
from framework.running.cli import main
from tests.toys import Counter

QUICK = ("env=maze", "planner=frontier", "env.size=12", "env.move_limit=20", "evaluator.episodes=5")


def test_a_run_leaves_its_config_metrics_result_report_and_agent(run):
    result = run(*QUICK)
    names = {path.name for path in result.folder.iterdir()}
    assert names == {"config.yaml", "metrics.jsonl", "result.json", "report.html", "agent", "run.json"}
    stored = json.loads((result.folder / "result.json").read_text())
    assert stored["format"] == 1
    assert stored["metrics"]["coverage_low"] < stored["metrics"]["coverage"] == result.metrics["coverage"]
    assert stored["metrics"]["coverage_p10_low"] is None  # five episodes cannot bound it
    assert yaml.safe_load((result.folder / "config.yaml").read_text()) == {"format": 1, **result.config}


def test_a_saved_agent_is_evaluated_again_in_its_own_environment(run, toys):
    trained = run("env=gamble", "learner=mimic", "seed=1")
    again = run(f"agent={trained.folder}", "seed=1")
    assert again.metrics == trained.metrics
    assert run("env=gamble", f"agent={again.folder}").agent.options.action == 1


def test_a_seat_is_a_planner_a_learner_or_a_folder(run, toys):
    saved = run("env=counter", "planner=say", "planner.action=1", "evaluator.episodes=1").folder
    bids = ("env=bids", "planner=say", "planner.action=1", "evaluator=episodes", "evaluator.episodes=2")
    for seat in (("+planner@opponent=say", "opponent.action=2"), ("opponent=random",)):
        metrics = run(*bids, *seat).metrics
        assert (metrics["return"], metrics["return_player_1"]) == (2, 1)
    for seat in (f"opponent={saved}", "+learner@opponent=mimic"):  # both play 0 or 1, which player 1 may not
        with pytest.raises(UsageError, match="illegal action"):
            run(*bids, seat)


def test_a_further_seat_that_learned_is_saved_and_can_be_seated_again(run):
    game = ("env=matching_pennies", "learner=phc", "learner.steps=500")
    together = run(*game, "learner@opponent=q_learning")
    apart = run(f"agent={together.folder}", f"opponent={together.folder}/seats/opponent")
    assert (apart.title, apart.metrics) == (together.title, together.metrics)


def test_a_plugins_tracker_follows_the_jobs_that_have_its_key(run, toys, install):
    class DiaryOptions(Options):
        label: str

    class Diary(Tracker):
        options: DiaryOptions

        def start(self, folder, title, config):
            heard.append(self.options.label)

        def log(self, row):
            heard.append(row["progress"])

        def finish(self, failure):
            heard.append(failure)

    heard, job = [], ("env=counter", "learner=mimic", "evaluator=once")
    install(tracker={"diary": Diary})
    run(*job)
    run(*job, "diary.label=mine")
    assert heard == ["mine", 1, None]
    with pytest.raises(UsageError, match="Did you mean diary"):
        run(*job, "dairy.label=mine")


def test_a_text_problem_runs_through_the_same_pipeline(run, toys):
    assert run("env=riddle", "planner=say", "planner.action='42'", "evaluator=once").metrics["right"] == 1
    with pytest.raises(UsageError, match="needs actions that can be listed"):
        run("env=riddle", "planner=random")


def test_an_earlier_run_is_never_overwritten(run):
    folder = run(*QUICK).folder
    before = (folder / "result.json").read_text()
    with pytest.raises(UsageError, match="already holds"):
        framework.run(*QUICK, "seed=1", f"hydra.run.dir={folder}")
    assert (folder / "result.json").read_text() == before


def test_a_folder_with_checkpoints_of_its_own_is_refused(tmp_path):
    (tmp_path / "checkpoints").mkdir()
    with pytest.raises(UsageError, match="already holds checkpoints"):
        framework.run(*QUICK, f"hydra.run.dir={tmp_path}")


def test_a_failed_evaluation_keeps_the_agent(run, toys, install, tmp_path):
    class Failing(Evaluator):
        def evaluate(self, env, agent, run):
            raise RuntimeError

    install(evaluator={"failing": Failing})
    with pytest.raises(RuntimeError):
        run("env=gamble", "learner=mimic", "evaluator=failing", "seed=1")
    assert run(f"agent={tmp_path / 'run0'}").agent.options.action == 1


@pytest.mark.parametrize(("text", "message"), [("{", "is damaged"), ('{"format": 2}', "has format 2")])
def test_an_unreadable_agent_is_explained(run, text, message):
    folder = run(*QUICK).folder
    (folder / "agent/agent.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        run(f"agent={folder}")


@pytest.mark.parametrize(
    ("part", "kind", "name", "options"),
    [
        ("source", "planner", "gtp", {"command": "no_such_engine --mode gtp"}),
        ("source", "planner", "mctsr", {"server": "http://server.invalid/v1", "model": "theirs"}),
        ("source", "planner", "direct", {"model": "./no/such/model"}),
        ("env", "env", "gymnasium", {"id": "no_such_module:World-v0"}),
        ("env", "env", "pettingzoo", {"id": "no_such_package.world"}),
    ],
)
def test_a_saved_run_starts_no_program_and_contacts_no_server(run, toys, part, kind, name, options):
    folder = run("env=counter", "planner=say", "evaluator=once").folder
    path = folder / "agent/agent.json"
    stored = framework.make(kind, name).config() | options
    path.write_text(json.dumps(json.loads(path.read_text()) | {part: stored}))
    seats = [(f"agent={folder}",), ("env=bids", "planner=say", f"opponent={folder}")]
    for overrides in seats if kind == "planner" else seats[:1]:
        with pytest.raises(UsageError, match=f"(?s)type it yourself.*{kind}={name}") as refusal:
            run(*overrides)
        assert all(f"{kind}.{key}={value}" in str(refusal.value) for key, value in options.items())


def test_the_callers_hydra_folder_logging_and_signals_are_left_alone(run):
    def surroundings():
        handlers = (
            list(logging.root.handlers),
            signal.getsignal(signal.SIGINT),
            signal.getsignal(signal.SIGTERM),
        )
        return (
            Path.cwd(),
            dict(os.environ),
            handlers,
            sorted(ConfigStore.instance().repo),
            GlobalHydra.instance().hydra,
        )

    with hydra.initialize(version_base="1.3"):
        before = surroundings()
        run(*QUICK, "wandb.mode=offline")
        assert surroundings() == before
        assert hydra.compose(overrides=["+theirs=1"]) == {"theirs": 1}


@pytest.mark.parametrize("ending", [None, RuntimeError, KeyboardInterrupt, "planner.actoin=1"])
@pytest.mark.parametrize("sweep", [(), ("-m",)])
def test_each_environment_is_closed_however_its_job_ends(toys, install, tmp_path, monkeypatch, ending, sweep):
    class Window(Counter):
        def __init__(self, options):
            super().__init__(options)
            events.append("open")

        def close(self):
            events.append("close")

    class Ending(Evaluator):
        def evaluate(self, env, agent, run):
            if ending:
                raise ending
            return {"done": 1}

    events, mistake = [], [ending] * isinstance(ending, str)
    install(env={"window": Window}, evaluator={"ending": Ending})
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)  # Hydra's would close pytest's capture
    monkeypatch.chdir(tmp_path)
    with suppress(RuntimeError):
        main([*sweep, "env=window", "planner=say", "evaluator=ending", "wandb.mode=disabled", *mistake])
    assert events and events == ["open", "close"] * (len(events) // 2)


def test_a_checked_job_gives_the_same_result_and_may_be_resumed_either_way(run, monkeypatch):
    switched, switch = [], Environment.check_every_call
    monkeypatch.setattr(Environment, "check_every_call", lambda env: switched.append(switch(env)))
    job = ("env=gridworld", "planner=random", "evaluator.episodes=5")
    plain = run(*job)
    assert not switched
    (plain.folder / "result.json").unlink()
    assert framework.run(f"resume={plain.folder}", "checked=true").metrics == plain.metrics
    assert len(switched) == 1
    with pytest.raises(UsageError, match="checked=7: Input should be true or false"):
        run(*job, "checked=7")


@pytest.mark.parametrize("env", ["tic_tac_toe", "gridworld", "bandit"])
def test_a_planner_that_gives_a_bare_action_is_told_to_give_a_decision(run, install, env):
    install(planner={"bare": type("Bare", (framework.Planner,), {"decide": lambda *_: 0})})
    with pytest.raises(UsageError, match="bare: decide gives 0, not a Decision"):
        run(f"env={env}", "planner=bare")
