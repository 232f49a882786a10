import random

import numpy as np
import pytest
import torch

import framework
from framework import UsageError
from framework.compiled import Batch
from framework.plugins.alphazero import PolicyValueNetwork
from framework.plugins.alphazero.sparse.windows import MAX_PATTERNS, find_windows
from framework.plugins.board_games import playout_environments
from framework.plugins.mcts import ROOT, EpisodePlayer, children
from tests.plugins.mcts.worlds import played


def with_random_weights(game, **options):
    """Zeros, as some layers start, would hide a mistake."""
    network = PolicyValueNetwork.for_game(framework.make("network", "sparse", **options), game)
    generator = torch.Generator().manual_seed(0)
    for weights in network.parameters():
        weights.data.normal_(0, 0.06, generator=generator)
    network.publish()
    return network


def assert_the_search_sees_what_torch_computes(game, network, planner):
    """One tree follows a whole game, so most of its sums are updates of earlier ones."""
    forest, batch, rng = planner.new_forest(game, 1), Batch(game, [0]), random.Random(0)
    while batch.running[0] and batch.moves[0] < 40:
        forest.search(batch, np.arange(1), np.arange(1), 3)
        root, mover = forest.trees.nodes[0, ROOT].view(np.recarray), int(batch.movers[0])
        moves = forest.trees.nodes[0, children(root)]
        logits, values = network(torch.from_numpy(batch.observe(mover)))
        priors = logits[0, moves["label"].tolist()].softmax(0)
        np.testing.assert_allclose(moves["prior"], priors.detach(), rtol=0.05)
        assert root["guess"] == pytest.approx(values.item(), abs=0.005)
        batch.step(np.full((1, 2), rng.choice(moves["label"])))


@pytest.mark.parametrize("name", sorted(playout_environments()))
def test_the_compiled_network_equals_the_one_in_torch(name):
    game = framework.make("env", name)
    network = with_random_weights(game, width=64)
    planner = framework.make("planner", "puct", iterations=3).guided_by(network)
    assert_the_search_sees_what_torch_computes(game, network, planner)


def test_so_does_a_larger_one_on_a_game_in_plain_python():
    pytest.importorskip("pyspiel")
    game = framework.make("env", "open_spiel", id="tic_tac_toe")
    network = with_random_weights(game, width=192, hidden=64)
    planner = framework.make("planner", "puct", iterations=3).guided_by(network)
    assert_the_search_sees_what_torch_computes(game, network, planner)


def test_a_decision_does_not_depend_on_what_was_searched_before_but_on_the_published_weights():
    game = framework.make("env", "connect_four")
    network, state = with_random_weights(game), played(game, "4", "4", "3")
    planner = framework.make("planner", "puct", iterations=200).guided_by(network, is_frozen=True)
    first = planner.plan(game, state)
    planner.plan(game, played(game, "1", "7", "1", "7", "2"))
    assert planner.plan(game, state).value == first.value
    network.body.own_rows.data *= -1
    network.publish()
    assert (
        planner.plan(game, state).value == planner.guided_by(network).plan(game, state).value != first.value
    )


def test_no_position_overflows_the_sums_of_16_bits():
    game = framework.make("env", "connect_four")
    network = with_random_weights(game)
    network.body.own_rows.data.fill_(300)
    network.publish()
    rows = network.body.weights.rows.reshape(-1, network.body.windows.patterns, 64).astype(int)
    assert 32_000 < rows.max(1).sum(0).max() < 2**15


@pytest.mark.parametrize(
    ("name", "options", "shapes", "banks", "base"),
    [
        ("connect_four", {}, [24, 12, 21, 12, 30], 1, 4),  # the 69 lines that win, and the squares
        ("hex", {"size": 5}, [10, 10, 4, 16, 12, 12, 1], 2, 3),  # the last has the right to swap
        ("tic_tac_toe", {}, [3, 1, 3, 1, 4], 1, 3),
    ],
)
def test_windows_follow_the_board_and_the_planes(name, options, shapes, banks, base):
    windows = find_windows(framework.make("env", name, **options), lines=True, patches=True)
    assert (np.bincount(windows.shapes).tolist(), windows.banks, windows.base) == (shapes, banks, base)


def test_windows_shrink_on_a_large_board_and_still_show_every_cell():
    windows = find_windows(framework.make("env", "go", size=19), lines=True, patches=True)
    assert windows.banks * len(windows.sites) * windows.patterns <= MAX_PATTERNS
    assert set(np.ravel(windows.sites)) >= set(range(sum(windows.cells)))


@pytest.mark.parametrize(
    ("board", "options", "name"),
    [
        (9, {}, "sparse"),
        (13, {}, "residual"),
        (9, {"blocks": 2}, "residual"),
        (13, {"network": "sparse"}, "sparse"),
    ],
)
def test_the_board_and_the_options_select_the_network_and_what_suits_it(board, options, name):
    learner = framework.make("learner", "alphazero", reuse=7, play={"name": "puct", "seconds": 1}, **options)
    network, settled = learner.settled(framework.make("env", "go", size=board))
    assert (network.name, settled.reuse, settled.play.get("iterations")) == (name, 7, None)
    assert settled.self_play["iterations"] == {"sparse": 32, "residual": 16}[name]


def test_an_observation_that_is_no_planes_is_refused():
    with pytest.raises(UsageError, match="planes of 0 and 1"):
        framework.make("network", "sparse").check(framework.make("env", "bandit"))


def test_a_compiled_episode_follows_the_rules_and_its_seed_alone():
    game = framework.make("env", "connect_four")
    search = framework.make("planner", "gumbel", iterations=8).guided_by(with_random_weights(game))
    player = EpisodePlayer(search.new_forest(game, 1), 8, np.full(game.move_limit, 0.5))
    episode, is_over = player.play(1)
    state, moves = game.initial_state(), episode.moves.copy()
    for move, observation, policy in zip(moves, episode.observations, episode.policies, strict=True):
        assert move["mover"] == state.mover
        assert (observation == game.observe(state.position, state.mover).ravel()).all()
        assert np.flatnonzero(policy >= 0).tolist() == game.legal_actions(state)
        assert policy.clip(0).sum() == pytest.approx(1)
        state = game.step(state, int(move["action"]))
    assert (is_over, tuple(episode.returns)) == (game.is_over(state), state.returns)
    assert 0 < moves["is_random"].sum() < len(moves)
    assert player.play(2)[0].moves.tolist() != moves.tolist()
    assert player.play(1)[0].moves.tolist() == moves.tolist()
