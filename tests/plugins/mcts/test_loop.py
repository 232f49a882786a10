"""What the search believes, against exact values."""

from dataclasses import replace
from functools import cache
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import CHANCE
from framework.plugins.mcts.tree import MAX_DEPTH

from .worlds import DRAW, LOSS, WIN, Graph, InPython, Move, NoisyGraph, every_planner, plan, played

GUESS_THE_COIN = {
    "start": (0, [Move((0,), "coin"), Move((0.3,))]),
    "coin": (CHANCE, [Move((0,), "heads", 0.5), Move((0,), "tails", 0.5)]),
    "heads": (0, [Move((1,)), Move((-1,))]),
    "tails": (0, [Move((-1,)), Move((1,))]),
}


@every_planner
@pytest.mark.parametrize(("next_mover", "best"), [(0, 0), (1, 1)])
def test_values_follow_the_mover_and_not_the_depth(name, next_mover, best):
    game = Graph(
        {"start": (0, [Move(DRAW, "next"), Move(DRAW)]), "next": (next_mover, [Move(WIN), Move(LOSS)])}
    )
    assert plan(name, game, iterations=200).action == best


@every_planner
def test_a_cycle_is_worth_its_discounted_sum_up_to_the_move_limit(name):
    loop = Graph(
        {"start": (0, [Move((1,), "back")]), "back": (0, [Move((1,), "start")])}, discount=0.9, move_limit=50
    )
    assert plan(name, loop, iterations=100).value == pytest.approx(9.948, abs=5e-4)


def test_the_move_limit_counts_the_moves_already_made():
    loop = Graph({"start": (0, [Move((1,), "start")])}, move_limit=5)
    assert plan("uct", loop, played(loop, "0", "0"), iterations=20).value == 3


def test_a_playout_takes_over_below_the_deepest_path():
    limit = MAX_DEPTH + 5
    loop = Graph({"start": (0, [Move((1,), "start")])}, move_limit=limit)
    assert plan("uct", loop, iterations=limit).value == limit


def test_a_fast_playout_does_not_run_past_the_move_limit():
    game = framework.make("env", "connect_four")
    late = replace(game.initial_state(), moves=game.move_limit - 6)  # too few for anyone to win
    assert {plan("uct", game, late, seed, iterations=1).value for seed in range(30)} == {0}


def test_a_fast_playout_is_not_used_under_a_discount():
    game = framework.make("env", "tic_tac_toe")
    game.discount = 0.5
    values = {abs(plan("uct", game, seed=seed, iterations=1).value) for seed in range(100)}
    assert values == {0, *(0.5**moves for moves in range(4, 9))}


@every_planner
@pytest.mark.parametrize("kind", [Graph, NoisyGraph])
def test_a_bad_gamble_is_declined(name, kind):
    gamble = (CHANCE, [Move((1,), odds=0.25), Move((-1,), odds=0.75)])
    decision = plan(name, kind({"start": (0, [Move((0,), "gamble"), Move((0,))]), "gamble": gamble}))
    assert (decision.action, decision.value) == (1, 0)
    forced = plan(name, kind({"start": (0, [Move((0,), "gamble")]), "gamble": gamble}))
    assert forced.value == pytest.approx(-0.5, abs=0.1)


@every_planner
@pytest.mark.parametrize("game", [Graph(GUESS_THE_COIN), NoisyGraph(GUESS_THE_COIN, keyed=True)])
def test_a_later_choice_may_depend_on_the_outcome(name, game):
    decision = plan(name, game, exploration=2)
    assert decision.action == 0
    assert decision.value > 0.85


def test_noise_without_keys_may_change_the_mover_and_the_legal_moves():
    game = NoisyGraph(
        {
            "start": (0, [Move(DRAW, "coin")]),
            "coin": (CHANCE, [Move(DRAW, then, 0.25) for then in ("few", "many", "theirs", "end")]),
            "few": (0, [Move(WIN)]),
            "many": (0, [Move(LOSS), Move(LOSS), Move(WIN)]),
            "theirs": (1, [Move(LOSS), Move(LOSS), Move(WIN)]),
        }
    )
    assert plan("uct", game, iterations=3000).value == pytest.approx(0.25, abs=0.06)


