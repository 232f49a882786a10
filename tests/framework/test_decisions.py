import copy
from xml.etree import ElementTree

import pytest

import framework
from framework import Decision, Move, UsageError
from tests.toys import Bids, Counter


class Marked(Counter):
    def action_name(self, state, action):
        return f"<b>{'ab'[action]}{state.position}"


class Deep(framework.Planner):
    """It knows both moves, three moves deep."""

    asked = 0

    def decide(self, env, state, player, seed):
        def moves(depth=3):
            self.asked += 1
            replies = moves(depth - 1) if depth > 1 else ()
            return tuple(Move(own, visits=depth + own, value=own / 2, replies=replies) for own in (1, 0))

        return Decision(1, {0: 0.25, 1: 0.75}, 0.5, 7).about(env, state, player, moves)


def texts(svg):
    return [own.text for own in ElementTree.fromstring(svg).iter() if own.get("font-weight")]


def test_moves_are_named_in_their_own_positions_and_only_when_asked_for():
    game, planner = Marked(), Deep()
    decision = planner.plan(game, game.initial_state())
    assert planner.asked == 0
    assert [move.name for move in decision.moves[0].line] == ["<b>b0", "<b>b1", "<b>b2"]
    assert decision.variation == copy.deepcopy(decision).variation == (1, 1, 1)


def test_a_decision_prints_as_a_table():
    assert str(Deep().plan(Counter(), Counter().initial_state())).splitlines() == [
        "Plays 1, value 0.500, 7 iterations",
        "  move  visits  policy  value  then",
        "  1     4       75.0%   0.500  1 1",
        "  0     3       25.0%   0.000  1 1",
    ]


def test_an_agent_that_does_not_search_lists_its_own_legal_moves():
    game = Bids()
    decision = framework.make("planner", "random").plan(game, game.initial_state(), player=0)
    assert {(move.name, move.share, move.visits) for move in decision.moves} == {("0", 0.5, 0), ("1", 0.5, 0)}
    assert decision.variation == (decision.action,)


@pytest.mark.parametrize(("depth", "width", "boxes"), [(1, 4, 2), (2, 4, 6), (3, 2, 14), (9, 1, 3)])
def test_a_tree_is_drawn_to_the_chosen_depth_and_width(depth, width, boxes):
    names = texts(Deep().plan(Marked(), Marked().initial_state()).tree(depth, width))
    assert (len(names), names[0]) == (boxes, "<b>b0")


def test_a_tree_needs_a_depth():
    with pytest.raises(UsageError, match="at least 1"):
        Decision(0).tree(0)


def test_a_notebook_gets_the_board_and_the_table_with_names_as_text():
    html = Deep().plan(Marked(), Marked().initial_state())._repr_html_()
    assert "<svg" in html and "&lt;b&gt;b0" in html and "<b>b0" not in html


def test_a_language_models_moves_are_its_candidates():
    env = framework.make("env", "sums")
    decision = framework.make("planner", "mctsr", model="scripted").plan(env, env.initial_state())
    best, chosen = decision.moves[0], decision.attempt.chosen
    assert (best.action, best.name, best.value) == (chosen.text, chosen.final, chosen.quality)
    assert {move.action for move in decision.moves} == {own.text for own in decision.attempt.candidates}
