"""Parts from outside, the built-in ones, and how they combine. Each combination has to compile."""

import math
import pickle
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import CHANCE, Options, UsageError
from framework.plugins.mcts import ROOT, Backup, Playout, Selection, TreePolicy, children, mean
from framework.plugins.mcts.playout import Random
from framework.plugins.mcts.selection.puct import PuctRule
from framework.plugins.mcts.selection.ucb1 import Ucb1

from .worlds import DRAW, LOSS, WIN, Graph, Move, plan, visits


class LagOptions(Options):
    lag: float = 0


class Counting(Selection):
    """UCB1, with a field that counts each move's wins."""

    options: LagOptions
    fields: ClassVar = {"wins": np.int32}

    def update(self, node, value):
        node.wins += value > 0

    def score(self, tree, parent, child):
        return mean(child) + tree.scale.exploration * math.sqrt(2 * math.log(parent.visits) / child.visits)


class Best(Backup):
    def combine(self, tree, node):
        best = -math.inf
        for index in children(node):
            best = max(best, mean(tree.nodes[index]))
        return best


@pytest.fixture(scope="module")
def game():
    return framework.make("env", "connect_four")


def below(tree, node):
    for child in tree.nodes[node["first"] : node["first"] + node["tried"]]:
        yield child
        yield from below(tree, child)


@given(st.lists(st.integers(-64, 64), min_size=1, max_size=20, unique=True), st.integers(0, 300))
def test_a_rule_from_outside_that_spells_out_ucb1_visits_as_ucb1_does(sixty_fourths, more):
    env = framework.make("env", "bandit", means=[k / 64 for k in sixty_fourths], noise=0)
    options = {"iterations": env.actions + more, "return_range": [-1, 1]}
    exact = list(visits(plan("uct", env, **options)).values())
    for lag, margin in ((0, {"abs": 1}), (1 / 8, {"abs": 2, "rel": 0.05})):
        made = visits(plan("uct", env, selection=Counting(lag=lag), **options))
        assert list(made.values()) == pytest.approx(exact, **margin)


def test_a_field_moves_with_its_node_when_blocks_grow_and_trees_are_reused():
    game, planner = (
        framework.make("env", "hex", size=5),
        framework.make("planner", "uct", selection=Counting(), reuse=True),
    )
    state, inherited = game.initial_state(), 0
    for _ in range(8):
        action = planner.plan(game, state).action
        tree = planner._memory._turns[state.mover][1].search.tree
        assert all(
            2 * node["wins"] - node["visits"] == node["total"] for node in below(tree, tree.nodes[ROOT])
        )
        state, inherited = game.step(state, action), inherited + tree.header["inherited"]
    assert inherited > 0


def test_a_part_survives_pickling_and_slices(game):
    planner = framework.make("planner", "uct", selection=Counting(lag=0.1), iterations=500)
    search = pickle.loads(pickle.dumps(planner)).start(game, game.initial_state())
    search.run(199)
    assert search.run(300) == planner.plan(game, game.initial_state())


TRAP = {
    "start": (0, [Move((0.1,), "die"), Move((0.5,))]),
    "die": (CHANCE, [Move((0,), "wide", 0.5), Move((0,), "narrow", 0.5)]),
    "wide": (0, [Move((-1,))] * 9 + [Move((1,))]),
    "narrow": (0, [Move((0.4,)), Move((-1,))]),
}


def test_a_maximum_backup_gives_expectimax_where_the_mean_is_still_far_off():
    env = Graph(TRAP, discount=0.9)
    options = {"iterations": 2000, "exploration": 100, "recommend": "best_mean"}
    decision = plan("uct", env, backup=Best(), **options)
    assert (decision.action, decision.value) == (0, pytest.approx(0.1 + 0.9 * 0.7, abs=0.03))
    assert plan("uct", env, **options).action == 1


def test_a_maximum_backup_gives_minimax_between_rivals():
    positions = {
        "start": (0, [Move(DRAW, "trap"), Move(DRAW)]),
        "trap": (1, [Move(WIN)] * 9 + [Move(LOSS)]),
    }
    options = {"iterations": 400, "exploration": 100, "recommend": "best_mean"}
    env = Graph(positions, win_lose_draw=True)
    assert (plan("uct", env, backup=Best(), **options).action, plan("uct", env, **options).action) == (1, 0)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=6, unique=True), st.integers(0, 99))
