"""What users stored with the release opens whole."""

import csv
import json
import re
import zipfile
from pathlib import Path

import pytest
import yaml

import framework
from framework.running.cli import main
from tests.released.make_runs import FINISHED

# Their stored numbers fix their play, whatever happens to the defaults and the searches.
LEARNED = ("q_learning", "sarsa", "value_iteration", "dqn", "dqn_ensemble", "distill")


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def lines_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def holds(config, stored):
    """Whether a config has every stored value. It may have further options."""
    if not isinstance(stored, dict):
        return config == stored
    return all(key in config and holds(config[key], value) for key, value in stored.items())


def resume(folder):
    stored = yaml.safe_load((folder / "config.yaml").read_text())
    result = framework.run(f"resume={folder}")
    assert holds({"format": 1} | result.config, stored)
    assert (folder / "report.html").exists() and not (folder / "checkpoints").exists()
    return result


def test_the_stored_files_name_no_machine(unpacked):
    for path in filter(Path.is_file, unpacked.rglob("*")):
        contents = [path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents = [archive.read(name).replace(b"\0", b"") for name in archive.namelist()]
        assert not any(re.search(rb"/(tmp|home|work|Users)/", content) for content in contents), path


@pytest.mark.parametrize("name", FINISHED)
def test_an_agent_is_evaluated_again_with_every_metric(stored, run, name):
    before = result_in(stored / name)
    config = before["config"]
    options = {key: value for key, value in config["evaluator"].items() if key != "name"}
    evaluator = [f"evaluator={config['evaluator']['name']}", "evaluator=" + flow(options)][
        : 1 + bool(options)
    ]
    opponent = [f"opponent={stored / name}/seats/opponent"] if "opponent" in config else []
    again = run(f"agent={stored / name}", *evaluator, *opponent)
    assert holds(again.config["env"], config["env"])
    assert again.metrics.keys() >= {key for key in before["metrics"] if not key.endswith(("_low", "_high"))}
    if name in LEARNED:
        for metric in ("return", "length"):
            assert again.metrics[metric] == pytest.approx(before["metrics"][metric])


def flow(value):
    """As Hydra's grammar has it: JSON, with bare keys."""
    return re.sub(r'"(\w+)":', r"\1:", json.dumps(value))


@pytest.mark.parametrize("seat", ["alphazero", "puct", "uct", "tournament/seats/entrants_table"])
def test_an_agent_takes_a_further_seat(stored, run, seat):
    match = run("env=tic_tac_toe", "planner=random", f"opponent={stored / seat}", "evaluator.games=2")
    assert match.metrics["games"] == 2


def test_stored_games_are_read_as_records(stored):
    from framework.plugins.records.reading import read_records

    games = list(read_records(framework.make("env", "tic_tac_toe"), stored / "uct"))
    assert [len(game.actions) for game in games] == [
        len(line["moves"]) for line in lines_in(stored / "uct/games.jsonl")
    ]


def test_a_report_shows_every_finished_run_with_its_stored_figures(stored, capsys):
    assert main(["report", str(stored)]) == 0
    assert "damaged" not in capsys.readouterr().out
    with (stored / "summary.csv").open(encoding="utf-8-sig") as file:
        numbers = [float(cell) for row in csv.reader(file) for cell in row if re.fullmatch(r"-?[\d.]+", cell)]
    for name in FINISHED:
        headline = next(iter(result_in(stored / name)["metrics"].values()))
        assert pytest.approx(headline, rel=1e-4) in numbers, name


@pytest.mark.parametrize("learner", ["q_learning", "dqn", "alphazero"])
def test_a_stopped_training_carries_on_from_its_checkpoint(stored, learner, monkeypatch):
    from framework.running import Checkpoints

    restored, enter = [], Checkpoints.__enter__

    def noting(self):
        restored.append(enter(self).saved is not None)
        return self

    monkeypatch.setattr(Checkpoints, "__enter__", noting)
    result = resume(stored / f"stopped_{learner}")
    assert restored == [True]
    unbroken = lines_in(stored / learner / "metrics.jsonl")[:-1]
    assert [row["step"] for row in result.history[-1:]] == [row["step"] for row in unbroken[-1:]]


@pytest.mark.parametrize(
    ("name", "log", "total"), [("stopped_match", "games.jsonl", 4), ("stopped_accuracy", "problems.jsonl", 3)]
)
def test_a_stopped_evaluation_keeps_its_finished_work(stored, name, log, total):
    before = lines_in(stored / name / log)
    resume(stored / name)
    after = lines_in(stored / name / log)
    assert 0 < len(before) < len(after) == total
    assert all(holds(now, then) for now, then in zip(after, before, strict=False))


def test_a_stopped_sweep_carries_on_and_its_seeds_make_one_row(stored, capsys, monkeypatch):
    # Hydra's logging set-up closes every handler, and OpenSpiel's would close pytest's capture.
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)
    sweep = stored / "stopped_sweep"
    finished, begun = result_in(sweep / "0"), lines_in(sweep / "1/games.jsonl")
    assert main([f"resume={sweep}"]) == 0
    assert result_in(sweep / "0") == finished
    assert holds(lines_in(sweep / "1/games.jsonl")[0], begun[0])
    assert [result_in(sweep / job)["config"]["seed"] for job in "012"] == [0, 1, 2]
    assert main(["report", str(sweep)]) == 0
    with (sweep / "summary.csv").open(encoding="utf-8-sig") as file:
        assert {row["seeds"] for row in csv.DictReader(file)} == {"3"}
