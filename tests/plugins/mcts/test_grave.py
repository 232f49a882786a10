"""All-moves-as-first means, and what they are worth."""

import numpy as np
import pytest

import framework
from framework import NOBODY, Environment, Options
from framework.plugins.mcts.tree import ROOT

from .worlds import DRAW, LOSS, WIN, Graph, InPython, Move, plan


class Shopping(Environment):
    """One player picks 8 of 40 items in any order, and earns 1/8 for each even one."""

    actions = 40

    def reset(self, seed):
        return frozenset()

    def mover(self, position):
        return NOBODY if len(position) == 8 else 0

    def legal(self, position, player):
        return [item for item in range(40) if item not in position]

    def apply(self, position, action, seed):
        return position | {action}, ((action + 1) % 2 / 8,)


class Guessing(Graph):
    def heuristic(self, position, player):
        return (0.5, -0.5)[player]


def root_table(env, iterations, **options):
    search = framework.make("planner", "grave", solver=False, **options).start(env, env.initial_state())
    if iterations > 1:
        search.run(iterations - 1)
    table = search.parts.selection.amaf[search.tree.nodes[ROOT]["table"] - 1].reshape(
        env.players, env.actions
    )
    return table["total"] - env.win_lose_draw, table["count"] - env.win_lose_draw  # less a first win


@pytest.mark.parametrize("wrap", [lambda env: env, InPython])
def test_fast_and_generic_playouts_credit_each_move_to_its_player(wrap):
    totals, counts = root_table(wrap(framework.make("env", "hex", size=5, swap=False)), 1)
    assert counts.sum(axis=0).max() == 1
    assert counts[1].sum() >= 4
    winner = int(counts[0].sum() == counts[1].sum())  # who moved last
    assert np.array_equal(totals[winner], counts[winner])
    assert np.array_equal(totals[1 - winner], -counts[1 - winner])


def test_the_bias_counts_at_the_root_under_any_root_policy():
    game = framework.make("env", "connect_four")
    search = framework.make("planner", "anytime_sh", selection="grave").start(game, game.initial_state())
    assert search.tree.nodes[ROOT]["share"] == pytest.approx(1 / 7)


def test_a_move_that_is_made_again_counts_once():
    totals, counts = root_table(Graph({"start": (0, [Move((1,), "start")])}, move_limit=5), 3)
    assert (totals.item(), counts.item()) == (15, 3)


def test_moves_that_are_good_in_any_order_are_found_with_fewer_iterations_than_moves():
    world = Shopping(Options())
    good = {
        name: sum(plan(name, world, seed=seed, iterations=35).action % 2 == 0 for seed in range(60))
        for name in ("uct", "grave")
    }
    assert good["grave"] >= max(good["uct"], 52)


@pytest.mark.parametrize(("is_duel", "share", "value"), [(True, 0, -1), (True, 0.8, 0.2), (False, 0.8, -1)])
def test_the_heuristic_has_its_share_of_a_leaf_in_a_game_that_is_won_or_lost(is_duel, share, value):
    game = Guessing({"start": (0, [Move(DRAW, "next")]), "next": (1, [Move(LOSS)])}, win_lose_draw=is_duel)
    assert plan("grave", game, iterations=1, heuristic_share=share).value == pytest.approx(value)


def test_the_heuristic_has_no_share_of_a_finished_game():
    game = Guessing({"start": (0, [Move(WIN)])}, win_lose_draw=True)
    assert plan("grave", game, iterations=5, solver=False).value == 1


@pytest.mark.parametrize(("env", "least"), [("hex", 0.85), ("connect_four", 0.6)])
def test_it_beats_uct_with_half_the_iterations(run, env, least):
    result = run(
        f"env={env}", "planner=grave", "planner.iterations=500", "opponent=uct", "evaluator.games=40"
    )
    assert result.metrics["score"] >= least
