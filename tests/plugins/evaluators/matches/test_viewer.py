"""The values that a match stores, and the viewer of its games."""

import json
from urllib.parse import unquote

import pytest

import framework
from framework import Decision, Replays
from framework.plugins.evaluators import read_games, replay
from tests.plugins.evaluators.matches.helpers import Greedy, records, stopped

SEARCHES = (
    "env=connect_four",
    "planner=uct",
    "opponent=uct",
    "planner.iterations=60",
    "opponent.iterations=40",
)


class Counting(Greedy):
    """Its value tells the move and the player."""

    def decide(self, env, state, player, seed):
        return Decision(super().decide(env, state, player, seed).action, value=state.moves + player / 2)


def shown_in(result):
    return [own for exhibit in result.exhibits if isinstance(exhibit, Replays) for own in exhibit.replays]


def test_each_move_is_stored_with_the_value_that_its_player_gave(run, install):
    install(planner={"counting": Counting})
    turns = run(
        "env=pile", "planner=counting", "opponent=greedy", "evaluator.openings=2", "evaluator.games=2"
    )
    assert [game["values"][:5] for game in records(turns.folder)] == [
        [None, None, 2, None, 4],
        [None, None, None, 3.5, None],
    ]
    at_once = run("env=high_card", "planner=counting", "evaluator=match", "evaluator.games=1")
    assert records(at_once.folder)[0]["values"] == [[0, None], [1, None], [2, None]]
    assert shown_in(at_once)[0].curves == {"Value of counting": [None, 0, 1, 2]}


def test_games_without_values_resume_and_are_shown_without_a_graph(run):
    def as_released(lines):
        return [
            json.dumps({**json.loads(line), "values": ()}).replace(', "values": []', "") + "\n"
            for line in lines[:1]
        ]

    resumed = framework.run(stopped(run(*SEARCHES, "evaluator.games=2"), as_released))
    assert {own.title[:6]: len(own.curves) for own in shown_in(resumed)} == {"Game 0": 0, "Game 1": 2}


def test_a_rare_loss_is_among_the_games_shown(run):
    job = ("env=pile", "env.stones=12", "planner=perfect", "evaluator.games=200")
    result = run(*job, "evaluator.shown=3")
    assert 0 < result.metrics["losses"] < 20
    assert [own.title.partition(": ")[2] for own in shown_in(result)] == [
        "win as first",
        "win as second",
        "loss as first",
    ]
    assert not shown_in(run(*job, "evaluator.shown=0"))


def test_a_tournament_shows_the_agents_games_against_several_entrants(run):
    entrants = ("evaluator.entrants.a=greedy", "evaluator.entrants.b=random")
    result = run("env=pile", "planner=perfect", "evaluator=tournament", *entrants, "evaluator.games=4")
    assert {own.title[-9:] for own in shown_in(result)} == {"against a", "against b"}


def test_the_viewer_steps_through_real_boards_by_keys_and_clicks(run, page):
    result = run(*SEARCHES, "evaluator.games=10")
    env, games = framework.make("env", "connect_four"), read_games(result.folder / "games.jsonl")
    page.goto((result.folder / "report.html").as_uri())
    choices, moves = page.locator(".choices button"), page.locator(".moves button")
    choices.first.wait_for()
    titles = choices.all_text_contents()
    assert page.get_by_role("heading", name="Games of uct (iterations=60): 6 of 10").is_visible()
    assert len(titles) == 6 and "win" in titles[0] and "loss" in titles[-1]

    def assert_shows(choice, move):
        game = games[int(titles[choice].split()[1][:-1])]
        steps = list(replay(env, game))
        step = steps[move - 1] if move > 0 else steps[move]
        board = unquote(page.locator(".stage img").get_attribute("src").partition(",")[2])
        assert board == env.svg(step.state, last=step.move)
        assert page.locator(".moves [aria-current=true]").text_content() == f"{step.state.moves}. {step.move}"
        assert moves.count() == len(steps)
        is_agents = step.mover == game.agent_seat
        reading = page.locator(".legend b").nth(0 if is_agents else 1).text_content()
        value = game.values[step.state.moves - 1]
        assert float(reading) == pytest.approx(value if is_agents else -value, abs=0.0051)

    assert_shows(0, -1)
    page.keyboard.press("ArrowLeft")
    assert_shows(0, -2)
    moves.nth(2).click()
    page.keyboard.press("ArrowRight")
    assert_shows(0, 4)
    page.keyboard.press("ArrowUp")
    assert_shows(-1, -1)
    for key in ("Home", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    assert_shows(-1, 1)
    choices.nth(1).click()
    graph = page.locator(".plot svg")
    graph.click(position={"x": graph.bounding_box()["width"] * 5 / moves.count(), "y": 10})
    assert_shows(1, 5)
    assert page.locator(".plot .curve0").get_attribute("d").count("L") >= 3


def test_the_page_of_long_games_stays_small(run):
    result = run("env=hex", "planner=random", "evaluator.games=6")
    assert sum(len(own.frames) for own in shown_in(result)) > 500
    assert (result.folder / "report.html").stat().st_size < 120_000
