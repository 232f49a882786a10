"""Reading a board back from its text."""

import random
import re
from functools import partial
from textwrap import indent

import numpy as np
import pytest

import framework
from framework import UsageError
from framework.plugins.board_games import BoardGame

from .play import GAMES, game, legal_names, played, random_game

OTHER_SIZES = [
    ("amazons", {"size": 9}),
    ("atari_go", {"size": 3}),
    ("breakthrough", {"size": 5}),
    ("clobber", {"rows": 1, "columns": 7}),
    ("connect_four", {"rows": 4, "columns": 12}),
    ("hex", {"size": 9, "swap": False}),
    ("reversi", {"size": 4}),
    ("tic_tac_toe", {"rows": 12, "columns": 1}),
]


def without_bars(text):
    """Go marks the cells that its history bars."""
    return re.sub(r"(?<= )-", ".", text)


def assert_alike(env, read, state):
    assert (read.mover, read.returns) == (state.mover, state.returns)
    assert env.side_names(read) == env.side_names(state) or not any(state.returns)
    assert without_bars(env.render(read)) == without_bars(env.render(state))
    if not env.is_over(state) and env.render(read) == env.render(state):
        assert env.legal_actions(read) == env.legal_actions(state)
        assert env.key(read.position, state.mover) == env.key(state.position, state.mover)
        for player in range(2):
            assert np.array_equal(env.observe(read.position, player), env.observe(state.position, player))


def assert_reads_its_games(env, games=3, positions=6):
    for seed in range(games):
        rng, states = random.Random(seed), random_game(env, seed)
        for state in [*states[:3], *rng.choices(states, k=positions), *states[-2:]]:
            read = env.parse_state(env.render(state))
            assert read.moves == 0
            assert_alike(env, read, state)
        state = rng.choice(states[:300])
        read = env.parse_state(env.render(state))
        while not env.is_over(state) and state.moves < 500:
            action = rng.choice(env.legal_actions(state))
            state, read = env.step(state, action), env.step(read, action)
            if env.name != "go" or state.moves < env.move_limit:
                assert_alike(env, read, state)


@pytest.mark.parametrize(("name", "options"), [(name, {}) for name in GAMES] + OTHER_SIZES)
def test_a_printed_state_is_read_as_itself_and_plays_on_alike(name, options):
    assert_reads_its_games(game(name, **options))


@pytest.mark.parametrize("name", sorted(set(GAMES) - {"go", "atari_go"}))
def test_a_won_board_is_finished_without_its_status_line(name):
    env = game(name, swap=False) if name in ("hex", "yavalath") else game(name)
    for seed in range(5):
        end = random_game(env, seed)[-1]
        read = env.parse_state(env.render(end).rpartition("\n")[0])
        assert (read.mover, read.returns) == (framework.NOBODY, end.returns)


@pytest.mark.parametrize(("name", "method"), [("hex", "set_up"), ("breakthrough", "result")])
def test_the_kit_gets_by_without_a_games_own_method(name, method):
    env = game.__wrapped__(name, size=5)
    setattr(env, method, partial(getattr(BoardGame, method), env))
    assert_reads_its_games(env)
    end = random_game(env, 4)[-1]
    read = env.parse_state(env.render(end).rpartition("\n")[0])
    assert env.is_over(read)
    if name == "hex":
        assert env.view(read.position)["anchored"] == env.view(end.position)["anchored"]


def test_a_game_whose_fields_the_kit_cannot_fill_is_told_what_to_add():
    env = game.__wrapped__("reversi")
    env.set_up = partial(BoardGame.set_up, env)
    with pytest.raises(UsageError, match="Give its class a `set_up` method"):
        env.parse_state(env.render(random_game(env, 0)[20]))


def bare(text):
    *rows, status = text.splitlines()
    return "\n".join([*(re.sub(r"[a-z\d]", "", row) for row in rows), status])


