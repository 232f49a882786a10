import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

from framework import CHANCE, Agent, Decision, UsageError, make
from framework.plugins.tabular import model
from framework.plugins.tabular.state_count import has_more_states_than
from tests.plugins.tabular.helpers import (
    END,
    GAMBLE,
    MOVING_TWICE,
    Graph,
    exploit,
    first_decision,
    first_values,
    learner,
    play,
)


def solve(env):
    return learner("value_iteration").train(env)


class Script(Agent):
    """Plays `rule(key, player)`, a probability per action."""

    samples_policy = True

    def __init__(self, rule):
        self.rule = rule

    def decide(self, env, state, player, seed):
        return Decision(0, dict(enumerate(self.rule(env.key(state.position, player), player))))


def test_the_gridworld_has_its_known_values():
    assert first_values(solve(make("env", "gridworld"))) == pytest.approx(
        [0.69461, 0.615149, -1.01, 0.615149]
    )


def test_tic_tac_toe_is_solved_in_all_its_states():
    env = make("env", "tic_tac_toe")
    agent = solve(env)
    assert agent.table.used["rows"] == 5478 - 958
    assert set(exploit(env, agent).values()) == {0}


def test_chance_a_second_move_and_cycles_are_valued_exactly():
    assert first_values(solve(Graph(GAMBLE))) == [-0.5, 0]
    assert first_values(solve(Graph(MOVING_TWICE, players=2))) == [0, 1]
    loop = Graph({0: (0, {0: (1, [1])}), 1: (0, {0: (0, [1])})}, discount=0.9)
    assert first_values(solve(loop)) == pytest.approx([10])


def test_chance_may_repeat_for_ever():
    throws = {0: (0, {0: (1, [0])}), 1: (CHANCE, {0: (1, [1], 0.5), 1: (END, [1], 0.5)})}
    assert first_values(solve(Graph(throws))) == pytest.approx([2])


def test_free_moves_do_not_make_the_policy_dawdle():
    env = make("env", "gridworld", discount=1, step_reward=0)
    assert play(env, solve(env)) == 1


@given(st.integers(0, 10**6))
def test_values_are_those_of_a_linear_program(seed):
    from scipy.optimize import linprog

    rng, states = np.random.default_rng(seed), 4
    odds, rewards = rng.dirichlet(np.ones(states), 2 * states), rng.normal(size=2 * states)
    nodes = {s: (0, {a: (states + 2 * s + a, [rewards[2 * s + a]]) for a in range(2)}) for s in range(states)}
    nodes |= {
        states + n: (CHANCE, {s: (s, [0], row[s]) for s in range(states)}) for n, row in enumerate(odds)
    }
    env = Graph(nodes, discount=0.7)
    program = linprog(
        np.ones(states), 0.7 * odds - np.eye(states).repeat(2, 0), -rewards, bounds=(None, None)
    )
    assert first_decision(env, solve(env)).value == pytest.approx(program.x[0])


def test_what_cannot_be_solved_is_refused(monkeypatch):
    monkeypatch.setattr(model, "ROOMS", model.ROOMS[:1])
    monkeypatch.setattr(model, "MAX_SWEEPS", 100)
    with pytest.raises(UsageError, match="too large to solve exactly"):
        solve(make("env", "connect_four"))
    with pytest.raises(UsageError, match="Lower its discount"):
        solve(make("env", "gridworld", map=["S#G"], discount=1))
    with pytest.raises(UsageError, match="not settled after 100 sweeps"):
        solve(Graph({0: (0, {0: (1, [1])}), 1: (0, {0: (0, [2])})}))
    with pytest.raises(UsageError, match="Let CHANCE choose"):
        solve(Graph(MOVING_TWICE, players=2, reset=lambda seed: seed % 2))


def test_random_play_shows_which_games_are_too_large_and_wrongs_none():
    assert has_more_states_than(2**21, make("env", "connect_four"))
    assert has_more_states_than(100, make("env", "tic_tac_toe"))
    for name in ("tic_tac_toe", "soccer", "gridworld"):
        env = make("env", name)
        assert not has_more_states_than(len(model.build_model(env).states), env)


PICK, DELIVER, WAIT = np.eye(3)


def robot(share):
    """Delivers what it holds and picks any bar, but at the start only with this probability."""

    def rule(key, player):
        if key == 0b001:
            return share * PICK + (1 - share) * WAIT
        return DELIVER if key & (0b100 >> player) else PICK if key & 0b001 else WAIT

    return Script(rule)


def test_the_factory_has_its_known_values():
    env = make("env", "factory")
    names = ("value_player_0", "value_player_1", "exploitability", "exploitability_worst_state")
    for agents, expected in [
        ([make("planner", "random")], [-2.4008, -2.4008, 2.4008, 3.0107]),
        ([make("planner", "fixed", policy="wait")], [0, 0, 0.6, 3.48]),
        ([robot(1), robot(0)], [0.6, 0, 0, 0]),
        ([robot(0), robot(1)], [0, 0.6, 0, 0]),
    ]:
        metrics = exploit(env, *agents)
        assert [metrics[name] for name in names] == pytest.approx(expected, abs=5e-5)


def test_the_factorys_mixed_equilibrium_picks_one_time_in_six():
    env = make("env", "factory")
    metrics = exploit(env, robot(1 / 6))
    assert metrics["exploitability_worst_state"] == metrics["value_player_0"] == 0
    assert exploit(env, robot(1 / 5))["exploitability"] > 0


def test_gains_against_random_tic_tac_toe_are_open_spiels():
    game = pyspiel.load_game("mnk(m=3,n=2,k=2)")
    theirs = exploitability.nash_conv(game, policy.UniformRandomPolicy(game), False, use_cpp_br=True)
    ours = exploit(make("env", "tic_tac_toe", rows=2, k=2), make("planner", "random"))
    assert [ours["gain_player_0"], ours["gain_player_1"]] == pytest.approx(theirs.player_improvements)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 10**6))
def test_gains_in_a_matrix_game_follow_from_its_matrices(rows, columns, seed):
    rng = np.random.default_rng(seed)
    a, b = payoffs = rng.normal(size=(2, rows, columns))
    x, y = mixes = [rng.dirichlet(np.ones(count)) for count in (rows, columns)]
    metrics = exploit(make("env", "matrix_game", payoffs=payoffs.tolist()), Script(lambda key, p: mixes[p]))
    gains = [(a @ y).max() - x @ a @ y, (x @ b).max() - x @ b @ y]
    assert [metrics["gain_player_0"], metrics["gain_player_1"]] == pytest.approx(gains, abs=1e-9)
    assert metrics["exploitability"] == pytest.approx(max(gains), abs=1e-9)


def test_exploitability_is_the_default_where_all_move_at_once(run):
    assert run("env=factory", "planner=random").metrics["exploitability"] == pytest.approx(2.4008, abs=1e-4)
    assert "exploitability" not in run("env=gridworld", "planner=random").metrics


def test_a_search_is_not_mistaken_for_its_visit_shares(run):
    with pytest.raises(UsageError, match="exact probabilities"):
        run("env=gridworld", "planner=uct", "evaluator=exploitability")
