"""What the server answers and refuses, and the command that starts it."""

import json
import os
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

import framework
from framework import Decision, Environment, Options, Planner
from framework.running.cli import main
from tests.conftest import ROOT
from tests.toys import Bids, Counter


def ask(url, path, body=None, **headers):
    """The status, and the answer. It asks as the page does, but for these `headers`."""
    address = urlsplit(url)
    sent = {"Origin": f"http://{address.netloc}", "Content-Type": "application/json"} | headers
    connection = HTTPConnection(address.netloc, timeout=200)
    connection.request(
        "GET" if body is None else "POST",
        address.path + path,
        None if body is None else json.dumps(body),
        {name: value for name, value in sent.items() if value},
    )
    with connection.getresponse() as response:
        text = response.read()
        return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text


def settled(url):
    """The view, once no agent thinks."""
    view = ask(url, "view")[1]
    while view["agent_thinks"] or view["advises"]:
        view = ask(url, f"view?seen={view['version']}")[1]
    return view


def play(url, name):
    assert ask(url, "move", {"name": name, "position": settled(url)["position"]})[0] == 200
    return settled(url)


def test_only_its_own_page_is_answered(start):
    url = start("tic_tac_toe", "random").url
    root = url.rsplit("/", 2)[0]
    assert urlsplit(url).hostname == "127.0.0.1"
    assert ask(url, "")[0] == ask(url, "undo", {})[0] == 200
    assert {ask(f"{root}/{guess}", "")[0] for guess in ("", "view", "guess/view", "page/play.js")} == {404}
    assert ask(url, "view", Host="other.invalid", Origin=None)[0] == 400
    for origin in ("http://other.invalid", "http://127.0.0.1:1", "null"):
        assert ask(url, "view", Origin=origin)[0] == ask(url, "undo", {}, Origin=origin)[0] == 403
    assert ask(url, "undo", {}, Origin=None)[0] == 403
    assert ask(url, "page/../server.py")[0] == 404


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"game": "go", "seats": [{}, {"agent": "gtp"}]}, "'gtp' is no agent"),
        ({"game": "go", "seats": [{}, {"agent": "human"}]}, "'human' is no agent"),
        ({"game": "go", "seats": [{}, {"agent": "outputs/RUN"}]}, "is no agent"),
        ({"game": "go", "seats": [{}, {"agent": "uct", "strength": "1e9"}]}, "is no strength"),
        ({"game": "go", "seats": [{}, {"agent": "uct", "network": "x"}]}, "seats"),
        ({"game": "go", "seats": [{}]}, "2 seats"),
        ({"game": "gymnasium"}, "is no game"),
        ({"game": "gridworld", "settings": {"map": "map.txt"}}, "must be a number"),
        ({"game": "gridworld", "settings": {"map": 1}}, "is no setting"),
        ({"game": "maze", "seats": [{"agent": "uct"}]}, "does not fit"),
    ],
)
def test_a_request_names_no_path_program_or_server(start, choice, message):
    url = start().url
    status, answer = ask(url, "new", choice)
    assert status == 400 and message in answer["error"]
    assert "game" not in ask(url, "view")[1]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({"format": 1, "env": {"name": "gridworld", "map": "map.txt"}, "moves": []}, "another env.map"),
        ({"format": 2, "env": {"name": "hex"}, "moves": []}, "format=2"),
        ([], "not a saved game"),
    ],
)
def test_a_file_can_choose_no_more_than_the_page(start, saved, message):
    assert message in ask(start().url, "load", saved)[1]["error"]


def test_a_click_on_an_old_picture_is_not_played(start):
    url = start("connect_four", "random").url
    old = settled(url)["position"]
    play(url, "4")
    assert ask(url, "move", {"name": "4", "position": old})[0] == 400
    assert len(settled(url)["moves"]) == 2


def test_moves_that_are_made_at_once_are_saved_and_loaded(start):
    url = start(Bids(), "random").url
    view = play(url, "1")
    assert (view["moves"], view["status"]) == (["1 / 2"], "You win")
    saved = ask(url, "game.json")[1]
    assert ask(url, "undo", {})[1]["moves"] == []
    assert ask(url, "load", saved)[1]["moves"] == ["1 / 2"]


