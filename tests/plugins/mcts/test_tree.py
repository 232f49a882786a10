import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework.compiled import compiled
from framework.plugins.mcts.argmax import LANES, highest
from framework.plugins.mcts.planners import NODES_PER_ITERATION
from framework.plugins.mcts.tree import ROOT

from .worlds import node_bytes, played


@compiled
def highest_in(values, bonuses, factor, first, count):
    return highest(values, bonuses, factor, first, count)


def children(tree, node):
    return tree.nodes[node["first"] : node["first"] + node["tried"]]


def searched(env, iterations, state=None, **options):
    search = framework.make("planner", "uct", **options).start(env, state or env.initial_state())
    search.run(iterations - 1)
    return search


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 3)), min_size=1, max_size=70), st.integers(0, 9))
def test_the_vector_maximum_is_numpys_and_ignores_its_neighbours(precision, pairs, first):
    values, bonuses = np.array([(99, 99)] * first + pairs + [(99, 99)] * LANES, precision).T.copy()
    expected = first + np.argmax([value + 0.5 * bonus for value, bonus in pairs])
    assert highest_in(values, bonuses, 0.5, first, len(pairs)) == expected


def test_blocks_that_grow_keep_each_legal_move_once_and_every_visit():
    game = framework.make("env", "hex", size=7)
    tree = searched(game, 20_000).tree
    pending, complete = [(tree.nodes[ROOT], game.initial_state())], 0
    while pending:
        node, state = pending.pop()
        below, legal = children(tree, node), game.legal_actions(state)
        labels = below["label"].tolist()
        assert len(set(labels) & set(legal)) == len(labels) == min(len(legal), below["visits"].sum())
        assert node["visits"] - below["visits"].sum() == (state.moves > 0)
        complete += len(labels) == len(legal)
        pending += [(child, game.step(state, int(child["label"]))) for child in below if child["tried"]]
    assert complete > 30


@pytest.mark.parametrize("iterations", [300, 3000, 100_000])
def test_memory_follows_the_iterations_and_not_the_legal_moves(iterations):
    game = framework.make("env", "gomoku")
    size = searched(game, iterations, played(game, "h8")).tree.header["size"]
    assert size <= 6 * iterations < NODES_PER_ITERATION * iterations


def test_a_full_tree_stops_growing_and_the_search_goes_on():
    game = framework.make("env", "connect_four")
    search = searched(game, 200_000, megabytes=1)
    assert search.tree.header["size"] * node_bytes(search.tree) == pytest.approx(1e6, rel=0.001)
    assert search.decision().iterations == 200_000
    assert search.decision().action == 3  # the centre, the only winning first move
