import numpy as np
import pytest

import framework
from framework import UsageError, make
from framework.plugins.tabular import table
from framework.running import Checkpoints
from tests.plugins.tabular.helpers import (
    END,
    GAMBLE,
    MOVING_TWICE,
    Graph,
    exploit,
    first_decision,
    first_values,
    learner,
    play,
    preset,
    random_map,
)

START_VALUES = [0.69461, 0.615149, -1.01, 0.615149]  # down, left, right, up


@pytest.mark.parametrize("name", ["q_learning", "sarsa", "value_iteration"])
def test_the_default_run_finds_the_best_path(run, name):
    assert run("+env=gridworld", f"+learner={name}").metrics["return"] == pytest.approx(0.96)


def test_q_learning_reaches_the_exact_values():
    agent = learner("q_learning", steps=50_000).train(make("env", "gridworld"))
    assert first_values(agent) == pytest.approx(START_VALUES)
    assert agent.deterministic


def test_the_published_settings_find_the_best_path_in_95_percent_of_seeds():
    env, published = preset("gridworld_published")
    found = [play(env, published.train(env, seed)) == pytest.approx(0.69461) for seed in range(1000)]
    assert 950 <= sum(found) < 1000


@pytest.mark.parametrize("seed", [107, 128])
def test_the_preset_for_large_maps_learns_three_goals_to_their_optimum(seed):
    chosen, env = preset("gridworld_large")[1], make("env", "gridworld", map=random_map(seed))
    optimum = first_decision(env, learner("value_iteration").train(env)).value
    assert play(env, chosen.train(env, seed)) == pytest.approx(optimum, abs=1e-12)


def test_self_play_never_loses_at_tic_tac_toe():
    env = make("env", "tic_tac_toe")
    metrics = exploit(env, learner("q_learning").train(env))
    assert metrics["value_player_0"] == metrics["exploitability"] == 0


def test_a_player_who_moves_twice_keeps_their_sign():
    env = Graph(MOVING_TWICE, players=2)
    assert first_values(learner("q_learning", steps=300).train(env)) == pytest.approx([0, 1])


def test_a_gamble_is_worth_its_mean_and_declined():
    env, average = Graph(GAMBLE), {"start": 1, "halving": 1, "clock": "visits"}
    agent = learner("q_learning", steps=6000, move="random", learning_rate=average).train(env)
    assert first_values(agent) == pytest.approx([-0.5, 0], abs=0.05)
    assert first_decision(env, agent).action == 1


@pytest.mark.parametrize("name", ["q_learning", "sarsa", "wolf_phc"])
@pytest.mark.parametrize(("following", "move_limit", "target"), [(1, 1, 5.5), (END, 9, 1), (END, 1, 1)])
def test_truncation_bootstraps_and_termination_does_not(name, following, move_limit, target):
    nodes = {0: (0, {0: (following, [1])}), 1: (0, {0: (END, [0])})}
    env = Graph(nodes, discount=0.9, move_limit=move_limit)
    agent = learner(name, episodes=1, learning_rate=1, initial_value=5).train(env)
    assert first_values(agent) == pytest.approx([target])


@pytest.mark.parametrize(
    ("options", "next_value"),
    [
        ({"target": "greedy"}, -2),
        ({"target": "random"}, -2.5),
        ({"target": "epsilon_greedy", "epsilon": 0.2}, -2.1),
        ({"target": "softmax", "temperature": 1}, -2 - 1 / (1 + np.e)),
        ({"target": "softmax", "temperature": 0}, -2),
    ],
)
def test_a_target_weighs_the_legal_actions_only(options, next_value):
    nodes = {0: (0, {2: (1, [0])}), 1: (0, {0: (END, [-3]), 1: (END, [-2])})}
    chosen = learner("q_learning", steps=200, move="random", learning_rate=1, initial_value=7, **options)
    assert first_values(chosen.train(Graph(nodes, discount=0.9))) == pytest.approx([0.9 * next_value])


def test_a_world_that_cuts_its_own_episode_is_bootstrapped_too():
    class Cutting(Graph):
        def is_cut(self, node):
            return node == 1

    env = Cutting({0: (0, {0: (1, [1])}), 1: (0, {0: (END, [0])})}, discount=0.9)
    assert first_values(learner("q_learning", episodes=3, initial_value=5).train(env)) == pytest.approx([5.5])


def test_the_learners_discount_takes_the_place_of_the_environments():
    agent = learner("q_learning", steps=50_000, discount=1).train(make("env", "gridworld"))
    assert first_values(agent) == pytest.approx([0.96, 0.95, -1.01, 0.95])


