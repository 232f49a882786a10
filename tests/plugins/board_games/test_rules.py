"""Endings and corners of the rules that random games seldom reach; keys, heuristics and drawings."""

from textwrap import dedent

import numpy as np
import pytest

from .loops import Playouts
from .play import GAMES, arranged, cells_showing, game, in_turns, legal_names, played, random_game

FIRST_WINS, SECOND_WINS, DRAWN, GOES_ON = (1, -1), (-1, 1), (0, 0), None


def result(env, state):
    return env.returns(state) if env.is_terminal(state) else GOES_ON


@pytest.mark.parametrize(
    ("attackers", "king", "move", "expected"),
    [
        ("d5 f5 e6 e1", "e5", "e1-e4", FIRST_WINS),  # four on the throne
        ("d5 e6 e1", "e5", "e1-e4", GOES_ON),
        ("d6 f6 e9", "e6", "e9-e7", FIRST_WINS),  # three beside it
        ("d6 f9", "e6", "f9-f6", GOES_ON),
        ("e9", "e6", "e9-e7", GOES_ON),
        ("b3 d1", "c3", "d1-d3", FIRST_WINS),  # two elsewhere
        ("c2 d1", "c3", "d1-d3", GOES_ON),
        ("b3 d3 c9", "c3", "c9-c4", GOES_ON),  # the piece that moved is not one of the two
        ("d5 f5 e6 e4 a1", "e5", "a1-a2", GOES_ON),
    ],
)
def test_tablut_king_is_taken_by_four_three_or_two(attackers, king, move, expected):
    env = game("tablut")
    state = arranged(env, own=attackers, other=f"{king} h8", king=king)
    assert result(env, played(env, move, state)) == expected


@pytest.mark.parametrize("king", ["e5", "h8"])
def test_tablut_throne_is_hostile_even_with_the_king_on_it(king):
    env = game("tablut")
    state = played(env, "a3-e3", arranged(env, own="a3", other=f"e4 {king}", king=king))
    assert cells_showing(env, state, "O") == set()
    assert cells_showing(env, state, "K") == {king}


def test_tablut_king_cannot_enter_or_cross_the_throne_and_wins_on_an_edge():
    env = game("tablut")
    state = arranged(env, mover=1, own="e4", other="d4 f4", king="e4")
    assert legal_names(env, state) == {"e4-e3", "e4-e2", "e4-e1"}
    assert result(env, played(env, "e4-e1", state)) == SECOND_WINS


def test_tablut_side_without_a_move_passes():
    env = game("tablut")
    state = arranged(env, own="a1", other="a2 b1 e5", king="e5")
    assert legal_names(env, state) == {"pass"}
    assert env.player(played(env, "pass", state)) == 1


def test_tablut_is_drawn_after_2500_turns_unless_the_last_one_wins():
    env = game("tablut")
    assert result(env, played(env, "a4-a3 e3-d3 a3-a4 d3-e3 " * 625)) == DRAWN
    last_turn = arranged(env, mover=1, turns=2499, own="c3", other="h8", king="c3")
    assert result(env, played(env, "c3-c1", last_turn)) == SECOND_WINS


def test_pentalath_is_drawn_after_2500_turns():
    env = game("pentalath")
    state = arranged(env, turns=2498)
    assert result(env, played(env, "a1", state)) == GOES_ON
    assert result(env, played(env, "a1 b1", state)) == DRAWN
    assert Playouts(env, state, 1).lengths == [2]


def test_pentalath_captures_before_it_judges_suicide():
    env = game("pentalath")
    assert "a1" not in legal_names(env, arranged(env, other="b1 a2 b2"))
    state = played(env, "a1", arranged(env, own="c1 c2 c3 b3 a3", other="b1 a2 b2"))
    assert (cells_showing(env, state, "O"), result(env, state)) == (set(), GOES_ON)


