import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import CHANCE, UsageError
from framework.compiled import Batch
from framework.plugins.mcts.loop import ILLEGAL
from tests.plugins.mcts.worlds import Graph, InPython, Move, NoisyGraph, plan, played, visits

both_planners = pytest.mark.parametrize("name", ["puct", "gumbel"])


class Observed(Graph):
    """A position is observed as its number."""

    observation_shape = (1,)

    def __init__(self, positions, legal=None, **facts):
        super().__init__(positions, **facts)
        self.allowed = legal

    def legal(self, position, player):
        return self.allowed or super().legal(position, player)

    def observe(self, position, player):
        return np.array([self.key(position, player)], np.float32)


class Lookup:
    """A network with a row of logits and a value for each position."""

    def __init__(self, logits, values):
        self.logits, self.values, self.batches = np.array(logits, float), np.array(values, float), []

    def evaluate(self, observations):
        self.batches.append(len(observations))
        rows = observations[:, 0].astype(int)
        return self.logits[rows], self.values[rows]

    def check(self, env):
        pass


def guided(name, network, **options):
    return framework.make("planner", name, **options).guided_by(network)


def arms(rewards, **facts):
    return Observed({"start": (0, [Move((reward,)) for reward in rewards])}, **facts)


def search_many(planner, env, count):
    forest, slots = planner.new_forest(env, count), np.arange(count)
    return forest.search(Batch(env, range(count)), slots, slots, planner.options.iterations)


def binary_tree(depth, rng):
    """Two players alternate over `depth` moves. Position n leads to 2n + 1 and 2n + 2."""
    inner = 2**depth - 1
    results = rng.choice([-1.0, 0.0, 1.0], 2 * inner + 1)

    def move(to):
        return Move((0, 0), str(to)) if to < inner else Move((results[to], -results[to]))

    positions = {
        str(n or "start"): ((n + 1).bit_length() % 2 ^ 1, [move(2 * n + 1), move(2 * n + 2)])
        for n in range(inner)
    }
    network = Lookup(rng.normal(size=(inner, 2)), rng.uniform(-1, 1, inner))
    return Observed(positions, win_lose_draw=True), network


def test_gumbel_picks_at_the_prior_when_values_are_equal():
    logits = np.zeros((1, 81))
    logits[0, [3, 40, 80]] = np.log([0.7, 0.2, 0.1])
    planner = guided("gumbel", Lookup(logits, [0]), iterations=8)
    outcomes, policies = search_many(planner, arms([0] * 81, legal=[3, 40, 80]), 10_000)
    picks = Counter(outcomes["action"].tolist())
    assert [picks[action] / 10_000 for action in (3, 40, 80)] == pytest.approx([0.7, 0.2, 0.1], abs=0.02)
    assert policies[0, [3, 40, 80]] == pytest.approx([0.7, 0.2, 0.1])
    assert (policies[0] == ILLEGAL).sum() == 78


def test_an_illegal_move_with_a_huge_logit_leaves_the_prior_whole():
    env = arms([0, 0, 0], legal=[1, 2])
    decision = guided("gumbel", Lookup([[1000, 0, 0]], [0]), iterations=4).plan(env, env.initial_state())
    assert decision.policy == pytest.approx({1: 0.5, 2: 0.5})


def test_gumbel_halves_eight_arms_as_sequential_halving_does():
    planner = guided("gumbel", Lookup([[0] * 8], [0]), iterations=24, explore=False)
    forest = planner.new_forest(env := arms(np.linspace(0, 1, 8)), 1)
    outcomes, _ = forest.search(Batch(env, [0]), np.arange(1), np.arange(1), 24)
    children = forest.trees.nodes[0, 1:9]
    assert children["visits"][np.argsort(-children["label"])].tolist() == [7, 7, 3, 3, 1, 1, 1, 1]
    assert outcomes["action"][0] == 7


