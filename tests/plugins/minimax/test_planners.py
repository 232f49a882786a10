"""Both planners on the compiled board games."""

import itertools
import json
import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python.algorithms.minimax import alpha_beta_search

from framework import UsageError, in_threads, make
from framework.plugins.minimax import planners

PLANNERS = ("minimax", "alpha_beta")


def after_random_moves(env, moves, seed):
    """The last unfinished state within that many moves, and the actions that led there."""
    rng, state, actions = random.Random(seed), env.initial_state(), []
    for _ in range(moves):
        action = rng.choice(env.legal_actions(state))
        if env.is_over(following := env.step(state, action)):
            break
        state, actions = following, [*actions, action]
    return state, actions


@pytest.mark.parametrize(
    ("game", "options", "value"),
    [
        ("tic_tac_toe", {}, 0),
        ("tic_tac_toe", {"rows": 3, "columns": 4, "k": 3}, 1),
        ("tic_tac_toe", {"rows": 4, "columns": 4, "k": 3}, 1),
        ("tic_tac_toe", {"rows": 3, "columns": 4, "k": 4}, 0),
        ("tic_tac_toe", {"rows": 4, "columns": 4, "k": 4}, 0),
        ("connect_four", {"rows": 4, "columns": 4}, 0),
        ("connect_four", {"rows": 4, "columns": 5}, 0),
        ("connect_four", {"rows": 5, "columns": 4}, 0),
    ],
)
def test_alpha_beta_gives_the_known_values(game, options, value):
    env = make("env", game, **options)
    decision = make("planner", "alpha_beta", depth=20).plan(env, env.initial_state())
    assert (decision.value, decision.solved) == (value, True)


def test_minimax_walks_the_whole_tree_of_tic_tac_toe():
    env = make("env", "tic_tac_toe")
    decision = make("planner", "minimax", depth=9).plan(env, env.initial_state())
    assert (decision.value, decision.iterations + 1, decision.solved) == (0, 549_946, True)


def test_alpha_beta_is_right_in_every_position_of_tic_tac_toe():
    env, planner = make("env", "tic_tac_toe"), make("planner", "alpha_beta")
    known = {}

    def endings(state):
        """The first player's value, then how many games from here are won, drawn and lost."""
        if (cells := env.render(state)) not in known:
            if env.is_over(state):
                known[cells] = (state.returns[0], *(state.returns[0] == result for result in (1, 0, -1)))
                return known[cells]
            moves = {action: endings(env.step(state, action)) for action in env.legal_actions(state)}
            values, *counts = zip(*moves.values(), strict=True)
            decision, sign = planner.plan(env, state), 1 - 2 * env.player(state)
            best = sign * max(sign * value for value in values)
            assert sign * decision.value == moves[decision.action][0] == best
            known[cells] = (best, *map(sum, counts))
        return known[cells]

    value, won, drawn, lost = endings(env.initial_state())
    assert (value, won, drawn, won + drawn + lost, len(known)) == (0, 131_184, 46_080, 255_168, 5_478)


@pytest.mark.parametrize("seed", range(12))
def test_endgames_of_connect_four_agree_with_openspiel(seed):
    env, game = (
        make("env", "connect_four", rows=4, columns=5),
        pyspiel.load_game("connect_four(rows=4,columns=5)"),
    )
    state, actions = after_random_moves(env, 9, seed)
    theirs = game.new_initial_state()
    for action in actions:
        theirs.apply_action(action)
    decision = make("planner", "alpha_beta").plan(env, state)
    assert decision.value == alpha_beta_search(game, theirs)[0]
    kept = alpha_beta_search(game, theirs.child(decision.action), maximizing_player_id=env.player(state))
    assert kept[0] == decision.value


@given(st.integers(0, 30), st.integers(0, 1000), st.integers(1, 6))
def test_both_give_the_same_value_at_the_same_depth(moves, seed, depth):
    env = make("env", "connect_four")
    state, _ = after_random_moves(env, moves, seed)
    plain, pruned = (make("planner", name, depth=depth).plan(env, state) for name in PLANNERS)
    assert plain.value == pruned.value


@pytest.mark.parametrize(
    ("game", "options", "depth"), [("hex", {"size": 3}, 9), ("amazons", {}, 3), ("reversi", {"size": 4}, 12)]
)
@pytest.mark.parametrize("moves", [0, 1, 2, 5])
def test_swaps_double_moves_and_passes_give_both_the_same_value(game, options, depth, moves):
    env = make("env", game, **options)
    state, _ = after_random_moves(env, moves, seed=moves)
    plain, pruned = (make("planner", name, depth=depth).plan(env, state) for name in PLANNERS)
    assert plain.value == pruned.value