def test_undo_works_in_a_world_that_cannot_be_simulated(start):
    url = start(framework.make("env", "gymnasium", id="CartPole-v1")).url
    pictures = [play(url, name)["picture"] for name in "001"]
    assert ask(url, "undo", {})[1]["picture"] == pictures[1]
    assert play(url, "1")["picture"] == pictures[2]
    assert ask(url, "load", ask(url, "game.json")[1])[1]["picture"] == pictures[2]


def test_undo_takes_back_the_last_move_wherever_one_looks_and_a_game_loads_in_any_server(start):
    url = start("connect_four", "random").url
    moves = [play(url, "4") for _ in range(2)][-1]["moves"]
    ask(url, "show", {"index": 1})
    assert ask(url, "undo", {})[1]["moves"] == moves[:2]
    saved = ask(url, "game.json")[1] | {"seats": [{}, {"agent": "uct", "strength": "As given"}]}
    view = ask(start().url, "load", saved)[1]
    assert (view["moves"], view["seats"][1]["strength"]) == (moves[:2], "Strong: 1 second")


class Remote(Options):
    port: int = 1

    def reaching_out(self):
        return ("port",)


class RemoteCounter(Counter):
    options: Remote

    def __init__(self, options):
        Environment.__init__(self, options)


def test_a_number_that_names_a_server_cannot_be_changed(start, install):
    install(env={"remote": RemoteCounter})
    assert "remote" not in ask(start().url, "games")[1]["games"]
    answer = ask(start("remote").url, "new", {"game": "remote", "settings": {"port": 2}})[1]
    assert "'port' is no setting" in answer["error"]


@pytest.mark.parametrize(("value", "shown"), [(np.float32(0.5), -0.5), (np.nan, None)])
def test_an_agents_value_may_be_any_kind_of_number(start, value, shown):
    class Valuing(Planner):
        def decide(self, env, state, player, seed):
            return Decision(np.int64(0), value=value)

    assert play(start("connect_four", Valuing()).url, "4")["values"] == [None, shown, None]


def test_a_game_starts_from_a_pasted_board(start):
    url = start().url
    choice = {"game": "tic_tac_toe", "seats": [{}, {}], "board": "X X .\nO O .\n. . ."}
    assert ask(url, "new", choice)[0] == 200
    assert play(url, "c3")["status"].endswith("wins")
    assert ask(url, "load", ask(url, "game.json")[1])[1]["moves"] == ["c3"]


class Resigns(Planner):
    def decide(self, env, state, player, seed):
        return Decision(0, resigns=True)


class Faulty(Planner):
    def decide(self, env, state, player, seed):
        return Decision(99)


def test_an_agent_may_resign_and_its_fault_is_shown(start):
    assert play(start("connect_four", Resigns()).url, "4")["status"] == "Yellow resigns"
    view = play(start("connect_four", Faulty()).url, "4")
    assert "Faulty chose 99" in view["failure"] and view["moves"] == ["4"]


def test_an_analysis_by_a_search_that_cannot_go_on_ends_with_its_proof(start):
    url = start("tic_tac_toe", "alpha_beta").url
    ask(url, "analysis", {"on": True})
    view = settled(url)
    assert (view["analyst"], view["candidates"][0]["value"]) == ("alpha_beta", "0 (proven)")


def test_the_command_serves_a_saved_run_on_its_own_board_until_ctrl_c(run, tmp_path):
    folder = run("env=hex", "env.size=4", "planner=uct", "planner.iterations=9", "evaluator.games=2").folder
    with subprocess.Popen(
        [sys.executable, "-m", "framework", "play", f"opponent={folder}", "--no-browser"],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            view = play(process.stdout.readline().split()[-1], "b2")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert (view["game"]["settings"]["size"], len(view["moves"])) == (4, 2)
    assert view["seats"][1]["agent"] == f"uct ({folder.name})"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("env=hex learner=dqn", "Train first"),
        ("env=hex opponent=q_learning", "Train first"),
        ("env=hex opponent=human", "terminal"),
        ("env=hex env.siez=3", "size"),
        ("env.size=3", "Add env=NAME"),
        ("evn=hex", "Did you mean env"),
        ("env=maze opponent=uct", "does not fit"),
        ("env=hex opponent=grav", "Did you mean grave"),
        ("env=hex --port 70000", "Port 70000"),
    ],
)
def test_a_wrong_command_is_refused_with_its_cause(capsys, arguments, message):
    assert main(["play", "--no-browser", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
