"""Alpha-beta as a solver of the board games, beside plain minimax and published values."""

import csv
import pickle
import random

import pytest

from framework import UsageError, make
from framework.plugins.evaluators import read_positions
from tests.plugins.board_games.play import GAMES


def endgame(env, moves_left, seed):
    """The state so many moves before the end of a random game."""
    rng, states = random.Random(seed), [env.initial_state()]
    while not env.is_over(states[-1]):
        states.append(env.step(states[-1], rng.choice(env.legal_actions(states[-1]))))
    return states[max(0, len(states) - 1 - moves_left)]


def played(env, names):
    state = env.initial_state()
    for name in names:
        state = env.step(state, env.parse_action(state, name))
    return state


@pytest.mark.parametrize("game", sorted(GAMES))
def test_near_the_end_of_every_game_the_solver_agrees_with_minimax(game):
    env, plain, proven = make("env", game), make("planner", "minimax", iterations=300_000), 0
    for seed, moves_left in enumerate((1, 2, 2, 3, 4, 5, 7)):
        state = endgame(env, moves_left, seed)
        truth = plain.plan(env, state)
        assert make("planner", "alpha_beta", depth=truth.depth).plan(env, state).solved or not truth.solved
        if truth.solved:
            decision, proven = make("planner", "alpha_beta", solve=True).plan(env, state), proven + 1
            assert (decision.value, decision.solved) == (truth.value, True)
            proofs = {move.action: move.proof for move in truth.moves}
            assert all(
                None in (move.proof, proofs[move.action]) or move.proof == proofs[move.action]
                for move in decision.moves
            )
    assert proven


@pytest.mark.parametrize("seed", range(6))
def test_endgames_of_reversi_keep_their_value_along_the_variation(seed):
    env = make("env", "reversi")
    state = endgame(env, 10, seed)
    truth = make("planner", "minimax", depth=20).plan(env, state)
    decision, player = make("planner", "alpha_beta", solve=True).plan(env, state), env.player(state)
    assert decision.value == truth.value == {move.action: move.proof for move in truth.moves}[decision.action]
    for action in decision.variation:
        state = env.step(state, action)
    assert env.is_over(state)
    assert state.returns[player] == truth.value


def test_the_published_positions_of_connect_four_are_solved_within_the_budget(reference_data):
    env, file = make("env", "connect_four"), reference_data / "connect_four_middle_medium.csv"
    puzzles, solver = read_positions(env, file, 50), make("planner", "alpha_beta", solve=True)
    decisions = [solver.plan(env, puzzle.state) for puzzle in puzzles]
    for puzzle, decision, row in zip(
        puzzles, decisions, csv.DictReader(file.read_text().splitlines()), strict=False
    ):
        assert (decision.value, decision.solved, decision.action in puzzle.best) == (
            int(row["value"]),
            True,
            True,
        )
    assert sum(decision.iterations for decision in decisions) < 450_000 * len(decisions)


def test_without_solve_the_win_is_the_quickest_and_the_variation_shows_it():
    env = make("env", "tic_tac_toe", rows=4, columns=4, k=3)
    decision = make("planner", "alpha_beta").plan(env, env.initial_state())
    assert (decision.value, decision.depth, len(decision.variation)) == (1, 5, 5)


def test_a_decision_keeps_its_moves_through_later_searches_and_a_pickle():
    env, planner = make("env", "connect_four"), make("planner", "minimax", depth=4)
    decision = planner.plan(env, played(env, "4455"))
    planner.plan(env, env.initial_state())
    moves = pickle.loads(pickle.dumps(decision)).moves
    assert [(move.name, move.proof) for move in moves[:2]] == [("3", 1), ("6", 1)]
    assert [move.value for move in moves] == sorted((move.value for move in moves), reverse=True)
    assert sum(move.visits for move in moves) == decision.iterations


def test_earlier_searches_do_not_change_what_the_solver_does():
    env, solver = make("env", "connect_four"), make("planner", "alpha_beta", solve=True, iterations=30_000)
    states = [endgame(env, 8, seed) for seed in range(12)]
    alone = [
        make("planner", "alpha_beta", solve=True, iterations=30_000).plan(env, state) for state in states
    ]
    shared = [solver.plan(env, state) for state in states]
    assert [(own, own.moves) for own in shared] == [(own, own.moves) for own in alone]


def test_connect_four_offers_a_win_then_a_block_and_last_the_move_under_a_threat():
    env = make("env", "connect_four")

    def order(moves):
        state = played(env, moves)
        ranked = sorted(
            env.legal_actions(state), key=lambda action: -env.move_priority(state.position, action)
        )
        return "".join(env.action_name(state, action) for action in ranked)

    assert order("") == "4352617"
    assert order("171717")[:2] == "17"
    assert order("11227373")[-1] == "4"  # the second player has three in the second row
    with pytest.raises(UsageError, match="not a legal action"):
        env.move_priority(played(env, "111111").position, 0)
