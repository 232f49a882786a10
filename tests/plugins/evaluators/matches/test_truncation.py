import json

import pytest

import framework
from framework import Replays, RulesError, Table
from framework.plugins.evaluators.matches.games import Game
from framework.plugins.evaluators.matches.scores import seconds_per_move
from tests.plugins.evaluators.matches.helpers import Pile, records, stopped, untimed

SHORT = ("env=pile", "env.stones=8", "planner=random", "evaluator.games=40")


@pytest.fixture(autouse=True)
def move_limit(monkeypatch):
    monkeypatch.setattr(Pile, "move_limit", 4)


def test_games_that_reach_the_move_limit_are_counted_and_shown(run):
    result = run(*SHORT)
    games, cut = records(result.folder), result.metrics["truncated"]
    assert 0 < cut == result.metrics["draws"] == sum(game["truncated"] for game in games)
    assert any(len(game["moves"]) == 4 and not game["truncated"] for game in games)
    assert f"{cut} of 40 games were cut at the move limit of 4" in str(result)
    (table,) = (exhibit for exhibit in result.exhibits if isinstance(exhibit, Table))
    assert table.rows[-1][table.header.index("truncated")] == str(cut)


def test_a_replay_says_that_its_game_was_cut(run):
    result = run("env=pile", "planner=random", "evaluator.games=2")
    replay = next(exhibit for exhibit in result.exhibits if isinstance(exhibit, Replays)).replays[0]
    assert replay.captions[-1].endswith("The game is cut at the move limit of 4. It counts as a draw.")


@pytest.mark.parametrize("job", [[], ["evaluator=tournament", "+planner@evaluator.entrants.other=random"]])
def test_records_without_the_field_are_counted_alike(run, job):
    def without_it(lines):
        games = map(json.loads, lines[:30])
        return [json.dumps({key: own[key] for key in own if key != "truncated"}) + "\n" for own in games]

    whole = run(*SHORT, *job)
    assert whole.metrics["truncated"] == whole.metrics["draws"] > 0
    assert untimed(framework.run(stopped(whole, without_it)).metrics) == untimed(whole.metrics)


def test_a_fault_of_the_rules_is_not_blamed_on_an_agent(run, monkeypatch):
    def apply(self, position, action, seed):
        raise RulesError("pile gives a reward that is no number.")

    monkeypatch.setattr(Pile, "apply", apply)
    with pytest.raises(RulesError, match=r"^pile gives"):
        run(*SHORT)


def test_a_coarse_clock_does_not_make_the_time_per_move_certain():
    games = [Game(number, ("a", "b"), 0, 0, 0, (), (0, 0), (3, 3), (0.0, 0.0)) for number in range(5)]
    assert "53% of games could differ" in seconds_per_move(games).formatted()[1]