def test_one_key_with_two_masks_never_gives_an_illegal_action():
    env = Graph(
        {0: (0, {0: (1, [9]), 1: (1, [0])}), 1: (0, {1: (END, [0]), 2: (END, [1])})}, key=lambda *_: 0
    )
    assert play(env, learner("q_learning", steps=200).train(env)) == 10


def test_sarsa_keeps_away_from_the_cliff_that_q_learning_walks_along():
    """Example 6.6 of Sutton and Barto's book, except that a fall ends the episode."""
    rows = ["." * 12] * 3 + ["S" + "X" * 10 + "G"]
    env = make("env", "gridworld", map=rows, step_reward=-1, goal_reward=0, hazard_reward=-99, discount=1)
    returns = [play(env, learner(name, epsilon=0.1).train(env)) for name in ("q_learning", "sarsa")]
    assert returns[0] == -13
    assert returns[1] in (-15, -17)


def test_a_play_policy_with_chance_is_not_called_deterministic(run):
    result = run(
        "env=gridworld",
        "learner=q_learning",
        "learner.steps=9000",
        "learner.play=epsilon_greedy",
        "learner.epsilon=0.4",
    )
    assert not result.agent.deterministic
    assert first_decision(make("env", "gridworld"), result.agent).policy == pytest.approx(
        {0: 0.7, 1: 0.1, 2: 0.1, 3: 0.1}
    )
    assert 0 < result.metrics["return_high"] < 0.9


def test_memory_follows_the_legal_actions_of_the_states_that_were_met():
    env = Graph({node: (0, {node: (node + 1, [0]), 999_999: (END, [0])}) for node in range(3)})
    used = learner("q_learning", steps=200).train(env).table.used
    assert (used["rows"], used["entries"]) == (3, 6)


def test_a_table_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(table, "MAX_ENTRIES", 100_000)
    with pytest.raises(UsageError, match="limit of 100,000 action values"):
        learner("q_learning").train(make("env", "connect_four"))


def test_a_world_that_is_over_at_once_does_not_hang():
    assert learner("q_learning", steps=50).train(Graph({1: (0, {0: (END, [0])})})).table.used["rows"] == 0


def test_an_error_in_python_rules_comes_out():
    with pytest.raises(ZeroDivisionError):
        learner("q_learning").train(Graph(GAMBLE, key=lambda *_: 1 // 0))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (1.5, "at most 1"),
        (-1, "greater than or equal to 0"),
        ({"start": 1, "halvign": 5}, "Did you mean halving"),
        ({"start": 1, "end": 0.1}, "needs halving"),
    ],
)
def test_a_bad_schedule_is_explained(value, message):
    with pytest.raises(UsageError, match=f"learner.epsilon=.*{message}"):
        learner("q_learning", epsilon=value)


@pytest.mark.parametrize(
    "job",
    [
        ("env=connect_four", "learner=sarsa", "evaluator=episodes", "evaluator.episodes=5"),
        ("env=soccer", "learner=wolf_phc", "opponent=random"),
        ("env=gridworld", f"env.map={random_map(3, 12)}", "learner=q_learning"),
    ],
)
def test_a_stopped_and_resumed_run_equals_an_unbroken_one(run, tmp_path, monkeypatch, job):
    job = (*job, "learner.steps=30000")
    whole = run(*job)
    tick, ticks = Checkpoints.tick, iter(range(10**6))

    def stop_midway(self):
        if next(ticks) == 300:
            self._request_stop(2, None)
        tick(self)

    monkeypatch.setattr(Checkpoints, "tick", stop_midway)
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    assert (tmp_path / "run1" / "checkpoints").is_dir()
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    for name, array in table.contents(whole.agent.table).items():
        assert np.array_equal(array, table.contents(resumed.agent.table)[name])
    assert (resumed.history, resumed.metrics) == (whole.history, whole.metrics)


def test_train_gives_the_agent_of_the_run_with_that_seed(run):
    result = run("env=factory", "learner=q_learning", "learner.steps=5000", "seed=3")
    alone = [learner("q_learning", steps=5000).train(make("env", "factory"), seed) for seed in (3, 4)]
    assert first_values(result.agent) == first_values(alone[0]) != first_values(alone[1])


def test_a_run_imports_no_torch(command, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = command("+env=factory", "+learner=wolf_phc", "wandb.mode=disabled")
    assert "exploitability" in done.stdout
    assert " numba\n" in done.stderr
    assert " torch\n" not in done.stderr
