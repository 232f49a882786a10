import math

import pyspiel
import pytest

import framework
from framework.statistics import proportion


def test_uct_is_as_strong_as_openspiels_at_equal_iterations():
    game, peer_game, iterations, games = (
        framework.make("env", "connect_four"),
        pyspiel.load_game("connect_four"),
        200,
        300,
    )
    planner, points = framework.make("planner", "uct", iterations=iterations), 0
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    peer = pyspiel.MCTSBot(peer_game, evaluator, math.sqrt(2), iterations, 100, False, 0, False)
    for index in range(games):
        state, twin, seat = game.initial_state(index), peer_game.new_initial_state(), index % 2
        while not game.is_over(state):
            column = planner.plan(game, state, state.seed).action if state.mover == seat else peer.step(twin)
            state = game.step(state, column)
            twin.apply_action(column)
        points += (1 + state.returns[seat]) / 2
    assert proportion(points, games).low > 0.42


@pytest.mark.parametrize(
    ("options", "trial"),
    [
        (["planner=sh"], 0.81),
        (["planner=continuous_sh"], 0.86),
        (["planner=anytime_sh", "planner.recommend=best_mean"], 0.32),
    ],
)
def test_root_policies_score_against_uct_on_hex_as_in_an_independent_trial(run, options, trial):
    result = run("env=hex", "env.swap=false", "planner@opponent=uct", "evaluator.games=40", *options)
    assert result.metrics["score"] == pytest.approx(trial, abs=0.18)
