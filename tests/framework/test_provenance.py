"""A run knows what its stored work belongs to, and never blends two experiments."""

import csv
import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

import framework
from framework import Evaluator, FullPath, Options, UsageError
from framework.registry import registry
from framework.running import provenance
from framework.running.cli import main
from tests import toys as toy_components

BOARD = ("env=tic_tac_toe", "evaluator.games=4")
GRID = ("env=gridworld", "evaluator.episodes=2")
NETWORK = ("learner.steps=64", "learner.hidden=[4]", "learner.worlds=4", "learner.curve_points=0")
ALPHAZERO = (
    *(*BOARD, "learner=alphazero", "learner.games=2", "learner.worlds=2", "learner.channels=2"),
    *("learner.blocks=1", "learner.curve_points=0", "learner.play.iterations=4", "learner.batch_size=4"),
)
TABLE = (*BOARD, "learner=q_learning", "learner.steps=50")


def stop(result, games=2):
    """Leaves the folder as a stop does, with its first games or else with a checkpoint."""
    (result.folder / "result.json").unlink()
    if (path := result.folder / "games.jsonl").exists():
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:games]))
    else:
        (result.folder / "checkpoints").mkdir()
        (result.folder / "checkpoints/other.npz").write_text("work")
    return f"resume={result.folder}"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def record_in(folder):
    return json.loads((folder / "run.json").read_text())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def rows_of(folder):
    assert main(["report", str(folder)]) == 0
    with (folder / "summary.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return [row for row in rows if row["metric"] == rows[0]["metric"]]


def counter_that_pays(reward):
    """The plugin's environment, as it is after each edit."""

    class Counter(toy_components.Counter):
        def apply(self, position, action, seed):
            return position + 1, (reward,)

    registry.cache_clear()
    return {"env": {"counter": Counter}}


@pytest.mark.parametrize(
    ("source", "job", "key"),
    [
        (TABLE, (*BOARD, "planner=random"), "opponent"),
        (TABLE, (*BOARD, "planner=random", "evaluator=tournament"), "evaluator.entrants.old"),
        (ALPHAZERO, (*BOARD, "planner=puct", "planner.iterations=4"), "planner.network"),
        ((*BOARD, "planner=random"), ALPHAZERO, "learner.records"),
        ((*GRID, "learner=dqn", *NETWORK), (*GRID, "learner=distill", *NETWORK), "learner.teacher"),
    ],
    ids=["opponent", "entrant", "network", "records", "teacher"],
)
def test_a_resume_refuses_a_folder_that_was_made_again(run, tmp_path, source, job, key):
    original, other = (run(*source, f"seed={seed}").folder for seed in (0, 1))
    stopped = run(*job, f"{key}={original}")
    resume = stop(stopped)
    before = files_in(stopped.folder)
    kept = original.rename(tmp_path / "kept")
    other.rename(original)
    with pytest.raises(UsageError, match=f"{key}={original}.* has other content"):
        framework.run(resume)
    assert files_in(stopped.folder) == before

    shutil.rmtree(original)
    shutil.copytree(kept, original)
    assert main(["report", str(original), "--figures"]) == 0
    assert len(record_in(framework.run(resume).folder)["made_with"]) == 1


def test_a_resume_refuses_a_rival_that_has_changed(run):
    bandit = ("env=bandit", "planner=sh", "evaluator.problems=2")
    rival = run(*bandit, "planner.iterations=64").folder
    resume = stop(run(*bandit, "planner.iterations=64", f"evaluator.rivals.old={rival}"))
    edit(rival / "agent/agent.json", "64", "32")
    with pytest.raises(UsageError, match=r"evaluator\.rivals\.old=.* has other content"):
        framework.run(resume)


def test_the_network_of_a_saved_planner_counts_too(run):
    network, other = (run(*ALPHAZERO, f"seed={seed}").folder for seed in (0, 1))
    planner = run(*BOARD, "planner=puct", "planner.iterations=4", f"planner.network={network}").folder
    resume = stop(run(*BOARD, f"agent={planner}"))
    shutil.copytree(other / "agent", network / "agent", dirs_exist_ok=True)
    with pytest.raises(UsageError, match=r"agent=.* has other content"):
        framework.run(resume)


def test_a_plugins_file_is_watched_through_its_option(run, toys, install, tmp_path):
    class TableOptions(Options):
        tables: list[FullPath]

    class Reading(Evaluator):
        options: TableOptions

        def evaluate(self, env, agent, run):
            return {"size": len(Path(self.options.tables[1]).read_text())}

    install(evaluator={"reading": Reading})
    (table := tmp_path / "table.txt").write_text("one")
    resume = stop(run("env=counter", "planner=say", "evaluator=reading", f"evaluator.tables=[none,{table}]"))
    table.write_text("two")
    with pytest.raises(UsageError, match=r"evaluator\.tables=.* has other content"):
        framework.run(resume)


def test_an_opponent_may_move_if_it_stays_the_same(run, tmp_path):
    opponent = run(*TABLE).folder
    whole = run(*BOARD, "planner=random", f"opponent={opponent}")
    resume = stop(whole)
    edit(whole.folder / "config.yaml", str(opponent), str(opponent.rename(tmp_path / "moved")))
    assert framework.run(resume).metrics["score"] == whole.metrics["score"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("iterations: 20", "iterations: 21", "planner.iterations in config.yaml was 20"),
        ("  iterations: 20\n", "", "planner.iterations in config.yaml was 20"),
        ("seed: 0", "seed: 1", "seed in config.yaml was 0"),
        ("seed: 0", "seed: 0\nopponent: uct", "opponent in config.yaml was not set"),
    ],
)
def test_a_resume_refuses_an_edited_config(run, old, new, message):
    result = run(*BOARD, "planner=uct", "planner.iterations=20")
    resume = stop(result)
    edit(result.folder / "config.yaml", old, new)
    before = files_in(result.folder)
    with pytest.raises(UsageError, match=message):
        framework.run(resume)
    assert files_in(result.folder) == before


