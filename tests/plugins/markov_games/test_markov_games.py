from collections import Counter

import numpy as np
import pyspiel
import pytest

from framework import UsageError, make
from framework.compiled import Batch
from framework.plugins.tabular.model import build_model


def after(env, state, *moves):
    for move in moves:
        state = env.step(state, [env.parse_action(state, name, n) for n, name in enumerate(move.split())])
    return state


def shares(env, *moves):
    """How often each board follows these moves."""
    counts = Counter(env.render(after(env, env.initial_state(seed), *moves)) for seed in range(600))
    return {board: count / 600 for board, count in counts.items()}


def near(expected):
    return pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize(
    ("name", "theirs"), [("matching_pennies", "matrix_mp"), ("rock_paper_scissors", "matrix_rps")]
)
def test_the_payoffs_are_open_spiels(name, theirs):
    env, game = make("env", name), pyspiel.load_matrix_game(theirs)
    for row, column in np.ndindex(env.actions, env.actions):
        state = env.step(env.initial_state(), (row, column))
        assert env.is_terminal(state)
        assert state.returns == tuple(game.player_utility(player, row, column) for player in range(2))


def test_the_players_may_have_different_numbers_of_actions():
    env = make("env", "matrix_game", payoffs=[[1, 2, 3], [4, 5, 6]])
    start = env.initial_state()
    assert [env.legal_actions(start, player) for player in range(2)] == [[0, 1], [0, 1, 2]]
    assert env.step(start, (1, 2)).returns == (6, -6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"payoffs": [[1, 2], [3]]}, "equally long rows"),
        ({"payoffs": [1, 2]}, "Give one matrix"),
        ({"payoffs": [[]]}, "Give one matrix"),
        ({"payoffs": [[float("inf")]]}, "finite"),
        ({"payoffs": [[0] * 129]}, "at most 128"),
        ({"names": ["same", "Same"]}, "2 different names"),
    ],
)
def test_bad_matrices_are_explained(options, message):
    with pytest.raises(UsageError, match=message):
        make("env", "matrix_game", **options)


@pytest.mark.parametrize(("name", "states"), [("factory", 8), ("grid_game", 8 * 7), ("soccer", 20 * 19 * 2)])
def test_every_state_can_be_reached_and_has_its_own_key(name, states):
    assert len(build_model(make("env", name)).states) == states


def test_robots_that_both_pick_get_nothing():
    env = make("env", "factory")
    assert shares(env, "pick pick") == {env.render(env.initial_state()): 1}
    assert after(env, env.initial_state(), "pick pick", "deliver wait").returns == (-2, -1)
    assert list(shares(env, "wait pick").values()) == near([0.5, 0.5])


def test_the_grid_games_barriers_fail_half_the_time_each():
    boards = [". G .\nA . B\n. . .", ". G .\nA . .\n. . B", ". G .\n. . B\nA . .", ". G .\n. . .\nA . B"]
    assert shares(make("env", "grid_game"), "north north") == near(dict.fromkeys(boards, 0.25))


def test_grid_players_bounce_off_each_other_but_share_the_goal():
    env = make("env", "grid_game")
    assert shares(env, "east west") == {env.render(env.initial_state()): 1}
    ends = {
        after(env, env.initial_state(seed), "east north", "north north", "north west") for seed in range(20)
    }
    assert {state.returns for state in ends} == {(100, 100), (100, 0)}
    assert all(map(env.is_terminal, ends))


def kick_off(env, holder):
    return next(state for seed in range(99) if holder in env.render(state := env.initial_state(seed)))


def test_a_soccer_player_scores_only_with_the_ball_at_the_far_goal():
    env = make("env", "soccer")
    assert after(env, kick_off(env, "A"), *["west stand"] * 4).returns == (1, -1)
    assert after(env, kick_off(env, "B"), *["stand east"] * 4).returns == (-1, 1)
    for holder, moves in [
        ("B", ["west stand"] * 6),
        ("A", ["east stand"] * 6),
        ("A", ["north stand", *["west stand"] * 6]),
    ]:
        assert not env.is_over(after(env, kick_off(env, holder), *moves))


def test_running_into_the_other_player_gives_them_the_ball():
    env = make("env", "soccer")
    board = "  . . . . .  \n| . . . . . |\n| . B a . . |\n  . . . . .  "
    assert shares(env, "south stand", "west stand", "west stand") == {board: 1}


def test_soccer_moves_are_made_in_random_order():
    boards = shares(make("env", "soccer"), "south stand", "west east")
    rows = {board.splitlines()[2]: share for board, share in boards.items()}
    assert rows == near({"| . b A . . |": 0.5, "| . . B a . |": 0.5})


def test_a_fixed_mix_is_drawn_among_the_legal_actions():
    env = make("env", "matrix_game", payoffs=[[1, 2, 3], [4, 5, 6]])
    fixed, batch = make("planner", "fixed", policy=[0.1, 0.3, 0.6]), Batch(env, range(2000))
    assert fixed.plan(env, env.initial_state(), player=0).policy == pytest.approx({0: 0.25, 1: 0.75})
    assert np.bincount(fixed.act(batch, 0)) / 2000 == pytest.approx([0.25, 0.75], abs=0.03)
    assert np.bincount(fixed.act(batch, 1)) / 2000 == pytest.approx([0.1, 0.3, 0.6], abs=0.03)


@pytest.mark.parametrize(
    ("policy", "message"), [("rok", "Did you mean rock"), ("[0.5,0.5]", "Give 3"), ("[1,1,1]", "sum to 1")]
)
def test_a_bad_mix_is_explained(run, policy, message):
    with pytest.raises(UsageError, match=message):
        run("env=rock_paper_scissors", "planner=fixed", f"planner.policy={policy}")
