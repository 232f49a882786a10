import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framework import Plot, UsageError, make


def walk(env, *moves):
    state = env.initial_state()
    for move in moves:
        state = env.step(state, env.parse_action(state, move))
    return state


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "map.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return make("env", "gridworld", map=str(tmp_path / "map.txt"))

    return load


def test_the_best_path_returns_096_and_a_hazard_kills():
    env = make("env", "gridworld")
    best, dead = walk(env, "down", "right", "right", "up"), walk(env, "right")
    assert env.is_terminal(best) and env.is_terminal(dead)
    assert best.returns + dead.returns == pytest.approx((0.96, -1.01))


def test_walls_and_edges_leave_the_robot_in_place():
    env = make("env", "gridworld", map=["S#G"], step_reward=-2)
    state = walk(env, "up", "down", "left", "right")
    assert (env.render(state), state.returns) == ("@ # G", (-8,))


def test_a_goal_pays_once():
    env = make("env", "gridworld", map=["SG.G"], step_reward=0, goal_reward=3)
    state = walk(env, "right", "left", "right")
    assert (env.render(state), state.returns, env.is_over(state)) == ("→ @ . G", (3,), False)


@pytest.mark.parametrize(("observation", "shows_goals"), [("position_and_goals", True), ("position", False)])
def test_the_observation_may_hide_the_goals(observation, shows_goals):
    env = make("env", "gridworld", map=["SG.G"], observation=observation)
    before, later = walk(env).position, walk(env, "right", "left").position
    assert (env.key(before, 0) != env.key(later, 0)) == shows_goals != env.hidden
    assert (env.observe(before, 0) != env.observe(later, 0)).any() == shows_goals


@given(st.lists(st.integers(0, 3), max_size=40))
def test_the_planes_show_what_the_board_shows(actions):
    env = make("env", "gridworld", map=["G.#G", ".S..", "G#.X"])
    state = env.initial_state()
    for action in actions:
        if not env.is_terminal(following := env.step(state, action)):
            state = following
    board = np.array([line.split() for line in env.render(state).splitlines()])
    assert np.array_equal(env.observe(state.position, 0), [board == symbol for symbol in "@#XG"])


def test_the_largest_map_keeps_all_its_goals_apart():
    env = make("env", "gridworld", map=["." * 256] * 255 + ["G" * 47 + "S" + "." * 208], step_reward=0)
    assert walk(env, *["left"] * 47).returns == (47,)
    assert env.is_terminal(walk(env, *["left"] * 47)) and not env.is_terminal(walk(env, *["left"] * 46))


@pytest.mark.parametrize(
    "text",
    [
        "SXG\n...\n...",
        "SHG\nFFF\nfff\n",
        "\ufeffs x g \r\n\r\n . . .\r\n.\t.\u00a0.\r\n\r\n",
        "🤖 💀 ❤\n⬚ ⬚ ⬚\n⬚ ⬚ ⬚\n",
        "🤖💀❤\ufe0f\r⬚\ufe0e⬚⬚\r...\r",
    ],
)
def test_every_spelling_gives_the_default_map(load, text):
    assert load(text).config() == make("env", "gridworld").config()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("S X G\n\n. .\n. . .", "line 3, column 4: this row has 2 cells, but line 1 has 3"),
        ("SXG.\n...\n...", "line 1, column 4: this row has 4"),
        ("S X G\n. ? .", r"line 2, column 3: unknown symbol '\?'"),
        (". X G\n. . .", "no start from line 1, column 1 to line 2, column 5"),
        ("S X .", "no goal"),
        ("S.G\n.S.", "line 2, column 2: a second start"),
        ("S" + "G" * 48, "column 49: one goal too many"),
        ("SG" + "." * 255, "The limit is 256 a side"),
        (" \n", "is empty"),
        ("SXG".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_map_is_refused_with_its_place(load, content, message):
    with pytest.raises(UsageError, match=message):
        load(content)


@given(st.lists(st.integers(0, 3), max_size=40))
def test_a_frozen_lake_map_plays_as_in_gymnasium(actions):
    rows = ["SFFF", "FHFH", "FFFF", "HFFG"]
    env, lake = (
        make("env", "gridworld", map=rows),
        gymnasium.make("FrozenLake-v1", desc=rows, is_slippery=False),
    )
    state, _ = env.initial_state(), lake.reset()
    for action in actions:
        cell, _, is_over, *_ = lake.step(action)
        state = env.step(state, env.parse_action(state, ("left", "down", "right", "up")[action]))
        assert (env.view(state.position)["cell"], env.is_terminal(state)) == (cell, is_over)
        if is_over:
            break


def test_a_map_may_be_a_text_of_several_lines():
    assert make("env", "gridworld", map="S . # G\n. . . .\n").options.map == ["S.#G", "...."]


def test_a_missing_map_is_named():
    with pytest.raises(UsageError, match=r"Cannot read the map nowhere\.txt"):
        make("env", "gridworld", map="nowhere.txt")


@pytest.mark.parametrize("agent", ["learner=q_learning", "learner=value_iteration", "planner=random"])
def test_an_unreachable_goal_ends_at_the_move_limit(run, agent):
    result = run("env=gridworld", "env.map=['S.#G']", agent)
    assert result.metrics["length"] == 100
    assert "cut off at move 100" in str(result)


def test_a_run_shows_the_path_and_draws_the_policy(run):
    result = run("env=gridworld", "learner=value_iteration")
    assert "@ X G    ↓ X G    . X G    . X G    . X @\n  . . .    @ . .    → @ .    . → @    . . ↑" in str(
        result
    )
    assert [plot.title for plot in result.exhibits if isinstance(plot, Plot)] == [
        "Values and policy with 1 goal left; the path is red"
    ]


def test_a_long_path_is_shown_on_one_board(run):
    result = run("env=gridworld", f"env.map=[S{'.' * 38}G]", "learner=value_iteration")
    assert f"  S {'→ ' * 38}@\n" in str(result)


def test_uct_finds_the_best_path_at_the_worlds_discount(run):
    assert run("+env=gridworld", "+planner=uct", "evaluator.episodes=50").metrics["return"] == pytest.approx(
        0.96
    )
