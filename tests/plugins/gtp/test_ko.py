import random
import shlex
import sys
from contextlib import closing
from pathlib import Path

import pytest

import framework
from framework import UsageError
from framework.plugins.gtp.board import Board, action_at
from framework.plugins.gtp.engine import Engine, Refusal
from framework.plugins.gtp.planner import GoEngine
from tests.plugins.gtp.helpers import session

SIMPLE_KO = (Path(__file__).with_name("cases") / "simple_ko.gtp").read_text().strip().splitlines()
KO = "play b a2;play b b1;play b b3;play w c1;play w c3;play w d2;play b c2;play w b2"


def board_after(lines):
    board = Board(framework.make("env", "go", size=9))
    for _, colour, vertex in map(str.split, lines[2:]):
        board.play("bw".index(colour), action_at(board.go, vertex))
    return board


def test_a_controllers_move_that_repeats_a_board_is_accepted_and_can_be_undone():
    answers = session()(";".join([*SIMPLE_KO, "komi 0.5", "genmove w", "undo", "undo", SIMPLE_KO[-1]]))
    assert [answer[0] for answer in answers] == ["="] * len(answers)


def test_a_ko_is_not_taken_back_at_once():
    assert session()(f"{KO};play b c2;play b pass;play w pass;play b c2")[-4:] == ["? illegal move", *"==="]


def test_our_own_moves_keep_superko():
    board = board_after(SIMPLE_KO[:-1])
    go, c1 = board.go, action_at(board.go, "c1")
    assert c1 not in go.legal_actions(board.turn_of(0))


@pytest.mark.parametrize("size", [2, 3, 4])
def test_play_takes_what_gnu_go_takes_and_genmove_never_repeats_a_board(gnugo, size):
    go, rng, repeated = framework.make("env", "go", size=size), random.Random(size), 0
    with closing(Engine(["gnugo", "--mode", "gtp"], 60)) as peer:
        peer.ask(f"boardsize {size}")
        for _ in range(12):
            peer.ask("clear_board")
            board = Board(go)
            seen = [go.stones(board.state)]
            for _ in range(go.move_limit - 1):
                colour, action = rng.randrange(2), rng.randrange(go.actions)
                state = board.turn_of(colour)
                assert not any(go.stones(go.step(state, own)) in seen for own in go.legal_actions(state)[:-1])
                try:
                    peer.ask(f"play {'bw'[colour]} {go.action_name(state, action)}")
                except Refusal:
                    with pytest.raises(UsageError):
                        board.play(colour, action)
                else:
                    repeated += go.would_repeat(state, action)
                    board.play(colour, action)
                    seen.append(go.stones(board.state))
    assert repeated or size == 4


def test_an_engine_of_superko_is_given_a_game_that_broke_it(gnugo):
    board = board_after(SIMPLE_KO)
    with closing(framework.make("planner", "gtp", command=gnugo)) as player:
        assert player.plan(board.go, board.state).action in board.go.legal_actions(board.state)


def test_an_engine_of_simple_ko_is_asked_for_another_move(gnugo, monkeypatch):
    generate = GoEngine._generate

    def stubborn(self, command, *position):
        return "c1" if command == "genmove" else generate(self, command, *position)

    monkeypatch.setattr(GoEngine, "_generate", stubborn)
    board = board_after(SIMPLE_KO[:-1])
    go, state = board.go, board.turn_of(0)
    with closing(framework.make("planner", "gtp", command="gnugo --mode gtp --level 1")) as player:
        assert player.plan(go, state).action in go.legal_actions(state)[:-1]


def test_an_engine_that_cannot_be_asked_again_is_told_of_superko(tmp_path):
    command = shlex.join(
        [sys.executable, str(Path(__file__).with_name("fake_engine.py")), str(tmp_path), "repeats"]
    )
    board = board_after(SIMPLE_KO[:-1])
    with pytest.raises(UsageError, match="played 'c1' as move 9, which is illegal, since it repeats a board"):
        framework.make("planner", "gtp", command=command).plan(board.go, board.turn_of(0))