def test_ucb1_tuned_follows_the_papers_formula(chances, seed):
    rng = np.random.default_rng(seed)
    payments = (rng.random((len(chances), 200)) < np.array(chances)[:, None]) + rng.uniform(
        0, 1e-3, (len(chances), 200)
    )
    counts = np.ones(len(chances), int)
    for pulls in range(len(chances), 200):
        seen = [own[:count] for own, count in zip(payments, counts, strict=True)]
        doubt = math.log(pulls) / counts
        variance = np.minimum(0.25, np.array([own.var() for own in seen]) + np.sqrt(2 * doubt))
        counts[np.argmax([own.mean() for own in seen] + np.sqrt(doubt * variance))] += 1

    class Scripted(Graph):
        def apply(self, position, action, seed):
            return "end", (next(streams[action]),)

    streams = [iter(own.tolist()) for own in payments]
    env, rule = Scripted({"start": (0, [Move((0,))] * len(chances))}), {"name": "ucb1_tuned", "lag": 0}
    assert (
        list(visits(plan("uct", env, iterations=200, return_range=[0, 1], selection=rule)).values())
        == counts.tolist()
    )


def test_decisive_playouts_take_a_win_and_block_one():
    positions = {
        "start": (0, [Move(DRAW, "block")]),
        "block": (1, [Move(DRAW, "open")] * 5 + [Move(WIN), Move(DRAW, "shut")]),
        "open": (0, [Move(LOSS)] * 5 + [Move(WIN)]),
        "shut": (0, [Move(LOSS)] * 5 + [Move(DRAW)]),
    }
    env = Graph(positions, win_lose_draw=True)

    def values(**options):
        rule = {"name": "decisive", **options}
        return {plan("uct", env, seed=seed, iterations=1, playout=rule).value for seed in range(40)}

    assert (values(), values(anti=False)) == ({0}, {0, 1})


def test_mast_learns_which_moves_are_good_wherever_they_are_made():
    steps = {
        str(n or "start"): (0, [Move((k == 3,), str(n + 1) if n < 19 else "end") for k in range(5)])
        for n in range(20)
    }
    planner = framework.make("planner", "uct", iterations=300, playout={"name": "mast", "epsilon": 0.3})
    env = Graph(steps)
    first, again = (planner.plan(env, env.initial_state()) for _ in range(2))
    assert first == again  # each search starts with empty tables
    assert first.value > 12 > 7 > plan("uct", env, iterations=300).value


class Guessing(Graph):
    guesses: ClassVar = {"a": 0.1, "b": 0.2, "c": 0.3, "trap": 0.9, "good": 0.8, "bad": -0.8, "fair": 0.0}

    def heuristic(self, position, player):
        return self.guesses.get(position, 0.0) * (1, -1)[player]


@pytest.mark.parametrize(("moves", "value"), [(0, 0.1), (2, 0.3), (3, -1)])
def test_cutoff_takes_the_heuristic_after_its_moves(moves, value):
    line = {"start": (0, [Move(DRAW, "a")]), "a": (1, [Move(DRAW, "b")]), "b": (0, [Move(DRAW, "c")])}
    env = Guessing(line | {"c": (1, [Move(LOSS)])}, win_lose_draw=True)
    decision = plan("uct", env, iterations=1, playout={"name": "cutoff", "moves": moves})
    assert decision.value == pytest.approx(value)


def test_implicit_minimax_mixes_the_mean_with_the_heuristics_minimax():
    positions = {"start": (0, [Move(DRAW, "trap")]), "trap": (1, [Move(DRAW, "good"), Move(DRAW, "bad")])}
    env = Guessing(positions | {name: (0, [Move(WIN)]) for name in ("good", "bad")}, win_lose_draw=True)
    values = [
        plan("uct", env, iterations=n, backup={"name": "implicit_minimax", "alpha": 0.25}).value
        for n in (1, 3)
    ]
    assert values == pytest.approx([0.75 + 0.25 * 0.9, 0.75 - 0.25 * 0.8])


