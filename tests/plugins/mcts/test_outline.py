import pickle
import threading
from functools import reduce

import pytest

import framework
from tests.toys import Gamble


def position(game, moves):
    return reduce(
        lambda state, name: game.step(state, game.parse_action(state, name)), moves, game.initial_state()
    )


@pytest.mark.parametrize("name", ["uct", "grave", "sh", "anytime_sh", "continuous_sh", "puct", "gumbel"])
def test_every_search_lists_each_legal_move_and_a_playable_variation(name):
    game = framework.make("env", "connect_four")
    state = position(game, "4444443")
    decision = framework.make("planner", name, iterations=600).plan(game, state, seed=1)
    best = decision.moves[0]
    assert sorted(move.name for move in decision.moves) == list("123567")
    assert (best.action, best.value) == (decision.action, pytest.approx(decision.value))
    assert sum(move.visits for move in decision.moves) == decision.iterations
    assert decision.variation[0] == decision.action
    assert len(decision.variation) >= 3
    assert (visits := [reply.visits for reply in best.replies[1:]]) == sorted(visits, reverse=True)
    assert position(game, "4444443" + "".join(move.name for move in best.line)) == reduce(
        game.step, decision.variation, state
    )


def test_moves_that_a_short_search_never_tried_have_no_value():
    game = framework.make("env", "connect_four")
    decision = framework.make("planner", "uct", iterations=2).plan(game, game.initial_state())
    assert [(move.visits, move.value is None) for move in decision.moves] == [(1, False)] * 2 + [
        (0, True)
    ] * 5


def test_a_decision_keeps_its_moves_when_the_planner_searches_again():
    game, planner = framework.make("env", "connect_four"), framework.make("planner", "uct")
    expected = planner.plan(game, game.initial_state()).moves
    first = planner.plan(game, game.initial_state())
    planner.plan(game, position(game, "112"), seed=5)
    assert first.moves == expected == pickle.loads(pickle.dumps(first)).moves


def test_a_proven_variation_ends_in_the_proven_result():
    game = framework.make("env", "connect_four")
    state = position(game, "4455")
    decision = framework.make("planner", "grave", iterations=10**6).plan(game, state)
    assert (decision.moves[0].proof, len(decision.variation)) == (1, 3)
    assert reduce(game.step, decision.variation, state).returns == (1, -1)
    assert "1 (proven)" in str(decision).splitlines()[2]


def test_the_variation_stops_where_chance_moves():
    game = Gamble()
    decision = framework.make("planner", "uct", iterations=500).plan(game, game.initial_state())
    assert decision.variation == (decision.action,)
    assert sum(move.visits for move in decision.moves) == 500


def test_the_moves_of_a_running_search_belong_to_one_moment():
    game = framework.make("env", "connect_four")
    search = framework.make("planner", "uct").start(game, game.initial_state())
    thread = threading.Thread(target=search.run, args=(400_000,))
    thread.start()
    while thread.is_alive():
        decision = search.decision()
        assert sum(move.visits for move in decision.moves) == decision.iterations
    assert search.decision().iterations == 400_001
