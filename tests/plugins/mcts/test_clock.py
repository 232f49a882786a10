"""Every search keeps its clock when its work suddenly slows down. The clock is simulated."""

import numpy as np
import pytest

import framework
from framework.plugins.mcts import search as search_module
from framework.plugins.minimax import planners as minimax_module

from .worlds import PLANNERS, InPython


class Clock:
    """Reading it takes 10 microseconds."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr(search_module, "perf_counter", self.read)
        monkeypatch.setattr(minimax_module, "perf_counter", self.read)

    def read(self):
        self.now += 1e-5
        return self.now


@pytest.mark.parametrize("name", ["puct", "gumbel"])
@pytest.mark.parametrize("seconds", [0.02, 0.1])
def test_cached_evaluations_do_not_make_a_move_late(monkeypatch, name, seconds):
    clock, game = Clock(monkeypatch), framework.make("env", "connect_four")

    class Network:
        def evaluate(self, observations):
            clock.now += 5e-4
            return np.tile([0, 1, 3, 6, 3, 1, 0], (len(observations), 1)), np.zeros(len(observations))

        def check(self, env):
            pass

    planner = framework.make("planner", name, seconds=seconds, iterations=20_000)
    planner = planner.guided_by(Network(), is_frozen=True)
    state, iterations = game.initial_state(), []
    while not game.is_over(state):
        started = clock.now
        decision = planner.plan(game, state)
        assert clock.now - started < seconds + 0.002
        assert clock.now - started > seconds - 0.002 or decision.iterations == 20_000
        assert sum(decision.policy.values()) == pytest.approx(1)
        state, iterations = game.step(state, decision.action), [*iterations, decision.iterations]
    assert max(iterations) > 2 * iterations[0]  # the cache was of use


@pytest.mark.parametrize("name", [*PLANNERS, "puct", "gumbel", "minimax", "alpha_beta"])
def test_rules_that_slow_down_a_hundredfold_do_not_make_a_move_late(monkeypatch, name):
    clock = Clock(monkeypatch)

    class Slowing(InPython):
        def apply(self, position, action, seed):
            clock.now += 4e-7 if clock.now < 0.003 else 4e-5
            return super().apply(position, action, seed)

    game = Slowing(framework.make("env", "connect_four"))
    framework.make("planner", name, iterations=1).plan(game, game.initial_state())
    clock.now = 0
    framework.make("planner", name, seconds=0.02).plan(game, game.initial_state())
    assert clock.now == pytest.approx(0.02, abs=0.002)
