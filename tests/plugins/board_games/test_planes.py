"""What networks are given: planes, their symmetries, and the cell of each move."""

import random

import numpy as np
import pytest

from .play import GAMES, cells_showing, game, played, random_game

SYMMETRIES = [
    ("amazons", {}, 2),
    ("atari_go", {}, 8),
    ("breakthrough", {}, 2),
    ("breakthrough", {"size": 5}, 2),
    ("clobber", {}, 2),
    ("clobber", {"rows": 7, "columns": 7}, 8),
    ("clobber", {"rows": 1, "columns": 5}, 2),
    ("connect_four", {}, 2),
    ("connect_four", {"rows": 6, "columns": 6}, 2),
    ("go", {"size": 5}, 8),
    ("gomoku", {"size": 7}, 8),
    ("hex", {}, 2),
    ("hex", {"size": 2}, 2),
    ("pentalath", {}, 2),
    ("reversi", {}, 4),
    ("tablut", {}, 8),
    ("tic_tac_toe", {}, 8),
    ("tic_tac_toe", {"rows": 3, "columns": 5}, 4),
    ("yavalath", {}, 12),
]


def planes(env, state, observer):
    """The names of the cells that are set in each plane."""
    observation = env.observe(state.position, observer)
    assert np.isin(observation, (0, 1)).all()
    return [{env.grid.names[cell] for cell in np.flatnonzero(plane)} for plane in observation]


def assert_mirrors_play(env, cells, moves, seed=0):
    assert sorted(moves) == list(range(env.actions))
    rng, images = random.Random(seed), np.argsort(moves)
    state = mirrored = env.initial_state()
    while not env.is_over(state):
        assert sorted(images[env.legal_actions(state)]) == env.legal_actions(mirrored)
        action = rng.choice(env.legal_actions(state))
        state, mirrored = env.step(state, action), env.step(mirrored, images[action])
        for observer in (0, 1):
            seen, image = (env.observe(each.position, observer).ravel() for each in (state, mirrored))
            assert (seen[cells] == image).all()
        assert (state.mover, state.returns) == (mirrored.mover, mirrored.returns)


@pytest.mark.parametrize(("name", "options", "count"), SYMMETRIES)
def test_mirrored_play_gives_mirrored_observations_moves_and_results(name, options, count):
    env = game(name, **options)
    symmetries = env.symmetries()
    assert len({tuple(cells) for cells, _ in symmetries}) == len(symmetries) == count
    assert all((np.diff(order) == 1).all() for order in symmetries[0])
    for cells, moves in symmetries:
        assert_mirrors_play(env, cells, moves)


@pytest.mark.parametrize("name", GAMES)
def test_each_player_sees_its_own_pieces_first_and_whether_it_is_to_move(name):
    env = game(name, swap=False) if name in ("hex", "yavalath") else game(name)
    board = {env.grid.names[cell] for cell in env.grid.cells}
    for state in random_game(env, 0)[::-7]:
        pieces = (
            cells_showing(env, state, "X"),
            cells_showing(env, state, "O") | cells_showing(env, state, "K"),
        )
        for observer in (0, 1):
            to_move = board if observer == state.mover else set()
            assert planes(env, state, observer)[:3] == [pieces[observer], pieces[1 - observer], to_move]


def test_a_swap_is_shown_while_on_offer_and_hands_over_the_stone_and_the_edges():
    env = game("hex", size=2)
    board = {"a1", "b1", "a2", "b2"}
    assert planes(env, played(env, "a1"), 1) == [set(), {"a1"}, board, set(), board, board]
    assert planes(env, played(env, "a1 swap"), 1) == [{"a1"}, set(), set(), board, board, set()]
    env = game("hex", size=3)
    assert planes(env, played(env, "a1 swap"), 0)[4] == {"a1", "a2", "a3", "c1", "c2", "c3"}
    assert planes(env, played(env, "a1 swap b1 a2 b2 a3"), 1)[0] == {"a1", "a2", "a3"}


def test_amazons_shows_arrows_and_the_queen_that_must_shoot():
    env = game("amazons")
    assert planes(env, played(env, "d1-d6"), 0)[3:5] == [set(), {"d6"}]
    assert planes(env, played(env, "d1-d6 g9"), 0)[3:] == [{"g9"}, set(), set()]


def test_stones_are_shown_by_the_liberties_of_their_group():
    env = game("atari_go")
    state = played(env, "a1 a2 e5 j9 e6")
    assert planes(env, state, 0)[3:] == [{"a1"}, set(), {"e5", "e6"}, set(), {"a2", "j9"}, set()]


@pytest.mark.parametrize("name", GAMES)
def test_a_move_is_scored_at_a_cell_that_it_names_and_no_two_share_a_place(name):
    env = game(name)
    kinds, cells = env.move_cells()
    placed = [(kind, cell) for kind, own in zip(kinds, cells, strict=True) for cell in own if cell >= 0]
    assert len(set(placed)) == len(placed)
    for state in random_game(env, 0)[1::9]:
        for action in env.legal_actions(state):
            named = set(env.action_name(state, action).split("-")) & set(env.grid.names)
            if name == "connect_four":
                assert (cells[action] % env.grid.columns).tolist() == [action] * env.grid.rows
            else:
                (cell,) = cells[action]
                assert env.grid.names[cell] in named if cell >= 0 else not named
