import io
import json

import pytest

from framework import EVERYONE, NOBODY, Environment, UsageError, make

FIRST_FREE_CELL = ("opponent=minimax", "opponent.iterations=1")


class Longer(Environment):
    """Each player says something in turn, and the longer text wins."""

    players = 2

    def reset(self, seed):
        return ()

    def mover(self, position):
        return len(position) if len(position) < 2 else NOBODY

    def apply(self, position, action, seed):
        said = (*position, action)
        return said, tuple(map(len, said)) if len(said) == 2 else (0, 0)


class Pennies(Environment):
    players, actions, simultaneous, move_limit = 2, 2, True, 1

    def reset(self, seed):
        return "two pennies"

    def mover(self, position):
        return EVERYONE

    def apply(self, position, action, seed):
        return position, (1, -1) if action[0] == action[1] else (-1, 1)

    def action_name(self, state, action):
        return ("heads", "tails")[action]


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def test_a_mistyped_move_asks_again_and_case_and_spaces_do_not_matter(typing, capsys):
    env = make("env", "tic_tac_toe")
    state = env.step(env.initial_state(), env.parse_action(env.initial_state(), "a1"))
    typing("z9\n\na1\n  B2 \r\n")
    decision = make("planner", "human").plan(env, state)
    shown = capsys.readouterr().out
    assert env.action_name(state, decision.action) == "b2"
    assert shown.count(env.render(state)) == 1
    assert shown.count("is not a legal move") == 2


def test_a_question_mark_lists_the_moves_that_the_prompt_has_no_room_for(typing, capsys):
    env = make("env", "tic_tac_toe", rows=5, columns=5)
    typing("?\na1\n")
    make("planner", "human").plan(env, env.initial_state())
    prompt, listing = capsys.readouterr().out.split("or quit): ")[:2]
    assert "e5" not in prompt
    assert all(f"{column}{row}" in listing for column in "abcde" for row in range(1, 6))


@pytest.mark.parametrize("ending", ["", " Quit\n"])
def test_a_match_is_narrated_and_quitting_keeps_its_finished_games(run, typing, capsys, ending):
    typing("a3\nb3\nc3\nb2\n" + ending)
    result = run("env=tic_tac_toe", "planner=human", *FIRST_FREE_CELL, "workers=4")
    shown, bars = capsys.readouterr()
    assert (result.metrics["games"], result.metrics["wins"]) == (1, 1)
    (line,) = (result.folder / "games.jsonl").read_text().splitlines()
    assert json.loads(line)["moves"] == ["a3", "a1", "b3", "b1", "c3"]
    assert shown.index("minimax plays b1.") < shown.index("The winner is human.") < shown.index("Game 2 of 2")
    assert "%|" not in bars


def test_quitting_at_once_ends_the_command_cleanly(command):
    finished = command("+env=tic_tac_toe", "+planner=random", "+planner@opponent=human", stdin="quit\n")
    assert finished.returncode == 0
    assert "random plays" in finished.stdout
    assert "Traceback" not in finished.stderr


def test_two_humans_play_a_game_of_text(run, install, typing, capsys):
    install(env={"longer": Longer})
    typing("Hi\nGood day\n")
    result = run("env=longer", "planner=human", "opponent=human", "evaluator.games=1")
    assert result.metrics["losses"] == 1
    assert "The winner is human (second), 8 to 2." in capsys.readouterr().out
    with pytest.raises(UsageError, match="needs an opponent"):
        run("env=longer", "planner=human")


def test_a_simultaneous_move_is_shown_only_once_both_have_chosen(run, install, typing, capsys):
    install(env={"pennies": Pennies})
    typing("tails\n")
    run("env=pennies", "planner=random", "opponent=human", "evaluator=match", "evaluator.games=1")
    before, after = capsys.readouterr().out.split("Your move")
    assert "plays" not in before
    assert "random plays" in after
    assert "human plays tails" in after
