import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import UsageError

MAZE = ("env=maze", "planner=random")
QUICK = (*MAZE, "env.size=8", "env.move_limit=20", "evaluator.episodes=4")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (("+evn=maze", "+planner=random"), "Unknown key evn. Did you mean env?"),
        (("+env=mase", "+planner=random"), "Unknown env 'mase'. Did you mean maze?"),
        (("env=MAZE", "planner=random"), "Did you mean maze?"),
        (("env=maze", "planner=dqn"), "Did you mean learner=dqn?"),
        (("env=maze", "+planer@opponent=random"), "Unknown group 'planer'. Did you mean planner?"),
        ((*MAZE, "+env.siez=3"), "Unknown key env.siez. Did you mean size?"),
        ((*MAZE, "env.siez=3"), "Unknown key env.siez. Did you mean size?"),
        ((*MAZE, "sead=3"), "Did you mean seed?"),
        ((*MAZE, "wandb.mod=online"), "Unknown key wandb.mod. Did you mean mode?"),
        ((*MAZE, "evaluator.episode=3"), "Unknown key evaluator.episode. Did you mean episodes?"),
        ((*MAZE, "env.observation=windw"), "Did you mean window?"),
        ((*MAZE, "env.size=1"), "env.size=1: Input should be greater than or equal to 2."),
        ((*MAZE, "env.size=8.5"), "env.size=8.5: Input should be a valid integer"),
        ((*MAZE, "env.size=true"), "env.size=True: Input should be a number."),
        ((*MAZE, "env.wall_density=nan"), "finite"),
        ((*MAZE, "seed=-1"), "seed=-1"),
        ((*MAZE, "seed=0,1"), "multirun"),
        ((*MAZE, "seed"), "not of the form key=value"),
        ((*MAZE, "env.size=${nowhere}"), "nowhere"),
        (
            ("env=maze", "learner=dqn", "learner.dueling=7"),
            "learner.dueling=7: Input should be a valid boolean",
        ),
        (("env=maze", "planner.name=[1]"), "Unknown planner [1]"),
        (("env=gridworld", "planner=random", "env.step_reward=1e308"), "less than or equal to"),
        (("planner=random",), "No env is chosen"),
        (("env=maze",), "Planners that fit maze: frontier"),
        ((*MAZE, "learner=dqn"), "A run has one agent"),
        ((*MAZE, "opponent=random"), "no seat for an opponent"),
        (("env=maze", "agent=nowhere/at all (é)"), "nowhere/at all (é) does not exist"),
    ],
)
def test_a_mistake_is_named_before_any_work(run, tmp_path, overrides, message):
    with pytest.raises(UsageError) as refusal:
        run(*overrides)
    assert message in str(refusal.value)
    assert not list(tmp_path.iterdir())


def test_a_sentence_with_a_comma_is_no_sweep(run):
    assert (
        run(*QUICK, "wandb.project=Add 3 apples, then 4").config["wandb"]["project"] == "Add 3 apples, then 4"
    )


def test_a_plus_changes_nothing(run):
    assert run(*QUICK).config == run(*(f"+{override}" for override in QUICK)).config


def test_scientific_notation_is_a_whole_number(run):
    assert run(*QUICK, "evaluator.episodes=1e1").metrics["episodes"] == 10
    assert framework.make("learner", "dqn", steps=1e5).options.steps == 100_000


def test_the_evaluators_options_are_set_whether_or_not_it_is_named(run):
    assert run(*QUICK).config == run(*QUICK, "+evaluator=maze_episodes").config


def test_a_misfit_names_what_is_missing_and_what_would_fit(run, toys):
    with pytest.raises(
        UsageError, match=r"frontier does not fit gamble: it needs the maze.\n.*fit gamble: .*random"
    ):
        run("env=gamble", "planner=frontier")


def test_presets_come_from_the_working_folders_conf(run, tmp_path, monkeypatch):
    (tmp_path / "conf/env").mkdir(parents=True)
    (tmp_path / "conf/env/small.yaml").write_bytes(b"\xef\xbb\xbfdefaults: [maze, _self_]\r\n\r\nsize: 9\r\n")
    (tmp_path / "conf/env/torn.yaml").write_text("defaults: [maze\nsize: 9")
    monkeypatch.chdir(tmp_path)
    assert run("env=small", "planner=random", "evaluator.episodes=2").config["env"]["size"] == 9
    with pytest.raises(UsageError, match=r"torn\.yaml"):
        run("env=torn", "planner=random")
    (tmp_path / "conf/env/blank.yaml").touch()
    with pytest.raises(UsageError, match="a name to your YAML"):
        run("env=blank", "planner=random")


def test_make_checks_names_and_options():
    for arguments, options, message in [
        (("evn", "maze"), {}, "Did you mean env"),
        (("env", "mase"), {}, "Did you mean maze"),
        (("env", "maze"), {"siez": 3}, "Did you mean size"),
    ]:
        with pytest.raises(UsageError, match=message):
            framework.make(*arguments, **options)


@given(
    st.sampled_from(["size", "wall_density", "sight", "move_limit", "observation", "window"]),
    st.one_of(
        st.none(),
        st.booleans(),
        st.integers(-3, 300),
        st.floats(),
        st.text(max_size=4),
        st.lists(st.integers()),
    ),
)
def test_any_value_gives_a_working_maze_or_a_message_with_its_key(key, value):
    try:
        maze = framework.make("env", "maze", **{key: value})
    except UsageError as refusal:
        assert f"env.{key}" in str(refusal)
    else:
        assert 0 < maze.measure(maze.initial_state())["coverage"] <= 1


def test_a_preset_may_name_its_parts_in_place(run, tmp_path, monkeypatch):
    (tmp_path / "conf/experiment").mkdir(parents=True)
    preset = "# @package _global_\nenv: {name: maze, size: 9}\nplanner: frontier\nevaluator: {episodes: 2}\n"
    (tmp_path / "conf/experiment/mine.yaml").write_text(preset)
    monkeypatch.chdir(tmp_path)
    spelt_out = run("env=maze", "env.size=9", "planner=frontier", "evaluator.episodes=2")
    assert run("experiment=mine").config == spelt_out.config
