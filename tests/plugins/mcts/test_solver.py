"""Proofs, against minimax."""

import random
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import CHANCE, NOBODY, UsageError

from .worlds import DRAW, LOSS, PLANNERS, WIN, Graph, Move, every_planner, plan, played, visits

PLENTY = 10**7  # iterations, which no proof here needs


@cache
def worth(game, position, action, player):
    """The move's exact value for the player."""
    after, rewards = game.apply(position, action, 0)
    if (mover := game.mover(after)) == NOBODY:
        return rewards[player]
    best = -1
    for reply in game.legal(after, mover):
        if (best := max(best, worth(game, after, reply, mover))) == 1:
            break
    return best if mover == player else -best


def assert_solved(planner, game, state):
    decision = planner.plan(game, state, state.seed)
    exact = {action: worth(game, state.position, action, state.mover) for action in game.legal_actions(state)}
    assert decision.iterations < PLENTY
    assert decision.value == exact[decision.action] == max(exact.values())
    return decision


def solver(name, **options):
    return framework.make("planner", name, **{"iterations": PLENTY, "solver": True, **options})


@pytest.fixture(scope="module")
def tic_tac_toe():
    game = framework.make("env", "tic_tac_toe")
    states, pending = {}, [game.initial_state()]
    while pending:
        if (state := pending.pop()).position not in states:
            states[state.position] = state
            pending += [game.step(state, action) for action in game.legal_actions(state)]
    assert len(states) == 5478
    return game, [state for state in states.values() if not game.is_over(state)]


@every_planner
def test_every_position_of_tic_tac_toe_is_solved(tic_tac_toe, name):
    game, states = tic_tac_toe
    planner = solver(name, reuse=False, iterations=10**5)
    assert all(assert_solved(planner, game, state).iterations < 10**5 for state in states)


@pytest.mark.parametrize("name", ["uct", "grave"])
@pytest.mark.parametrize(
    ("env", "options", "value"),
    [
        ("tic_tac_toe", {"columns": 4}, 1),
        ("hex", {"size": 3, "swap": False}, 1),
        ("hex", {"size": 3, "swap": True}, -1),
        ("tic_tac_toe", {}, 0),
    ],
)
def test_small_games_have_their_known_values_and_end_so(name, env, options, value):
    game, planner = framework.make("env", env, **options), solver(name, reuse=True)
    state = game.initial_state()
    while not game.is_over(state):
        decision = planner.plan(game, state)
        assert decision.value == (value, -value)[state.mover]
        state = game.step(state, decision.action)
    assert state.returns[0] == value


@st.composite
def small_games(draw):
    """Anyone may move twice running."""
    names, positions = ["start", *"abcdefg"], {}
    for index, name in enumerate(names):
        moves = [Move(result) for result in (WIN, DRAW, LOSS)] + 2 * [
            Move(DRAW, then) for then in names[index + 1 :]
        ]
        positions[name] = (
            draw(st.integers(0, 1)),
            draw(st.lists(st.sampled_from(moves), min_size=1, max_size=6)),
        )
    return Graph(positions, win_lose_draw=True)


@every_planner
@given(game=small_games(), reuse=st.booleans(), rng=st.randoms(use_true_random=True))
def test_random_games_are_solved_from_move_to_move(name, game, reuse, rng):
    planner, state = solver(name, reuse=reuse, megabytes=10), game.initial_state()
    while not game.is_over(state):
        action = assert_solved(planner, game, state).action
        state = game.step(state, rng.choice([action, action, *game.legal_actions(state)]))


@pytest.mark.parametrize("reuse", [False, True])
def test_a_proven_win_is_won_in_a_game_with_cycles(reuse):
    positions = {
        "start": (0, [Move(DRAW, "back"), Move(DRAW, "on")]),
        "back": (1, [Move(DRAW, "start")]),
        "on": (1, [Move(DRAW, "last")]),
        "last": (0, [Move(DRAW, "back"), Move(WIN)]),
    }
    game, planner = Graph(positions, win_lose_draw=True, move_limit=9), solver("grave", reuse=reuse)
    for seed in range(30):
        state = game.initial_state(seed)
        while not game.is_over(state):
            state = game.step(state, planner.plan(game, state, state.seed).action)
        assert state.returns == WIN


@every_planner
def test_a_lost_game_is_prolonged(name):
    game = framework.make("env", "tic_tac_toe")
    state = played(game, "b2", "b1", "a1")  # blocking c3 loses too, but later
    decisions = [solver(name).plan(game, state, seed) for seed in range(20)]
    assert {(game.action_name(state, one.action), one.value) for one in decisions} == {("c3", -1)}


@every_planner
def test_proven_moves_are_not_sampled_again_and_a_sure_draw_beats_a_likely_loss(name):
    positions = {
        "start": (0, [Move(LOSS), Move(DRAW), Move(DRAW, "0")]),
        **{str(depth): (0, [Move(DRAW, str(depth + 1))] * 2) for depth in range(12)},
        "12": (0, [Move(LOSS)]),
    }
    decision = plan(name, Graph(positions, win_lose_draw=True), solver=True, iterations=100)
    assert (decision.action, decision.value, visits(decision)) == (1, 0, {0: 1, 1: 1, 2: 98})


@every_planner
def test_an_untried_move_beats_a_proven_loss(name):
    game = Graph({"start": (0, [Move(LOSS), Move(DRAW)])}, win_lose_draw=True)
    assert {plan(name, game, seed=seed, solver=True, iterations=1).action for seed in range(20)} == {1}


@every_planner
def test_the_move_limit_proves_nothing_and_hides_the_wins_beyond_it(name):
    positions = {"start": (0, [Move(DRAW, "next")]), "next": (0, [Move(WIN)])}
    game = Graph(positions, win_lose_draw=True, move_limit=2)
    within, beyond = (
        plan(name, game, replace(game.initial_state(), moves=moves), solver=True, iterations=50)
        for moves in (0, 1)
    )
    assert (within.value, within.iterations, beyond.value, beyond.iterations) == (1, 2, 0, 50)


def test_a_full_tree_proves_nothing_false():
    game, rng = framework.make("env", "connect_four", rows=4, columns=4), random.Random(0)
    for name in PLANNERS:
        planner, state = solver(name, iterations=20_000, megabytes=1, reuse=True), game.initial_state()
        while not game.is_over(state):
            decision = planner.plan(game, state)
            if decision.iterations < 20_000 and state.moves > 5:
                assert decision.value == worth(game, state.position, decision.action, state.mover)
            state = game.step(state, rng.choice([decision.action] * 9 + game.legal_actions(state)))


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"win_lose_draw": False}, "win, lose or draw"),
        ({"chance": True}, "chance"),
        ({"discount": 0.9}, "discount"),
    ],
)
def test_where_proofs_would_be_unsound_the_solver_is_refused_and_grave_goes_without(facts, reason):
    positions = {"start": (0, [Move(DRAW, "coin"), Move(DRAW)]), "coin": (1, [Move(WIN), Move(LOSS)])}
    if "chance" in facts:
        positions["coin"] = (CHANCE, [Move(WIN, odds=0.25), Move(LOSS, odds=0.75)])
    game = Graph(positions, **{"win_lose_draw": True, **facts})
    for name in ("uct", "grave"):
        with pytest.raises(UsageError, match=f"solver=true .* {reason}"):
            plan(name, game, solver=True)
    decision = plan("grave", game)
    assert (decision.action, decision.iterations) == (1, 1000)
