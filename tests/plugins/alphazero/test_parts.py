import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import framework
from framework.plugins.alphazero import AlphaZeroModule, PolicyValueNetwork
from framework.plugins.alphazero.replay import PositionBuffer
from framework.plugins.alphazero.search import make_search
from framework.plugins.alphazero.self_play import BatchedSelfPlay
from tests.plugins.mcts.test_guided import Lookup, Observed
from tests.plugins.mcts.worlds import Move, played


def line(movers, result, **facts):
    """One forced line of play. Position n is observed as n."""
    names = ["start", *map(str, range(1, len(movers))), "end"]
    rewards = [(0, 0)] * (len(movers) - 1) + [(result, -result)]
    positions = {names[n]: (mover, [Move(rewards[n], names[n + 1])]) for n, mover in enumerate(movers)}
    return Observed(positions, win_lose_draw=True, **facts)


def targets_of_one_game(env, guesses, size=100, **options):
    learner = framework.make("learner", "alphazero", **{"games": 1, "worlds": 1, "random_moves": 0} | options)
    search = make_search(learner.options.self_play, "self_play").with_iterations(1)
    search = search.guided_by(Lookup(np.zeros((len(guesses), 1)), guesses))
    games = BatchedSelfPlay(env, learner.options, search, replay := PositionBuffer(env, size), seed=0)
    while not games.move():
        pass
    return replay.values[: replay.added].tolist()


def test_each_position_gets_the_result_of_its_own_mover():
    assert targets_of_one_game(line([0, 1, 1, 0], 1), [0.3] * 4, td_lambda=1) == pytest.approx([1, -1, -1, 1])


def test_a_draw_gives_targets_of_zero():
    assert targets_of_one_game(line([0, 1, 0], 0), [0.3] * 3, td_lambda=1) == pytest.approx([0, 0, 0])


def test_td_lambda_blends_the_search_with_what_follows():
    targets = targets_of_one_game(line([0, 1, 0], 1), [0, 0.2, 0.4], td_lambda=0.5)
    assert targets == pytest.approx([(-0.2 + 0.7) / 2, (-0.4 - 1) / 2, 1])


def test_the_result_does_not_reach_back_through_a_random_move():
    targets = targets_of_one_game(line([0, 1, 0], 1), [0, 0.2, 0.4], td_lambda=1, random_moves=1)
    assert targets == pytest.approx([-0.2, -0.4, 1])


def test_a_game_longer_than_the_replay_spoils_no_row():
    assert targets_of_one_game(line([0, 1, 0, 0, 1], 1), [0] * 5, size=2, td_lambda=1) == pytest.approx(
        [-1, 1]
    )


def test_samples_are_the_symmetric_images_of_the_latest_positions():
    game = framework.make("env", "tic_tac_toe")
    replay, state = PositionBuffer(game, 4), played(game, "a1", "b1")
    policy = np.full(9, -1.0)
    policy[game.legal_actions(state)] = 0
    policy[game.parse_action(state, "c1")] = 1
    for value in range(6):
        replay.add(game.observe(state.position, 0).reshape(1, -1), policy[None], np.array([value]))
    observations, policies, values = replay.sample(300, 3, np.random.default_rng(0))
    own, other = observations.reshape(300, -1, 9)[:, 0], observations.reshape(300, -1, 9)[:, 1]
    assert set(values) == {3, 4, 5}
    assert len(np.unique(observations, axis=0)) == 8
    assert ((policies < 0) == (own + other > 0)).all()
    assert (policies.argmax(1) - other.argmax(1) == other.argmax(1) - own.argmax(1)).all()


def test_the_losses_leave_out_illegal_moves_and_unknown_results():
    logits = torch.tensor([[1000.0, 0, 0]] * 2, requires_grad=True)
    values = torch.tensor([0.5, 0.9], requires_grad=True)
    logged = {}
    module = SimpleNamespace(network=lambda _: (logits, values), log=logged.__setitem__)
    policies, targets = torch.tensor([[-1.0, 1, 0]] * 2), torch.tensor([1, math.nan])
    AlphaZeroModule.loss(module, None, policies, targets).backward()
    assert (logged["policy_loss"].item(), logged["value_loss"].item()) == pytest.approx((math.log(2), 0.125))
    assert (logits.grad[:, 0].tolist(), values.grad.tolist()) == ([0, 0], [-0.5, 0])


@pytest.mark.parametrize("name", ["connect_four", "hex", "breakthrough", "amazons"])
def test_every_move_has_an_output_of_its_own_whatever_the_batch(name):
    game = framework.make("env", name)
    before = torch.get_rng_state()
    network = PolicyValueNetwork.for_game(framework.make("network", "residual", channels=8, blocks=1), game)
    assert torch.equal(before, torch.get_rng_state())
    assert network.body.places.unique().numel() == network.body.places.numel() >= game.actions
    observations = np.random.default_rng(0).random((11, math.prod(game.observation_shape)), np.float32)
    for together, alone in zip(
        network.evaluate(observations), network.evaluate(observations[10:]), strict=True
    ):
        assert len(together) == 11
        np.testing.assert_allclose(together[10:], alone, atol=1e-5)
