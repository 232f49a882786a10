import json
import shlex
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import Agent, UsageError
from framework.plugins.gtp.clock import Clock
from framework.plugins.gtp.engine import Engine
from framework.plugins.gtp.protocol import converse
from framework.plugins.gtp.session import Session
from framework.plugins.records import fixed_handicap, most_fixed_handicap
from framework.running.cli import main
from tests.conftest import ROOT
from tests.plugins.evaluators.matches.helpers import records
from tests.plugins.gtp.helpers import Lowest, TimedOptions, session


class Picky(Lowest):
    def check(self, env):
        if (env.options.size, env.options.komi) != (5, 7.5):
            raise UsageError("It was trained on another board.")


def test_lines_are_read_as_the_protocol_says():
    lines = [
        "\ufeff7 protocol_version\r\n",
        "\n",
        " # a remark\n",
        "known_command\tquit # too\n",
        "8 dance\n",
    ]
    lines += ["known_\x07command undo\n", "known_command\n", "9\n", "quit\n", "protocol_version\n"]
    assert "".join(converse(lines, {})) == (
        "=7 2\n\n= true\n\n?8 unknown command\n\n= false\n\n? syntax error\n\n?9 unknown command\n\n= \n\n"
    )


def test_every_required_command_is_listed():
    required = "protocol_version name version known_command list_commands quit boardsize clear_board komi"
    assert {*required.split(), "play", "genmove"} <= {*session()("list_commands")[0].split()}


@pytest.mark.parametrize(
    ("commands", "last"),
    [
        ("play b a1;play w A1", "? illegal move"),
        ("play b a2;play b b1;play w a1", "? illegal move"),
        ("play b f1", "? invalid coordinate"),
        ("play green a1", "? invalid color"),
        ("komi nan", "? syntax error"),
        ("boardsize 25", "? unacceptable size"),
        ("boardsize 0", "? unacceptable size"),
        ("undo", "? cannot undo"),
        ("set_free_handicap a1 b1;undo", "? cannot undo"),
        ("set_free_handicap a1 a1", "? bad vertex list"),
        ("set_free_handicap a1 pass", "? bad vertex list"),
        ("play b c3;place_free_handicap 2", "? board not empty"),
        ("fixed_handicap 2", "? invalid number of stones"),
        ("loadsgf nowhere.sgf", "? cannot load file"),
        ("place_free_handicap 3", "= A1 B1 C1"),
        ("genmove WHITE;genmove white;genmove black", "= C1"),
        ("reg_genmove b;genmove b", "= A1"),
        ("play b pass;play w pass;genmove b;final_score", "= B+17.5"),
        ("play w a1;play b a2;play b b1;undo;final_status_list alive", "= A2\nA1"),
        ("play b c3;final_status_list dead", "="),
        ("play b c3;play w a1;komi -2;undo;final_score", "= B+27"),
        ("komi 0;play b c3;clear_board;final_score", "= 0"),
        ("play b pass;" * 80 + "play w c3;final_score", "= W+32.5"),
    ],
)
def test_a_command_gets_the_protocols_answer(commands, last):
    *before, answer = session()(commands)
    assert answer == last
    assert all(own.startswith("=") for own in before)


WORDS = st.sampled_from(["b", "w", "a1", "c3", "e6", "pass", "0", "-1", "2", "5", "1e999", "x", "é", "dead"])


@given(st.data())
def test_any_commands_get_one_well_formed_answer_each(data):
    handlers = Session(Picky(TimedOptions()), framework.make("env", "go", size=5), 0).handlers()
    commands = st.tuples(st.sampled_from(sorted(handlers)), st.lists(WORDS, max_size=3))
    lines = [" ".join([name, *words]) for name, words in data.draw(st.lists(commands, min_size=20))]
    answers = "".join(converse(lines, handlers)).split("\n\n")
    assert [answer[:2] in ("= ", "? ") for answer in answers] == [True] * len(lines) + [False]