def test_implicit_minimax_beats_uct_at_breakthrough(run):
    match = ("env=breakthrough", "env.size=6", "planner=uct", "opponent=uct", "evaluator.games=60")
    assert run(*match, "planner.backup=implicit_minimax").metrics["score_low"] > 0.5


@pytest.mark.parametrize("name", ["puct", "gumbel"])
def test_guided_searches_with_the_solver_and_reuse_play_tic_tac_toe_perfectly(name):
    game, exact = framework.make("env", "tic_tac_toe"), framework.make("planner", "alpha_beta")
    options = {"considered": 2} if name == "gumbel" else {}
    planner = framework.make("planner", name, iterations=20_000, solver=True, reuse=True, **options)
    rng, spared = np.random.default_rng(0), 0
    for seed in range(12):
        state = game.step(game.initial_state(seed), seed % 9)
        while not game.is_over(state):
            decision, truth = planner.plan(game, state, seed), exact.plan(game, state).value
            assert decision.value == truth and sum(decision.policy.values()) == 1
            state, spared = game.step(state, decision.action), spared + (decision.iterations == 0)
            if not game.is_over(state):
                assert exact.plan(game, state).value == -truth
                state = game.step(state, int(rng.choice(game.legal_actions(state))))
    assert spared > 0  # by an inherited proof


class CentreFirst(PuctRule):
    gives_priors = True

    def start(self, rules, tree, walk):
        walk.logits[3] = math.log(24.0)


def test_priors_can_come_from_a_part(game):
    decision = plan("puct", game, iterations=300, exploration=1e6, selection=CentreFirst())
    assert decision.policy[3] == pytest.approx(0.8, abs=0.01)


def test_parts_are_chosen_swept_and_stored_by_name(run, command):
    match = ("env=connect_four", "planner=uct", "opponent=uct", "evaluator.games=2")
    result = run(*match, "planner.playout=cutoff", "planner.playout.moves=2", "opponent.playout=cutoff")
    assert result.config["planner"]["playout"] == {"name": "cutoff", "moves": 2}
    assert result.config["opponent"]["playout"]["moves"] != 2
    assert run(f"agent={result.folder}", "evaluator.games=2").agent.options == result.agent.options
    swept = command("-m", *match, "planner.playout=random,cutoff", "wandb.mode=disabled")
    assert "2 of 2 jobs have finished" in swept.stdout, swept.stderr


class Clashing(Playout):
    fields: ClassVar = {"wins": np.int32}


@pytest.mark.parametrize(
    ("env", "name", "options", "message"),
    [
        ("hex", "uct", {"playout": "cutoff"}, "cutoff does not fit hex: it needs a heuristic"),
        ("gridworld", "uct", {"playout": "decisive"}, "two players who win, lose or draw"),
        ("hex", "gumbel", {"selection": "ucb1"}, "needs priors at its root.*ucb1 keeps none"),
        ("hex", "uct", {"playout": "mats"}, "Did you mean mast"),
        ("hex", "uct", {"selection": "mast"}, "Did you mean playout=mast"),
        ("hex", "uct", {"playout": {"name": "mast", "epsilon": 2}}, "planner.playout.epsilon=2"),
        ("hex", "uct", {"playout": {"epsilon": 0.1}}, "Add planner.playout=NAME"),
        ("hex", "uct", {"selection": Counting}, r"Make an object of it: Counting\(\)"),
        ("hex", "uct", {"selection": Best()}, "names no selection"),
        ("hex", "uct", {"selection": Selection()}, "needs the method score"),
        ("hex", "uct", {"selection": TreePolicy()}, "needs the method choose or best"),
        ("hex", "uct", {"selection": Counting(), "playout": Clashing()}, "both keep the field wins"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(env, name, options, message):
    with pytest.raises(UsageError, match=message):
        plan(name, framework.make("env", env), **options)


@pytest.mark.parametrize(("base", "hook"), [(Ucb1, "score"), (Random, "pick")])
def test_a_hook_that_would_never_be_called_is_refused(base, hook):
    with pytest.raises(UsageError, match=f"`{hook}`, which {base.__name__} never calls"):
        type("Mine", (base,), {hook: lambda *_: 0})