def test_outcomes_beyond_the_most_that_a_move_keeps_still_count():
    outcomes = [Move((index / 1000,), "last", 1 / 1000) for index in range(1000)]
    game = Graph({"start": (0, [Move((0,), "die")]), "die": (CHANCE, outcomes), "last": (0, [Move((1,))])})
    assert plan("uct", game, iterations=800).value == pytest.approx(1.5, abs=0.04)


@every_planner
def test_each_of_three_players_serves_itself(name):
    game = Graph(
        {
            "start": (0, [Move((0, 0, 0), "second"), Move((0.2, 0, 0))]),
            "second": (1, [Move((0, 0, 0), "third"), Move((-1, 0.2, 1))]),
            "third": (2, [Move((1, 1, 1)), Move((-1, -1, 0))]),
        }
    )
    assert plan(name, game, exploration=2).action == 0


@pytest.mark.parametrize(("discount", "best"), [(0, 0), (0.4, 0), (0.9, 1)])
def test_the_discount_decides_between_now_and_later(discount, best):
    positions = {"start": (0, [Move((0.5,)), Move((0,), "later")]), "later": (0, [Move((1,))])}
    decision = plan("uct", Graph(positions, discount=discount), iterations=100)
    assert (decision.action, decision.value) == (best, pytest.approx(max(0.5, discount)))


@st.composite
def small_games(draw):
    rewards = st.integers(-4, 4).map(lambda eighths: (eighths / 8,))
    names, positions = ["start", "a", "b", "c", "d", "end"], {}
    for index, name in enumerate(names[:-1]):
        moves = draw(
            st.lists(st.builds(Move, rewards, st.sampled_from(names[index + 1 :])), min_size=1, max_size=3)
        )
        mover = draw(st.sampled_from([0, CHANCE])) if index else 0
        positions[name] = (mover, [move._replace(odds=1 / len(moves)) for move in moves])
    return Graph(positions, discount=draw(st.sampled_from([1, 0.5])))


@given(small_games())
def test_the_value_approaches_expectimax(game):
    exact = [game.worth(move) for move in game.positions["start"][1]]
    decision = plan("sh", game, iterations=3000, exploration=0.5)
    assert decision.value == pytest.approx(max(exact), abs=0.1)
    assert exact[decision.action] == pytest.approx(max(exact), abs=0.1)


def test_one_iteration_is_one_uniformly_random_game():
    game, planner = framework.make("env", "tic_tac_toe"), framework.make("planner", "uct", iterations=1)
    decisions = [planner.plan(game, game.initial_state(), seed) for seed in range(9000)]
    assert fmean(decision.value for decision in decisions) == pytest.approx((737 - 363) / 1260, abs=0.03)
    for cell in range(9):
        assert sum(decision.action == cell for decision in decisions) == pytest.approx(1000, abs=105)


@every_planner
def test_tic_tac_toe_is_played_perfectly_after_any_one_or_two_moves(name):
    game, planner = framework.make("env", "tic_tac_toe"), framework.make("planner", name, iterations=10_000)

    @cache
    def first_players_value(position):
        mover, values = game.mover(position), []
        if mover == framework.NOBODY:
            return 0
        for action in game.legal(position, mover):
            after, rewards = game.apply(position, action, 0)
            values.append(rewards[0] + first_players_value(after))
        return (max, min)[mover](values)

    openings = [game.step(game.initial_state(), cell) for cell in range(9)]
    replies = [game.step(state, cell) for state in openings for cell in game.legal_actions(state)]
    for state in openings + replies:
        after = game.step(state, planner.plan(game, state).action)
        assert first_players_value(after.position) == first_players_value(state.position)


@every_planner
def test_a_winning_first_stone_is_swapped(name):
    game = framework.make("env", "hex", size=3)
    state = played(game, "b2")
    decision = plan(name, game, state, iterations=20_000)
    assert game.action_name(state, decision.action) == "swap"
    assert decision.value > 0.5


def test_the_gridworlds_best_path_is_found_with_default_settings():
    world = framework.make("env", "gridworld")
    state = world.initial_state()
    while not world.is_over(state):
        state = world.step(state, plan("uct", world, state).action)
    assert state.returns[0] == pytest.approx(0.96)
    assert plan("uct", world, iterations=300_000).value == pytest.approx(0.69461, abs=0.005)


@every_planner
def test_rules_in_python_give_the_same_decision_as_compiled_ones(name):
    world = framework.make("env", "gridworld")
    assert plan(name, InPython(world), iterations=200) == plan(name, world, iterations=200)
