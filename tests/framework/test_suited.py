"""Defaults that suit an environment, with a planner and files that a plugin of the tests brings."""

import pytest

import framework
from framework import Decision, Options, Planner, UsageError, hookimpl, make
from framework.config import Composer, build_job, plain
from framework.plugins.maze import Maze
from framework.registry import registry

SMALL = {"size": 8, "move_limit": 5}
MAZE = ("env=maze", "env.size=8", "env.move_limit=5")
FILES = {
    "planner/dial.yaml": "name: dial\nlevel: 0\nother: 0",
    "planner/heir.yaml": "defaults: [dial, _self_]\nname: heir\nother: 9",
    "suited/planner/dial/maze.yaml": "when: {name: maze}\nlevel: 1\nother: 1",
    "suited/planner/dial/a_large_maze.yaml": "when: {name: maze, size: [64, 128], observation: g*}\nlevel: 2",
    "experiment/turned.yaml": "defaults: [{override /planner: dial}]\nplanner: {level: 7}",
}


class DialOptions(Options):
    level: int
    other: int


class Dial(Planner):
    options: DialOptions

    def __init__(self, options, note=None):
        super().__init__(options)
        self.derived = 10 * options.level

    def decide(self, env, state, player, seed):
        return Decision(env.legal_actions(state, player)[0])


class Heir(Dial):
    pass


class Unregistered(Dial):
    pass


class OwnMaze(Maze):
    pass


@pytest.fixture(autouse=True)
def conf(tmp_path, monkeypatch):
    class Plugin:
        playout_planners = hookimpl(lambda self: {"dial": Dial, "heir": Heir, "no_yaml": Unregistered})
        playout_config_path = hookimpl(lambda self: f"file://{tmp_path / 'plugin'}")

    for name, text in FILES.items():
        (tmp_path / "plugin" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "plugin" / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    registry().add(Plugin(), "dials")
    yield tmp_path / "plugin"
    registry.cache_clear()


def composed(*overrides):
    composer = Composer()
    return plain(composer.compose([*map(composer.normalise, overrides)]))


@pytest.mark.parametrize(
    ("overrides", "level", "other"),
    [
        (("env=gridworld", "planner=dial"), 0, 0),
        ((*MAZE, "planner=dial"), 1, 1),
        (("env=maze", "planner=dial"), 2, 1),
        (("env.name=maze", "planner=dial"), 2, 1),
        (("env=maze", "env.observation=window", "planner=dial"), 1, 1),
        ((*MAZE, "planner=dial", "planner.level=0"), 0, 1),
        ((*MAZE, "experiment=turned"), 7, 1),
        ((*MAZE, "planner=heir"), 1, 9),
        ((*MAZE, "planner=no_yaml"), 1, 1),
    ],
)
def test_suited_defaults_lie_between_the_general_ones_and_all_that_is_chosen(overrides, level, other):
    planner = composed(*overrides)["planner"]
    assert (planner["level"], planner["other"]) == (level, other)


@pytest.mark.parametrize("seat", ["evaluator.rivals.x=dial", "planner@evaluator.rivals.x=dial"])
def test_a_seat_within_another_component_is_suited(seat):
    job = build_job(composed(*MAZE, "planner=random", "evaluator=maze_trials", seat))
    assert job.evaluator.rivals["x"].options.level == 1


def test_the_environment_of_a_saved_agent_counts(run):
    folder = run(*MAZE, "planner=random", "evaluator.episodes=2").folder
    assert (
        composed(f"agent={folder}", "planner@evaluator.rivals.x=dial")["evaluator"]["rivals"]["x"]["level"]
        == 1
    )


def test_an_object_is_suited_but_for_the_options_that_it_was_given(run):
    for planner in (make("planner", "dial", other=0), Dial(other=0)):
        result = run("evaluator.episodes=2", env=OwnMaze(**SMALL), planner=planner)
        assert result.config["planner"] == {"name": "dial", "level": 1, "other": 0}
        assert (result.agent.derived, planner.derived) == (10, 0)
    assert run("evaluator.episodes=2", env=OwnMaze(**SMALL), planner="dial").agent.options.level == 1


def test_an_object_stays_itself_where_nothing_suits_it_or_it_cannot_be_made_anew(run, capsys):
    planner = Dial()
    assert run("env=gridworld", "evaluator.episodes=2", planner=planner).agent is planner
    planner = Dial(note="more than options")
    planner.name = "noted"
    assert run(*MAZE, "evaluator.episodes=2", planner=planner).agent is planner
    assert "keeps its general defaults" in capsys.readouterr().err


def test_each_job_of_a_sweep_is_suited_to_its_own_environment():
    composer = Composer()
    sweep = composer.compose(
        ["env=maze,gridworld", "planner=dial"], framework.config.composition.RunMode.MULTIRUN
    )
    jobs = [
        composer.loader.load_sweep_config(sweep, [f"env={name}", "planner=dial"])
        for name in ("maze", "gridworld")
    ]
    assert [job.planner.level for job in jobs] == [2, 0]


def test_the_working_folder_wins_over_a_plugin(tmp_path):
    (own := tmp_path / "conf/suited/planner/dial").mkdir(parents=True)
    (own / "maze.yaml").write_text("when: {name: maze}\nlevel: 5")
    assert composed(*MAZE, "planner=dial")["planner"] == {"name": "dial", "level": 5, "other": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [("level: 3", "must say which environment"), ("when: {name: maze, sise: 8}", "Did you mean size")],
)
def test_a_file_must_say_what_it_is_for(conf, text, message):
    (conf / "suited/planner/dial/vague.yaml").write_text(text)
    with pytest.raises(UsageError, match=rf"vague\.yaml .*{message}"):
        composed(*MAZE, "planner=dial")