def test_an_agent_of_one_board_refuses_other_sizes_and_takes_any_komi():
    answers = session(Picky(TimedOptions()))("komi 0.5;boardsize 9;boardsize 5;genmove b;final_score")
    assert answers == ["=", "? unacceptable size", "=", "= A1", "= B+24.5"]


def test_fixed_handicaps_are_those_of_gnu_go(gnugo):
    with closing(Engine(gnugo.split(), 60)) as peer:
        for size in (7, 8, 9, 11, 13, 14, 19):
            names = framework.make("env", "go", size=size).grid.names
            for stones in range(2, most_fixed_handicap(size) + 1):
                peer.ask(f"boardsize {size}")
                theirs = peer.ask(f"fixed_handicap {stones}").lower().split()
                assert sorted(names[cell] for cell in fixed_handicap(size, stones)) == sorted(theirs)


@pytest.mark.parametrize(
    ("own", "commands", "seconds"),
    [
        (None, "time_settings 0 1 0", None),
        (None, "time_settings 0 0 0;time_left b 0 0", None),
        (None, "time_settings 0 10 1", 8.9),
        (2, "time_settings 0 10 1", 2),
        (60, "time_settings 600 0 0;time_left b 20 0;time_left w 1 0", 0.8),
        (60, "time_settings 600 300 25;time_left b 12 3", 3.5),
    ],
)
def test_the_clock_only_ever_shortens_a_move(own, commands, seconds):
    agent = Lowest(TimedOptions(seconds=own))
    session(agent)(f"{commands};genmove b")
    assert agent.given == pytest.approx(seconds)
    assert agent.options.seconds == own


def test_the_clock_reaches_the_search_of_a_trained_agent():
    class Trained(Agent):
        name, search = "trained", Lowest(TimedOptions())

        def decide(self, *turn):
            return self.search.decide(*turn)

    session(Trained())("time_settings 0 10 1;genmove b")
    assert Trained.search.given == pytest.approx(8.9)


@pytest.mark.parametrize("control", [(300, 0, 0), (30, 20, 5), (0, 5, 1)])
def test_an_agent_that_spends_its_allowance_never_runs_out_of_time(control):
    clock = Clock(*control)
    main, period, stones = control
    spent = []
    for empty_points in range(81, -40, -2):
        spent.append(clock.allowance(max(empty_points, 0)))
        clock.spend(spent[-1])
    overtime = len(spent) * period / stones if stones else 0
    assert 0.7 * (main + overtime) < sum(spent) < main + overtime


def test_the_command_writes_nothing_but_gtp_and_serves_a_saved_agent(run, command, tmp_path):
    folder = run("env=go", "env.size=5", "planner=uct", "planner.iterations=20", "evaluator.games=1").folder
    done = command("gtp", f"agent={folder}", stdin="1 name\r\nplay b e5\nplay b f5\nboardsize 1\nfinal_score")
    assert (
        done.stdout == "=1 Playout uct\n\n= \n\n? invalid coordinate\n\n? unacceptable size\n\n= B+17.5\n\n"
    )
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["seed=1"], "Name who plays"),
        (["learner=dqn"], "Train first"),
        (["planner=human"], "needs the terminal"),
        (["planner=random", "env=hex"], "GTP is for Go"),
    ],
)
def test_what_cannot_be_served_is_refused(arguments, message, capfd):
    assert main(["gtp", *arguments]) == 2
    said = capfd.readouterr()
    assert message in said.err
    assert not said.out


def test_our_server_plays_gnu_go_through_our_client(run, gnugo, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    served = shlex.join([sys.executable, "-m", "framework", "gtp", "planner=uct", "planner.iterations=100"])
    seats = [f"planner.command={json.dumps(served)}", "planner.timeout=300", f"opponent.command={gnugo}"]
    result = run(
        "env=go", "env.size=5", "planner=gtp", "opponent=gtp", *seats, "evaluator.games=2", "workers=1"
    )
    endings = [(game["moves"][-2:], len(game["moves"]) > 10) for game in records(result.folder)]
    assert endings == [(["pass", "pass"], True)] * 2
