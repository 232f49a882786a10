import pytest

from framework import make, testing


@pytest.mark.parametrize("name", ["kayles", "fast_kayles"])
def test_the_plugin_keeps_the_contracts(name):
    game, flat = make("env", name), make("planner", "flat", playouts=2)
    testing.check_environment(game)
    testing.check_planner(flat, game)
    testing.check_learner(make("learner", "monte_carlo", episodes=100), game)
    testing.check_evaluator(make("evaluator", "blunders", positions=10), game, flat)
