import json
import signal
import textwrap

import pytest
from wandb.proto.wandb_internal_pb2 import Record

import framework
from framework import UsageError

QUICK = ("+env=maze", "+planner=random", "env.size=8", "env.move_limit=20", "evaluator.episodes=4")

PLUGIN = """
import framework
from framework import Decision, Options, Planner, hookimpl

class FirstOptions(Options):
    fails: bool = False

class First(Planner):
    options: FirstOptions

    def decide(self, env, state, player, seed):
        if self.options.fails:
            raise RuntimeError("as asked")
        return Decision(env.legal_actions(state)[0])

@hookimpl
def playout_planners():
    return {"first": First, "frontier": First, "heavy": "missing_library:Heavy"}

@hookimpl
def playout_commands():
    return {"greet": lambda arguments: print("hello", *arguments)}

@hookimpl
def playout_report_sections(result):
    return ["<h2>From outside</h2>"]
"""


@pytest.fixture
def outside(tmp_path):
    """A folder that holds an installed plugin, and one whose import raises."""
    site = tmp_path / "site"
    (site / "outside-1.dist-info").mkdir(parents=True)
    (site / "outside-1.dist-info/METADATA").write_text("Name: outside\nVersion: 1\n")
    (site / "outside-1.dist-info/entry_points.txt").write_text(
        "[playout]\noutside = outside\nruined = ruined\n"
    )
    (site / "outside.py").write_text(textwrap.dedent(PLUGIN))
    (site / "ruined.py").write_text("raise OSError('no such driver')")
    return [site]


def wandb_records(folder):
    """The records of a job's one offline run. The log is LevelDB's format, here within one block."""
    (path,) = folder.glob("wandb/offline-run-*/*.wandb")
    data, offset, records = path.read_bytes(), 7, []
    while offset < len(data):
        length = int.from_bytes(data[offset + 4 : offset + 6], "little")
        records.append(Record.FromString(data[offset + 7 : offset + 7 + length]))
        offset += 7 + length
    return {record.WhichOneof("record_type"): record for record in reversed(records)}


def test_no_arguments_list_what_is_installed(command, outside):
    listing = command(paths=outside).stdout
    for expected in ("maze", "dqn_ensemble", "first", "greet", "ruined failed to load", "Examples"):
        assert expected in listing


def test_a_run_shows_progress_then_a_table_and_logs_offline(command, tmp_path):
    done = command(*QUICK)
    assert done.returncode == 0, done.stderr
    assert "100%" in done.stderr
    assert "95% interval" in done.stdout
    (folder,) = (tmp_path / "outputs").iterdir()
    records = wandb_records(folder)
    coverage = json.loads((folder / "result.json").read_text())["metrics"]["coverage"]
    assert {item.key: json.loads(item.value_json) for item in records["summary"].summary.update}[
        "coverage"
    ] == coverage
    assert records["exit"].exit.exit_code == 0


def test_a_mistake_is_one_line_and_leaves_nothing(command, tmp_path):
    done = command("+env=maze", "+learner=dqn_ensemble", "learner.step=1e5")
    assert (done.returncode, done.stderr) == (2, "Error: Unknown key learner.step. Did you mean steps?\n")
    assert not list(tmp_path.iterdir())


def test_ctrl_c_during_the_imports_prints_nothing(command, tmp_path):
    (tmp_path / "pydantic.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    done = command(*QUICK, paths=[tmp_path])
    assert (done.returncode, done.stderr) == (-signal.SIGINT, "")


def test_a_sweep_with_a_bad_last_value_starts_no_job(command, tmp_path):
    done = command("-m", *QUICK, "env.sight=1,2,99")
    assert done.returncode == 2
    assert "env.sight=99" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("launcher", [(), ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")])
def test_sweep_jobs_are_separate_runs_of_one_group_and_fail_alone(command, outside, tmp_path, launcher):
    arguments = (
        *QUICK,
        "planner=first",
        "planner.fails=false,true,false",
        "hydra.sweep.dir=sweep",
        *launcher,
    )
    done = command("-m", *arguments, paths=outside)
    assert done.returncode == 1
    assert "as asked" in done.stderr
    folders = [tmp_path / "sweep" / job for job in "012"]
    assert [(folder / "result.json").exists() for folder in folders] == [True, False, True]
    records = [wandb_records(folder) for folder in folders]
    assert [record["exit"].exit.exit_code for record in records] == [0, 1, 0]
    assert len({record["run"].run.run_id for record in records}) == 3
    assert {record["run"].run.run_group for record in records} == {"sweep"}
    assert "From outside" in (folders[0] / "report.html").read_text()


@pytest.mark.parametrize(
    ("planner", "message"),
    [
        ("frontier", "The plugins framework.plugins.maze and outside both offer planner=frontier"),
        ("heavy", "The plugin outside could not load planner=heavy: ModuleNotFoundError"),
        ("from_ruined", "The plugin ruined failed to load: OSError: no such driver"),
    ],
)
def test_choosing_a_clashing_or_broken_plugin_names_the_cause(command, outside, planner, message):
    done = command("env=maze", f"planner={planner}", paths=outside)
    assert done.returncode == 2
    assert message in done.stderr


def test_plugins_add_commands_and_show_in_help(command, outside):
    assert command("greet", "you", paths=outside).stdout == "hello you\n"
    usage = command("+env=maze", "--help", paths=outside).stdout
    assert "first" in usage
    assert "wall_density: 0.2" in usage


@pytest.fixture
def preset(tmp_path, monkeypatch):
    (tmp_path / "conf/experiment").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "conf/experiment/mine.yaml"


def test_a_tilde_drops_a_presets_choice_with_its_options(run, toys, preset):
    preset.write_text("# @package _global_\ndefaults: [override /planner: say]\nplanner: {action: 1}")
    assert "planner" not in run("experiment=mine", "env=gamble", "~planner", "learner=mimic").config


@pytest.mark.parametrize(
    "text", ["# @package experiment\nseed: 1", "# @package _global_\ndefaults: [planner: random]"]
)
def test_a_faulty_preset_is_shown_how_one_starts(run, preset, text):
    preset.write_text(text)
    with pytest.raises(UsageError, match="- override /planner: random"):
        run("experiment=mine", "env=maze")


@pytest.mark.parametrize("top", ["", "---\n# @package _global_\n", "# Mine, é\n# @package _global_\n"])
def test_a_preset_is_read_whatever_stands_at_its_top(run, toys, preset, top):
    preset.write_text(f"{top}defaults: [override /planner: say]\nseed: 5\nplanner: {{action: 1}}", "utf-8")
    config = run("experiment=mine", "env=gamble", "evaluator=once").config
    assert (config["seed"], config["planner"]["action"]) == (5, 1)


def test_overrides_in_a_list_are_refused():
    with pytest.raises(UsageError, match="one by one"):
        framework.run(["env=maze"])
