import random

import pytest

from framework import make, testing


@pytest.mark.parametrize("name", ["kayles", "fast_kayles"])
def test_the_plugin_keeps_the_contracts(name):
    game, flat = make("env", name), make("planner", "flat", playouts=2)
    testing.check_environment(game)
    testing.check_planner(flat, game)
    testing.check_learner(make("learner", "monte_carlo", episodes=100), game)
    testing.check_evaluator(make("evaluator", "blunders", positions=10), game, flat)


@pytest.mark.parametrize("seed", range(20))
def test_the_compiled_rules_are_the_plain_ones(seed):
    def play(game):
        rng, state = random.Random(seed), game.initial_state()
        while not game.is_over(state):
            state = game.step(state, rng.choice(game.legal_actions(state)))
            yield game.render(state), game.player(state), game.returns(state)

    assert list(play(make("env", "fast_kayles"))) == list(play(make("env", "kayles")))