def test_atari_go_player_fills_an_own_eye_or_passes_when_nothing_else_is_legal():
    env = game("atari_go", size=3)
    two_eyes = "b1 c1 a2 b2 c2 a3 b3"
    assert legal_names(env, arranged(env, own=two_eyes)) == {"a1", "c3"}
    assert legal_names(env, arranged(env, other=two_eyes)) == {"pass"}
    assert result(env, played(env, "pass a1 c3", arranged(env, other=two_eyes))) == FIRST_WINS


@pytest.mark.parametrize(
    ("stones", "expected"),
    [
        ("a1 b1 c1 e1", FIRST_WINS),
        ("a1 b1 c1 e1 f1", GOES_ON),
        ("a1 b1 c1 e1 f1 d2 d3 d4 d5", FIRST_WINS),
        ("b1 c1 e1 n1 o1 a2 b2 c2", GOES_ON),  # a line does not wrap round the edge
    ],
)
def test_gomoku_needs_exactly_five(stones, expected):
    env = game("gomoku")
    assert result(env, played(env, "d1", arranged(env, own=stones))) == expected


@pytest.mark.parametrize(
    ("stones", "expected"), [("a1 b1", SECOND_WINS), ("a1 b1 d1", FIRST_WINS), ("a1 b1 d1 c2 c3", FIRST_WINS)]
)
def test_yavalath_four_wins_even_with_a_three(stones, expected):
    env = game("yavalath")
    assert result(env, played(env, "c1", arranged(env, own=stones, turns=10))) == expected


def test_yavalath_full_board_is_drawn():
    env = game("yavalath")
    rows = ["XXOXX", "XOXXOX", "OXXOXXO", "XXOXXOXX", "XOXXOOXOO", "OXOOXOOX", "OOXOOXO", "XOOXOO", "OXOOX"]
    cells = list(zip((env.grid.names[cell] for cell in env.grid.cells), "".join(rows), strict=True))
    first, second = (" ".join(name for name, owner in cells if owner == symbol) for symbol in "XO")
    assert result(env, played(env, in_turns(first, second))) == DRAWN


@pytest.mark.parametrize(
    ("name", "options", "moves"),
    [
        ("tic_tac_toe", {}, "b2 a1 c1 a3 a2 c2 b1 b3 c3"),
        ("connect_four", {"rows": 4, "columns": 4}, "1 3 2 4 3 1 4 2 1 3 2 4 3 1 4 2"),
        (
            "gomoku",
            {"size": 5},
            in_turns("a1 b1 e1 c2 d2 a3 b3 e3 c4 d4 a5 b5 e5", "c1 d1 a2 b2 e2 c3 d3 a4 b4 e4 c5 d5"),
        ),
    ],
)
def test_a_full_board_without_a_line_is_drawn(name, options, moves):
    env = game(name, **options)
    state = played(env, moves)
    assert result(env, state) == DRAWN
    assert env.render(state).endswith("Drawn")


def test_reversi_ends_drawn_at_32_discs_each():
    env = game("reversi")
    playouts = Playouts(env, env.initial_state(), 200, recorded=env.move_limit)
    index = np.flatnonzero(playouts.returns[:, 0] == 0)[0]
    state = env.initial_state()
    for action in playouts.actions[index, : playouts.lengths[index]]:
        state = env.step(state, action)
    assert [len(cells_showing(env, state, symbol)) for symbol in "XO"] == [32, 32]
    assert result(env, state) == DRAWN


def test_reversi_ends_without_passes_when_a_side_is_wiped_out():
    env = game("reversi")
    assert result(env, played(env, "e6 f4 e3 f6 g5 d6 e7 f5 c5")) == FIRST_WINS


def test_breakthrough_is_won_by_taking_the_last_pawn():
    env = game("breakthrough")
    assert result(env, played(env, "d4-e5", arranged(env, own="d4", other="e5"))) == FIRST_WINS


def test_after_a_swap_the_first_colour_wins_for_the_second_player():
    env = game("hex", size=2)
    state = played(env, "a1 swap")
    assert env.render(state).endswith("O (player 0) to move")
    assert legal_names(env, state) == {"b1", "a2", "b2"}
    state = played(env, "b2 a2", state)
    assert result(env, state) == SECOND_WINS
    assert env.render(state).endswith("X (player 1) has won")


