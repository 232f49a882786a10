"""Dead stones, passing and resigning, where the planner's playouts know Go."""

from contextlib import closing

import pytest

import framework
from framework.plugins.gtp.engine import Engine
from framework.plugins.gtp.manners import Manners
from framework.plugins.gtp.protocol import converse
from framework.plugins.gtp.session import Session
from tests.plugins.go_patterns.boards import GO, SEKI, finished

PLANNER = framework.make("planner", "grave", playout="go_patterns", iterations=1000)


def served(state=None, **manners):
    """A function from commands, with semicolons between them, to the last answer."""
    handlers = Session(PLANNER, GO, 0, Manners(**manners)).handlers()

    def ask(text):
        return [*converse(text.split(";"), handlers)][-1].removeprefix("=").strip()

    for colour, cells in zip("bw", GO.stones(state or GO.initial_state()), strict=True):
        for cell in cells:
            ask(f"play {colour} {GO.grid.names[cell]}")
    return ask


def test_dead_stones_are_marked_and_a_seki_stays():
    ask = served(finished(SEKI))
    assert ask("final_status_list dead") == "H6"
    assert {*ask("final_status_list seki").split()} == {
        *["B1", "C1", "D1", "F1", "A2", "B2", "C2", "D2", "E2", "F2"]
    }
    assert "H6" not in ask("final_status_list alive")
    assert ask("final_score") == "B+7.5"  # 47 to 32, and two shared points


@pytest.mark.parametrize(
    ("commands", "manners", "answer"),
    [
        ("genmove b", {}, "pass"),
        ("play w pass;genmove b", {}, "pass"),
        ("genmove w", {}, "resign"),
        ("play b pass;genmove w", {}, "pass"),  # it is ready to count
        ("komi 30;genmove b", {}, "resign"),
        ("play w pass;kgs-genmove_cleanup b", {}, "a stone"),
        ("play w pass;genmove b", {"captures_all_dead": True}, "a stone"),
        ("genmove w", {"resigns": False}, "a stone"),
    ],
)
def test_a_finished_game_is_passed_or_resigned(commands, manners, answer):
    given = served(finished("XXXXXXX.. OOOOOOX.. .O.OOOX.."), **manners)(f"komi 0.5;{commands}")
    assert (given if given in ("pass", "resign") else "a stone") == answer


@pytest.mark.parametrize(
    "commands", ["play b e5;play w pass;genmove b", "play b pass;genmove w", "fixed_handicap 9;genmove w"]
)
def test_an_open_game_is_played_on(commands):
    assert served()(commands) not in ("pass", "resign")


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_verdict_on_gnu_gos_own_game_is_gnu_gos(gnugo, seed):
    ask, moves = served(), []
    with closing(Engine([*gnugo.split(), "--never-resign", "--seed", str(seed)], 60)) as peer:
        peer.ask("boardsize 9")
        peer.ask("komi 7.5")
        while moves[-2:] != ["PASS", "PASS"]:
            colour = "bw"[len(moves) % 2]
            moves.append(peer.ask(f"genmove {colour}"))
            ask(f"play {colour} {moves[-1]}")
        for question in ("final_status_list dead", "final_score"):
            assert sorted(ask(question).split()) == sorted(peer.ask(question).split())


def test_the_command_takes_the_playout_part_and_the_flags(command):
    arguments = "planner=grave", "--never-resign", "planner.playout=go_patterns", "env.size=9"
    done = command("gtp", *arguments, stdin="komi 70\nplay w e5\ngenmove b\n")
    assert done.stdout.split()[-1].lower() in GO.grid.names
