from functools import cache

import numpy as np
import pytest

import framework
from framework import make
from framework.plugins.tabular import learners, optimism
from framework.plugins.tabular.table import contents
from framework.running import Checkpoints
from tests.plugins.tabular.helpers import (
    empty_map,
    fewest_moves,
    first_decision,
    first_values,
    learner,
    play,
    random_map,
    walked,
    winding_map,
)

pytestmark = pytest.mark.parametrize("name", ["q_learning", "sarsa"])


@pytest.fixture(autouse=True)
def short_budget(monkeypatch):
    """The usual steps would only go on after the path has settled."""
    monkeypatch.setattr(learners, "USUAL_STEPS", 2000)


@cache
def large_map(seed):
    return make("env", "gridworld", map=random_map(seed))


@cache
def optimum(env):
    return first_decision(env, learner("value_iteration").train(env)).value


def is_optimal(env, agent):
    return play(env, agent) == pytest.approx(optimum(env), rel=1e-12, abs=0)


def test_the_defaults_are_optimal_on_all_47_solvable_maps_of_50(name):
    seeds = [seed for seed in range(200, 250) if fewest_moves(random_map(seed))]
    agents = [(large_map(seed), learner(name).train(large_map(seed), seed)) for seed in seeds]
    assert sum(walked(*pair)[1] and is_optimal(*pair) for pair in agents) == 47


@pytest.mark.parametrize(("rows", "moves"), [(empty_map(100), 198), (winding_map(4, 170), 682)])
def test_the_defaults_reach_a_far_goal_by_the_shortest_path(name, rows, moves):
    env = make("env", "gridworld", map=rows)
    assert walked(env, learner(name).train(env)) == (moves, True)


@pytest.mark.parametrize("scale", [1e-9, 1000])
@pytest.mark.parametrize("step", [-0.01, 0])
def test_the_scale_of_the_rewards_does_not_matter(name, scale, step):
    rewards = {"goal_reward": scale, "hazard_reward": -scale, "step_reward": step * scale}
    env = make("env", "gridworld", map=random_map(107), **rewards)
    assert is_optimal(env, learner(name).train(env))


def test_free_moves_without_a_discount_do_not_end_in_a_loop(name):
    env = make("env", "gridworld", discount=1, step_reward=0)
    assert walked(env, learner(name).train(env)) == (4, True)


def test_too_many_goals_for_the_best_order_are_still_collected(name, run, monkeypatch):
    monkeypatch.setattr(optimism, "SMALL_TABLE", 10_000)
    result = run("env=gridworld", f"env.map={random_map(1, 12, goals=30)}", f"learner={name}")
    assert "collects every goal" in str(result) and "a better path may still exist" in str(result)


def test_steps_that_end_too_soon_for_the_best_path_leave_the_first(name):
    env = make("env", "gridworld", map=(rows := random_map(1, 12)))
    (training,) = learner(name).begin(env, 0)
    for _ in training.overtime():
        pass
    agent = learner(name, steps=int(0.8 * training.clock["steps"])).train(env)
    moves, is_done = walked(env, agent)
    assert is_done and moves >= fewest_moves(rows)


@pytest.mark.parametrize("option", [{"initial_value": 0}, {"epsilon": 0.2}, {"learning_rate": 0.5}])
def test_a_choice_of_how_to_learn_is_kept(name, option):
    env = make("env", "gridworld")
    assert sorted(first_values(learner(name, steps=1, **option).train(env)))[1:] == [0, 0, 0]
    assert type(learner(name, **option).begin(env, 0)[0]) is not optimism.OptimisticTraining


@pytest.mark.parametrize("stop", [300, 430, 450])
def test_a_run_stopped_past_its_usual_steps_resumes_as_if_unbroken(name, run, tmp_path, monkeypatch, stop):
    job = ("env=gridworld", f"env.map={random_map(5, 20)}", f"learner={name}", "evaluator.episodes=1")
    whole, tick, ticks = run(*job), Checkpoints.tick, iter(range(10**6))

    def stop_midway(self):
        if next(ticks) == stop:
            self._request_stop(2, None)
        tick(self)

    monkeypatch.setattr(Checkpoints, "tick", stop_midway)
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    alone = learner(name).train(make("env", "gridworld", map=random_map(5, 20)))
    for agent in (resumed.agent, alone):
        assert np.array_equal(contents(agent.table)["entries"], contents(whole.agent.table)["entries"])
    assert resumed.history == whole.history