PASTINGS = {
    "indented": lambda text: indent(text, "      "),
    "first line stripped": lambda text: indent(text, "    ").strip(),
    "from Windows": lambda text: "\ufeff" + text.replace("\n", " \r\n") + "\r\n",
    "tabs": lambda text: text.replace(" ", "\t"),
    "from a web page": lambda text: text.replace(" ", "\xa0"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "lower case": str.lower,
    "upper case": str.upper,
    "fenced": lambda text: f"```text\n{text}\n```",
    "without coordinates": bare,
    "on one line": lambda text: re.sub(r"(?<=[.XOK#+-]) (?!to|\()", "", bare(text).replace("\n", "/")),
    "status first": lambda text: "\n".join(np.roll(text.splitlines(), 1)),
}


@pytest.mark.parametrize(
    "name", ["amazons", "connect_four", "gomoku", "hex", "pentalath", "tablut", "yavalath"]
)
def test_a_board_is_read_however_it_was_pasted(name):
    env = game(name)
    text = env.render(random_game(env, 0)[7])
    for pasting, paste in PASTINGS.items():
        assert env.render(env.parse_state(paste(text))) == text, pasting


def test_numbered_rows_may_come_the_other_way_up_and_be_numbered_at_both_ends():
    env = game("tic_tac_toe")
    read = env.parse_state("a b c\n1 X . . 1\n2 . . . 2\n3 . O . 3\na b c")
    assert read.position == played(env, "a1 b3").position


def test_a_side_may_go_by_its_name_and_star_points_are_empty():
    env = game("go", size=3)
    assert env.render(env.parse_state("..X/.+./...\nWhite to play.")) == env.render(played(env, "c3"))


def test_one_stone_offers_the_swap_unless_the_players_say_that_it_was_made():
    env = game("hex", size=3)
    assert "swap" in legal_names(env, env.parse_state(".../.X./..."))
    assert env.parse_state(".../.X./... O (player 0) to move").mover == 0


def test_a_ko_is_history_and_so_is_forgotten():
    env = game("go", size=4)
    state = played(env, "a2 b2 b1 c1 b3 c3 a4 d2 c2")
    assert legal_names(env, env.parse_state(env.render(state))) - legal_names(env, state) == {"b2"}


EMPTY_ROWS = "/".join(["." * 9] * 4)


@pytest.mark.parametrize(
    ("name", "options", "text", "cause"),
    [
        ("tic_tac_toe", {}, "", "has 0 rows, and the board has 3"),
        ("tic_tac_toe", {}, None, "A board is text"),
        ("tic_tac_toe", {}, "X../...", "has 2 rows"),
        ("tic_tac_toe", {}, "X../../...", "Row 2, '..', has 2 cells, and needs 3"),
        (
            "tic_tac_toe",
            {},
            "X../.Q./...",
            "b2 holds 'Q', which is no piece of tic_tac_toe. Write one of: O X",
        ),
        ("tic_tac_toe", {}, "My puzzle/X../.../...", "'My puzzle' is neither"),
        ("tic_tac_toe", {}, "3 .../1 .../2 ...", "numbered 3 1 2"),
        ("tic_tac_toe", {}, ".../.../.../a b c d", "headed a b c d"),
        ("tic_tac_toe", {}, "XX./.../...", "X cannot have 2 pieces when O has 0"),
        ("tic_tac_toe", {}, "O../.../...", "X cannot have 0 pieces when O has 1"),
        ("tic_tac_toe", {}, "X../.../... X to move", "O is to move, and not X"),
        ("tic_tac_toe", {}, "X../.../... O to move/X to move", "says both"),
        ("tic_tac_toe", {}, "X../.../... O to jump", "cannot be 'to jump'"),
        ("tic_tac_toe", {}, "X../.../... O (player 0) to move", "O cannot be player 0"),
        ("tic_tac_toe", {}, "XXX/OO./O..", "ended with a move of X"),
        ("tic_tac_toe", {}, "XXX/OOO/...", "ended with a move of X"),
        ("tic_tac_toe", {}, "OOO/XXO/XXX X (player 0) to move", "O is to move"),
        ("tic_tac_toe", {}, "X../.../... X has won", "the rules say 'O (player 1) to move'"),
        ("tic_tac_toe", {}, "XXX/OO./... Drawn", "the rules say 'X (player 0) has won'"),
        (
            "connect_four",
            {"rows": 4, "columns": 4},
            "..../..../.X../....",
            "Row 2 of column 2 has a piece above",
        ),
        ("clobber", {"rows": 1, "columns": 4}, "X..X", "X cannot have 2 pieces when O has 0"),
        (
            "breakthrough",
            {"size": 4},
            "OOO./XXXX/XXXX/X... O to move",
            "X has 9 pieces, and can never have more",
        ),
        ("breakthrough", {"size": 4}, "O.../..../..../X...", "Add the line 'X to move' or 'O to move'"),
        ("breakthrough", {"size": 4}, "X.../.O../..../.... X to move", "ended with a move of X"),
        ("reversi", {"size": 4}, "..../.XO./..../.... X to move", "can never have fewer than 4"),
        ("go", {"size": 3}, "OX./X../... O to move", "a3 has no liberty"),
        ("go", {"size": 3}, ".X./.../... O has won", "the rules say 'X (player 0) has won by 1.5"),
        ("atari_go", {"size": 3}, "XX./.../... O to move", "With 2 X and 0 O it cannot be the turn of O"),
        ("atari_go", {"size": 3}, "OX./X../... O to move", "a3 has no liberty"),
        ("amazons", {"size": 9}, f"{EMPTY_ROWS}/XXX..OOOO/{EMPTY_ROWS}", "X has 3 pieces"),
        (
            "amazons",
            {"size": 9},
            f"{EMPTY_ROWS}/XXXX.OOOO/{EMPTY_ROWS} X to shoot from a1",
            "cannot be 'to shoot",
        ),
        ("tablut", {}, f"{EMPTY_ROWS}/X.K.+.K../{EMPTY_ROWS} X to move", "2 kings"),
        ("tablut", {}, f"{EMPTY_ROWS}/X.K.O..../{EMPTY_ROWS} X to move", "Only the king"),
    ],
)
def test_a_wrong_board_is_refused_with_its_cause(name, options, text, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        game(name, **options).parse_state(text)


def test_an_environment_without_a_board_refuses_clearly():
    with pytest.raises(UsageError, match="maze cannot read a state from text"):
        framework.make("env", "maze").parse_state("...")