def test_gumbel_gives_the_policies_and_moves_of_mctx():
    """With two moves, both schedules of halving alternate, so every simulation must agree."""
    mctx, jax = pytest.importorskip("mctx"), pytest.importorskip("jax")
    games = [binary_tree(9, np.random.default_rng(seed)) for seed in range(12)]
    logits = jax.numpy.array([network.logits for _, network in games])
    values = jax.numpy.array([network.values for _, network in games])
    rows = np.arange(len(games), dtype=np.int32)

    def step(parameters, key, action, position):
        after = 2 * position + 1 + action
        output = mctx.RecurrentFnOutput(
            reward=0.0 * rows,
            discount=0.0 * rows - 1,
            prior_logits=logits[rows, after],
            value=values[rows, after],
        )
        return output, after

    root = mctx.RootFnOutput(prior_logits=logits[:, 0], value=values[:, 0], embedding=0 * rows)
    theirs = mctx.gumbel_muzero_policy(None, jax.random.key(0), root, step, 16, gumbel_scale=0.0)
    worth = theirs.search_tree.summary().qvalues.tolist()
    for row, (env, network) in enumerate(games):
        planner = guided("gumbel", network, iterations=16, explore=False, full=True, least_spread=1e-8)
        ours = planner.plan(env, env.initial_state())
        assert list(ours.policy.values()) == pytest.approx(theirs.action_weights[row].tolist(), abs=1e-4)
        assert ours.action == theirs.action[row]
        assert ours.value == pytest.approx(worth[row][ours.action], abs=1e-5)


def test_puct_visits_equal_moves_in_proportion_to_the_prior():
    env = arms([0, 0, 0])
    planner = guided("puct", Lookup(np.log([[0.7, 0.2, 0.1]]), [0]), iterations=1000)
    assert list(visits(planner.plan(env, env.initial_state())).values()) == pytest.approx(
        [700, 200, 100], abs=2
    )


@pytest.mark.parametrize("moves", [2, 20])
def test_puct_explores_with_a_quarter_of_dirichlet_noise(moves):
    planner = guided("puct", Lookup([[0] * moves], [0]), iterations=1, explore=True)
    forest, slots = planner.new_forest(env := arms([0] * moves), 2000), np.arange(2000)
    forest.search(Batch(env, range(2000)), slots, slots, 1)
    noise = (forest.trees.nodes["prior"][:, 1 : moves + 1] - 0.75 / moves) / 0.25
    assert noise.sum(1) == pytest.approx(1, abs=1e-4)
    assert noise.var() == pytest.approx((1 - 1 / moves) / moves / 11, rel=0.08)


def test_an_exploring_puct_draws_its_first_moves_by_their_visits():
    planner = guided("puct", Lookup(np.log([[0.8, 0.2]]), [0]), iterations=10, explore=True)
    outcomes, policies = search_many(planner, arms([0, 0]), 2000)
    assert outcomes["action"].mean() == pytest.approx(policies[:, 1].mean(), abs=0.03)


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_a_leaf_mixes_the_network_with_a_playout(share):
    positions = {"start": (0, [Move((0, 0), "reply")]), "reply": (1, [Move((1, -1))])}
    env = Observed(positions, win_lose_draw=True)
    planner = guided("puct", Lookup([[0], [0]], [0, 0.6]), iterations=1, playout_share=share)
    assert planner.plan(env, env.initial_state()).value == pytest.approx(share - (1 - share) * 0.6)


@both_planners
def test_a_second_move_of_the_same_player_keeps_its_sign(name):
    positions = {
        "start": (0, [Move((0, 0), "again"), Move((0, 0))]),
        "again": (0, [Move((1, -1)), Move((-1, 1))]),
    }
    env = Observed(positions, win_lose_draw=True)
    assert plan(name, env, iterations=200).action == 0
    planner = guided(name, Lookup(np.zeros((2, 2)), [0, 0.9]), iterations=2, explore=False)
    assert planner.plan(env, env.initial_state()).action == 0


@both_planners
@pytest.mark.parametrize("kind", [Graph, NoisyGraph])
def test_a_bad_gamble_is_declined(name, kind):
    positions = {
        "start": (0, [Move((0,), "gamble"), Move((0,))]),
        "gamble": (CHANCE, [Move((1,), odds=0.25), Move((-1,), odds=0.75)]),
    }
    assert plan(name, kind(positions), iterations=400).action == 1


@both_planners
def test_a_cycle_is_worth_its_discounted_sum(name):
    positions = {"start": (0, [Move((1,), "other")]), "other": (0, [Move((1,), "start")])}
    decision = plan(name, Graph(positions, discount=0.9, move_limit=50), iterations=100)
    assert decision.value == pytest.approx(9.948, abs=1e-3)