@pytest.mark.parametrize(("swap", "value"), [(False, 1), (True, -1)])
def test_the_swap_turns_hex_from_a_first_to_a_second_player_win(swap, value):
    env = make("env", "hex", size=4, swap=swap)
    assert make("planner", "alpha_beta", depth=17).plan(env, env.initial_state()).value == value


def test_the_study_plays_both_opponents_on_three_boards(command, tmp_path):
    finished = command("experiment=tic_tac_toe_study", "evaluator.games=2", "wandb.mode=disabled")
    assert finished.returncode == 0, finished.stderr
    results = [json.loads(path.read_text()) for path in tmp_path.glob("outputs/*/*/result.json")]
    jobs = {(own["config"]["env"]["columns"], own["config"]["opponent"]["name"]) for own in results}
    assert jobs == set(itertools.product((3, 4, 5), PLANNERS))
    assert all(own["metrics"]["opponent_seconds_per_move"] > 0 for own in results)


def test_alpha_beta_needs_a_hundredth_of_the_positions():
    env = make("env", "connect_four")
    plain, pruned = (make("planner", name, depth=7).plan(env, env.initial_state()) for name in PLANNERS)
    assert plain.iterations == sum(7**depth for depth in range(1, 7)) + 823_536
    assert pruned.iterations < plain.iterations / 100


@pytest.mark.parametrize("name", PLANNERS)
class TestEitherPlanner:
    @pytest.mark.parametrize("iterations", [1, 2, 7, 8, 100, 12_345])
    def test_any_budget_is_spent_exactly_and_gives_a_legal_move(self, name, iterations):
        env = make("env", "connect_four")
        state, _ = after_random_moves(env, 4, seed=1)
        decision = make("planner", name, iterations=iterations).plan(env, state)
        assert decision.iterations == iterations
        assert list(decision.policy) == env.legal_actions(state)
        assert decision.policy[decision.action] == sum(decision.policy.values()) == 1

    def test_a_win_in_one_ends_the_search(self, name):
        env = make("env", "connect_four")
        state = env.initial_state()
        for column in "515252":
            state = env.step(state, env.parse_action(state, column))
        decision = make("planner", name).plan(env, state)
        assert (env.action_name(state, decision.action), decision.value, decision.iterations) == ("5", 1, 7)

    @pytest.mark.parametrize("seconds", [1e-9, 0.05, 1.0])
    def test_seconds_alone_are_kept_by_a_clock_that_counts_positions(self, name, seconds, monkeypatch):
        env, planner = make("env", "connect_four"), make("planner", name, seconds=seconds)
        monkeypatch.setattr(
            "framework.plugins.minimax.planners.perf_counter",
            lambda: planner._kept.memory.search[0]["nodes"] / 2.5e6,
        )
        decision = planner.plan(env, env.initial_state())
        assert decision.iterations == pytest.approx(seconds * 2.5e6, abs=2)
        assert decision.action in range(7)

    def test_earlier_searches_and_other_threads_change_nothing(self, name):
        env = make("env", "connect_four")
        states = [after_random_moves(env, moves, seed=moves)[0] for moves in range(16)] * 2
        alone = [make("planner", name, iterations=20_000).plan(env, state) for state in states]
        shared = pickle.loads(pickle.dumps(make("planner", name, iterations=20_000)))
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(lambda state: shared.plan(env, state), states)) == alone

    def test_an_endless_search_in_a_worker_stops_when_the_run_does(self, name, monkeypatch):
        env, planner = make("env", "connect_four"), make("planner", name, depth=42)
        slices, under_way, advance = itertools.count(), threading.Event(), planners.advance

        def counted(*arguments):
            if next(slices) == 3:
                under_way.set()
            return advance(*arguments)

        def work(searches):
            return planner.plan(env, env.initial_state()) if searches else under_way.wait()

        monkeypatch.setattr(planners, "advance", counted)
        with closing(in_threads(work, [False, True], 2)) as outcomes:
            assert next(outcomes)
        assert not [thread for thread in threading.enumerate() if "ThreadPool" in thread.name]

    def test_the_defaults_never_lose_tic_tac_toe(self, name, run):
        metrics = run("env=tic_tac_toe", f"planner={name}", "evaluator.games=20").metrics
        assert metrics["losses"] == 0
        assert metrics["wins"] >= 15

    @pytest.mark.parametrize("option", [{"depth": 0}, {"depth": 501}, {"iterations": 0}, {"seconds": 0}])
    def test_a_budget_out_of_range_is_refused(self, name, option):
        with pytest.raises(UsageError, match=f"planner.{next(iter(option))}"):
            make("planner", name, **option)