@pytest.mark.parametrize("name", ["hex", "yavalath"])
def test_the_swap_can_be_switched_off(name):
    assert "swap" in legal_names(game(name), played(game(name), "a1"))
    assert "swap" not in legal_names(game(name, swap=False), played(game(name, swap=False), "a1"))


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("amazons", "d1-d3 d2 a7-b7 a7 g1-g3 g2", "g1-g3 g2 a7-b7 a7 d1-d3 d2"),
        ("amazons", "a4-a1 b2 a7-b7 a7 a1-a3 a4", "a4-a2 b2 a7-b7 a7 a2-a3 a4"),
        ("breakthrough", "a2-a3 h7-h6 a3-b4", "a2-b3 h7-h6 b3-b4"),
        ("connect_four", "1 2 3", "3 2 1"),
        ("hex", "a1 b1 a2", "a2 b1 a1"),
        ("reversi", "d3 c3 c4", "c4 c3 d3"),
        ("tablut", "a4-a3 e3-d3 a3-a4 d3-e3", ""),
    ],
)
def test_two_paths_to_a_position_give_one_key_and_the_same_actions(name, one, other):
    env = game(name)
    one, other = played(env, one), played(env, other)
    assert env.key(one.position, 0) == env.key(other.position, 0)
    assert env.legal_actions(one) == env.legal_actions(other)


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [("hex", "a1", "a1 swap"), ("amazons", "d1-d3 e3 a7-b7 a7 g1-g3", "g1-g3 e3 a7-b7 a7 d1-d3")],
)
def test_positions_that_look_alike_have_different_keys(name, one, other):
    env = game(name)
    assert env.key(played(env, one).position, 0) != env.key(played(env, other).position, 0)


@pytest.mark.parametrize("name", sorted(set(GAMES) - {"clobber", "hex", "yavalath"}))
def test_the_heuristic_rises_with_the_value_of_random_play(name):
    env = game(name)
    games = [random_game(env, seed)[:-1] for seed in range(20)]
    states = [state for states in games for state in states[:: 1 + len(states) // 8]]
    values = [Playouts(env, state, 100).returns[:, 0].mean() for state in states]
    assert np.corrcoef(values, [env.heuristic(state.position, 0) for state in states])[0, 1] > 0.2


DRAWINGS = {
    "connect_four": ({"rows": 4, "columns": 11}, "11 11", """
        4  .  .  .  .  .  .  .  .  .  .  .
        3  .  .  .  .  .  .  .  .  .  .  .
        2  .  .  .  .  .  .  .  .  .  .  O
        1  .  .  .  .  .  .  .  .  .  .  X
           1  2  3  4  5  6  7  8  9 10 11
        X (player 0) to move"""),
    "hex": ({"size": 3}, "c1 a2", """
         a b c
        1 . . X
         2 O . .
          3 . . .
        X (player 0) to move"""),
    "amazons": ({"size": 4}, "b1-b3 b1 a3-b2", """
        4 . O O .
        3 . X . O
        2 X O . X
        1 . # X .
          a b c d
        O (player 1) to shoot from b2"""),
    "yavalath": ({}, "e5 i9", """
            9 . . . . O
           8 . . . . . .
          7 . . . . . . .
         6 . . . . . . . .
        5 . . . . X . . . .
         4 . . . . . . . . i
          3 . . . . . . . h
           2 . . . . . . g
            1 . . . . . f
               a b c d e
        X (player 0) to move"""),
}  # fmt: skip


@pytest.mark.parametrize("name", DRAWINGS)
def test_boards_are_drawn_with_their_coordinates(name):
    options, moves, drawing = DRAWINGS[name]
    env = game(name, **options)
    assert env.render(played(env, moves)) == dedent(drawing).lstrip("\n")


def test_only_go_and_atari_go_skip_the_letter_i():
    for name, letter in (("go", "j"), ("atari_go", "j"), ("gomoku", "i")):
        assert game(name).parse_action(game(name).initial_state(), f"{letter}1") == 8
