"""Trees that are carried from move to move."""

import numpy as np
import pytest

import framework
from framework import UsageError, in_threads
from framework.compiled import Batch
from framework.plugins.evaluators.matches.games import Pairing
from framework.plugins.mcts import reuse

from .worlds import Graph, InPython, Move, Slow, every_planner, node_bytes, plan


@pytest.fixture(scope="module")
def game():
    return framework.make("env", "connect_four")


def reusing(name="uct", **options):
    return framework.make("planner", name, **{"reuse": True, "solver": False, **options})


def last_tree(planner, player=0):
    return planner._memory._turns[player][1].search.tree


def after_a_round(planner, env, reply=3):
    start = env.initial_state()
    return env.step(env.step(start, planner.plan(env, start).action), reply)


def subtree(tree, node):
    children = tree.nodes[node["first"] : node["first"] + node["tried"]]
    return {child["label"]: (child["visits"], child["total"], subtree(tree, child)) for child in children}


@every_planner
def test_the_subtree_is_kept_whole_and_the_budget_comes_on_top(game, name, monkeypatch):
    planner, start = reusing(name), game.initial_state()
    action, tree = planner.plan(game, start).action, last_tree(planner)
    replies = subtree(tree, tree.nodes[0])[action][2]
    reply = max(replies, key=lambda reply: replies[reply][0])
    grafted, run = [], reuse.Search.run

    def spy(search, *budget):
        grafted.append(subtree(search.tree, search.tree.nodes[0]))
        return run(search, *budget)

    monkeypatch.setattr(reuse.Search, "run", spy)
    decision = planner.plan(game, game.step(game.step(start, action), int(reply)))
    assert grafted == [replies[reply][2]]
    assert last_tree(planner).nodes[0]["visits"] == replies[reply][0] - 1 + 1000
    assert (decision.iterations, sum(decision.policy.values())) == (1000, pytest.approx(1))


@pytest.mark.parametrize("name", ["uct", "grave"])
def test_asking_again_gives_the_same_answer(game, name):
    planner = reusing(name)
    state = after_a_round(planner, game)
    first, other, again = (planner.plan(game, state, seed) for seed in (0, 1, 0))
    assert first == again != other
    assert first != reusing(name).plan(game, state, 0)


def test_a_missing_reply_another_move_or_another_episode_starts_afresh(game):
    start = game.initial_state()
    for iterations, episode, shift in ((3, 0, 0), (1000, 0, 1), (1000, 1, 0)):
        planner = reusing(iterations=iterations)
        action = planner.plan(game, start).action
        state = game.step(game.step(game.initial_state(episode), (action + shift) % 7), 3)
        assert planner.plan(game, state) == plan("uct", game, state, iterations=iterations)


def test_two_moves_running_and_a_planner_in_both_seats_keep_their_trees():
    amazons, planner = framework.make("env", "amazons", size=4), reusing(iterations=20_000)
    state, inherited = amazons.initial_state(), []
    for _ in range(8):
        action = planner.plan(amazons, state).action
        inherited.append(last_tree(planner, state.mover).header["inherited"] > 0)
        state = amazons.step(state, action)
    assert inherited == [False, True, False, True, True, True, True, True]


class InArrays(InPython):
    def reset(self, seed):
        return np.frombuffer(super().reset(seed), np.uint8)

    def mover(self, position):
        return super().mover(position.tobytes())

    def legal(self, position, player):
        return super().legal(position.tobytes(), player)

    def apply(self, position, action, seed):
        after, rewards = super().apply(position.tobytes(), action, seed)
        return np.frombuffer(after, np.uint8), rewards


@pytest.mark.parametrize("kind", [InPython, InArrays])
def test_rules_in_python_keep_their_trees_too(game, kind):
    env, planner = kind(game), reusing(iterations=200)
    planner.plan(env, after_a_round(planner, env))
    assert last_tree(planner).header["inherited"] > 0


@pytest.mark.parametrize("opponent", ["uct", "grave"])
def test_a_match_depends_on_neither_workers_nor_order_nor_warm_up(game, opponent):

    def pairing():
        agent = reusing("grave", iterations=300)
        return Pairing(game, agent, agent if opponent == "grave" else reusing(iterations=300), 0, openings=2)

    alone, shared = [pairing().play(number).moves for number in range(12)], pairing()
    shared.warm_up([shared.agent, shared.opponent])
    assert [shared.play(number).moves for number in range(12)] == alone
    assert [one.moves for one in in_threads(shared.play, range(11, -1, -1), 3)] == alone[::-1]


def test_an_episode_in_a_batch_does_not_depend_on_its_neighbours(game):
    def moves(seeds):
        planner, batch, made = reusing(iterations=300), Batch(game, seeds), []
        for move in range(6):
            made.append(planner.act(batch, move % 2))
            batch.step(np.column_stack([made[-1], made[-1]]))
        return [actions[0] for actions in made]

    assert all(moves([seed]) == moves([seed, 99]) for seed in range(4))


@pytest.mark.parametrize("name", ["uct", "grave"])
def test_memory_stays_within_the_limit_over_a_game(game, name):
    planner, state = reusing(name, iterations=20_000, megabytes=1), game.initial_state()
    while not game.is_over(state):
        state = game.step(state, planner.plan(game, state).action)
    searches = [turn.search for turns in planner._memory._turns.values() for turn in turns]
    taken = sum(len(own.tree.nodes) * node_bytes(own.tree) for own in searches)
    taken += sum(own.parts.selection.amaf.nbytes for own in searches if name == "grave")
    assert taken == pytest.approx(1e6, rel=0.005)


def test_carrying_the_tree_over_counts_against_the_seconds(monkeypatch):
    world = Slow(monkeypatch, [1e-3] * 8)
    monkeypatch.setattr(reuse, "perf_counter", lambda: world.now)
    monkeypatch.setattr(reuse, "_line_to", lambda *_: setattr(world, "now", world.now + 0.03))
    assert reusing(seconds=0.1).plan(world, world.initial_state()).iterations == 70


def test_under_chance_reuse_is_refused():
    with pytest.raises(UsageError, match=r"reuse=true .* without chance"):
        plan("uct", Graph({"start": (0, [Move((0,))])}, noisy=True), reuse=True)