def test_without_a_record_the_stored_agent_shows_the_edit(run):
    result = run(*BOARD, "planner=uct", "planner.iterations=20")
    (result.folder / "run.json").unlink()
    edit(result.folder / "config.yaml", "iterations: 20", "iterations: 21")
    with pytest.raises(UsageError, match=r"planner\.iterations in config\.yaml was 20"):
        framework.run(stop(result))


def test_an_edit_counts_if_it_is_accepted_or_nothing_was_stored(run):
    for games, accept in ((2, ["accept_changes=true"]), (0, [])):
        result = run(*BOARD, "planner=random")
        resume = stop(result, games)
        edit(result.folder / "config.yaml", "games: 4", "games: 6")
        assert framework.run(resume, *accept).metrics["games"] == 6
        accepted = [own.get("accepted") for own in record_in(result.folder)["made_with"]]
        assert accepted == [None, ["evaluator.games in config.yaml was 4"]][: 1 + len(accept)]


def test_an_option_that_a_later_release_adds_is_no_edit(run):
    result = run(*BOARD, "planner=random")
    edit(result.folder / "config.yaml", "  sprt_error: 0.05\n", "")
    edit(result.folder / "run.json", '"sprt_error": 0.05,', "")
    assert framework.run(stop(result)).config == result.config


def test_the_games_of_a_resumed_match_are_all_of_one_trained_agent(run, monkeypatch):
    from framework.plugins.tabular.learners import ExperienceLearner

    whole = run(*TABLE, "learner@opponent=q_learning", "opponent.steps=50")
    before, learn = files_in(whole.folder / "agent"), ExperienceLearner.learn
    resume = stop(whole)
    # As on a GPU, or under another version, training gives another agent the second time.
    monkeypatch.setattr(
        ExperienceLearner,
        "learn",
        lambda self, env, run: learn(self, env, type(run)(**vars(run) | {"seed": 9})),
    )
    assert framework.run(resume).metrics["score"] == whole.metrics["score"]
    assert files_in(whole.folder / "agent") == before


def test_a_run_records_the_versions_and_the_code_that_made_it(run):
    (made_with,) = record_in(run(*BOARD, "planner=random").folder)["made_with"]
    assert made_with["versions"]["playout"].startswith(f"{version('playout')}+")
    assert {name: version(name) for name in ("numpy", "numba", "torch")}.items() < made_with[
        "versions"
    ].items()
    assert list(made_with["code"]) == ["env=tic_tac_toe"]


def test_rules_that_were_edited_between_runs_are_told_apart_by_the_report(run, install, tmp_path, capsys):
    for seed, reward in enumerate([1.0, 1.0, 2.0]):
        install(**counter_that_pays(reward))
        run("env=counter", "planner=random", "evaluator.episodes=2", f"seed={seed}")
    assert {(row["seeds"], float(row["mean"])) for row in rows_of(tmp_path)} == {("2", 3), ("1", 6)}
    assert "env.code" in capsys.readouterr().out


def test_runs_against_a_folder_that_was_trained_again_are_not_pooled(run, tmp_path):
    opponent = tmp_path / "opponent"
    for seed in (0, 1):
        shutil.rmtree(opponent, ignore_errors=True)
        run(*TABLE, f"seed={seed}", f"hydra.run.dir={opponent}")
        run(
            *BOARD,
            "planner=random",
            f"opponent={opponent}",
            f"seed={seed}",
            f"hydra.run.dir={tmp_path}/m/{seed}",
        )
    assert len({row["opponent.content"] for row in rows_of(tmp_path / "m")}) == 2


def test_a_resume_refuses_edited_rules_but_carries_on_across_an_upgrade(run, install, monkeypatch, capsys):
    install(**counter_that_pays(1.0))
    result = run("env=counter", "planner=random", "evaluator.episodes=2")
    resume = stop(result)
    install(**counter_that_pays(2.0))
    with pytest.raises(UsageError, match="the code of env=counter is not the same"):
        framework.run(resume)

    newer = provenance.versions() | {"playout": "9.0"}
    monkeypatch.setattr(provenance, "versions", lambda: newer)
    framework.run(resume)
    first, second = record_in(result.folder)["made_with"]
    assert (second["versions"]["playout"], first["code"] != second["code"]) == ("9.0", True)
    assert f"began under playout {first['versions']['playout']} (here 9.0)" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["games.jsonl", "report.html", "sgf/mine.sgf", "wandb/a", "a_plugins.csv"])
@pytest.mark.parametrize("place", ["hydra.run.dir", "hydra.sweep.dir"])
def test_a_folder_with_files_that_a_run_might_write_is_refused_untouched(tmp_path, capsys, name, place):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert main([*["-m"] * ("sweep" in place), *BOARD, "planner=random", f"{place}={tmp_path}"]) == 2
    assert f"already holds {Path(name).parts[0]}. Set {place}" in capsys.readouterr().err
    assert files_in(tmp_path) == {tmp_path / name: b"mine"}


def test_logs_notes_and_scripts_may_lie_in_the_folder(run, tmp_path):
    theirs = {tmp_path / name: b"mine" for name in ("slurm-7.out", "notes.txt", "job.sh", ".DS_Store")}
    for path, content in theirs.items():
        path.write_bytes(content)
    run(*BOARD, "planner=random", f"hydra.run.dir={tmp_path}")
    assert theirs.items() < files_in(tmp_path).items()