@both_planners
@given(seed=st.integers(0, 2**32), iterations=st.integers(1, 40))
def test_a_tree_in_a_forest_grows_as_it_would_alone(name, seed, iterations):
    env, network = binary_tree(4, np.random.default_rng(seed))
    planner = guided(name, network, iterations=iterations, explore=True)
    outcomes, policies = search_many(planner, env, 5)
    assert network.batches[0] == 5
    assert len(network.batches) <= iterations + 1
    for tree in range(5):
        alone = planner.plan(env, env.initial_state(), tree)
        assert (alone.action, alone.value) == outcomes[tree].item()
        assert list(alone.policy.values()) == policies[tree].tolist()
        assert (alone.iterations, sum(alone.policy.values())) == (iterations, pytest.approx(1))


@both_planners
def test_without_a_network_it_blocks_a_threat_on_compiled_and_plain_rules(name):
    game = framework.make("env", "connect_four")
    for env in (game, InPython(game)):
        state = env.initial_state()
        for column in (0, 6, 0, 6, 0):
            state = env.step(state, column)
        assert plan(name, env, state, iterations=600).action == 0


@both_planners
def test_a_full_tree_and_a_clock_still_give_a_good_move(name):
    game = framework.make("env", "connect_four")
    state = played(game, *"17171")
    assert plan(name, game, state, iterations=30_000, megabytes=1).action == 0
    assert plan(name, game, state, seconds=0.01).iterations > 0


def test_a_network_that_gives_nan_still_leads_to_a_legal_move():
    env = arms([0, 0, 0], legal=[1, 2])
    for name in ("puct", "gumbel"):
        planner = guided(name, Lookup([[math.nan] * 3], [math.nan]), iterations=9)
        assert planner.plan(env, env.initial_state()).action in (1, 2)


def test_a_network_is_refused_where_the_players_are_no_rivals():
    env = Observed({"start": (0, [Move((1, 1))])})
    with pytest.raises(UsageError, match="win, lose or draw"):
        guided("puct", Lookup([[0]], [0])).plan(env, env.initial_state())


def test_the_network_must_be_a_run_of_alphazero(run):
    folder = run("env=tic_tac_toe", "planner=random", "evaluator.games=2").folder
    with pytest.raises(UsageError, match="Name a run of alphazero"):
        framework.make("planner", "puct", network=str(folder))


@both_planners
def test_without_a_network_a_win_in_one_is_found_on_a_wide_board(name):
    game = framework.make("env", "gomoku")
    state = game.initial_state()
    for move in ("h1", "a1", "h2", "a2", "h3", "a3", "h4", "a4"):
        state = game.step(state, game.parse_action(state, move))
    planner = framework.make("planner", name, iterations=5000)
    assert {game.action_name(state, planner.plan(game, state, seed).action) for seed in range(5)} == {"h5"}


class Linear:
    """A network that notes what it is asked."""

    def __init__(self, seed):
        self.weights, self.asked = np.random.default_rng(seed).normal(0, 0.2, (168, 8)), []

    def evaluate(self, observations):
        self.asked += [row.tobytes() for row in observations]
        outputs = np.array([row @ self.weights for row in observations])
        return outputs[:, :7], np.tanh(outputs[:, 7])

    def check(self, env):
        pass


@both_planners
def test_cached_evaluations_save_questions_and_change_no_decision(name, monkeypatch):
    def decisions(network):
        game = framework.make("env", "connect_four")
        planner = framework.make("planner", name, iterations=100).guided_by(network, is_frozen=True)
        state, made = game.initial_state(), []
        while not game.is_over(state):
            made.append(planner.plan(game, state))
            state = game.step(state, made[-1].action)
        return made

    remembering, forgetful = Linear(0), Linear(0)
    expected = decisions(remembering)
    monkeypatch.setattr("framework.plugins.mcts.evaluation.cache.TABLE_BYTES", 0)
    assert decisions(forgetful) == expected
    assert set(remembering.asked) == set(forgetful.asked)
    assert len(remembering.asked) < 0.8 * len(forgetful.asked)


def test_a_network_that_learns_between_moves_is_asked_afresh():
    game, network = framework.make("env", "connect_four"), Linear(0)
    planner = guided("puct", network, iterations=50)
    before = planner.plan(game, game.initial_state())
    network.weights = Linear(1).weights
    fresh = guided("puct", Linear(1), iterations=50).plan(game, game.initial_state())
    assert planner.plan(game, game.initial_state()) == fresh != before
