import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framework import Agent, Decision, UsageError, make
from framework.plugins.tabular.table import contents
from framework.plugins.tabular.training import agent_of
from tests.plugins.tabular.helpers import exploit, first_decision, learner, preset


def swing(name, seeds, *overrides):
    """The median over seeds of the furthest that a probability strays from uniform in the second half."""
    env, climber = preset(name, *overrides)
    distances = np.zeros(len(seeds))
    for index, seed in enumerate(seeds):
        (training,) = climber.begin(env, seed)
        for steps in range(500_000, 1_000_001, 2500):
            list(training.slices(steps))
            policies = contents(training.table)["entries"]["policy"]
            distances[index] = max(distances[index], np.abs(policies - 1 / env.actions).max())
    return np.median(distances)


def test_pennies_settle_with_wolf_and_swing_without():
    assert swing("wolf_pennies", range(11)) < 0.03
    assert swing("wolf_pennies", range(11), "learner.delta_lose.start=5e-5") > 0.45


def test_rock_paper_scissors_settles_with_wolf_and_swings_without():
    assert swing("wolf_rock_paper_scissors", range(11)) < 0.09
    assert swing("wolf_rock_paper_scissors", range(11), "learner.delta_lose.start=5e-5") > 0.3


def test_the_grid_game_ends_near_an_equilibrium():
    env, climber = preset("wolf_grid_game")
    results = [exploit(env, climber.train(env, seed)) for seed in range(11)]
    assert np.median([result["exploitability"] for result in results]) < 5
    values = [sorted([result["value_player_0"], result["value_player_1"]]) for result in results]
    assert np.median(values, axis=0) == pytest.approx([40.5, 81], abs=5)


def test_the_factory_converges_by_default_and_not_as_published():
    env, default = make("env", "factory"), learner("wolf_phc")
    assert all(exploit(env, default.train(env, seed))["exploitability"] < 0.05 for seed in range(100, 120))
    env, published = preset("factory_published")
    assert all(exploit(env, published.train(env, seed))["exploitability"] > 0.05 for seed in range(20))


@given(st.integers(0, 10**6))
def test_each_step_follows_the_papers_rule(seed):
    env = make("env", "matrix_game", payoffs=np.random.default_rng(seed).normal(size=(3, 3)).tolist())
    options = {
        "learning_rate": 0.3,
        "delta_win": 0.05,
        "delta_lose": 0.2,
        "epsilon": 0.5,
        "initial_value": -9,
    }
    (training,) = learner("wolf_phc", **options).begin(env, seed)
    policy, average = np.full(3, 1 / 3), np.zeros(3)
    for step in range(1, 40):
        list(training.slices(step))
        values = training.first_entries(0)["value"]
        average += (policy - average) / step
        handed = np.minimum(policy, (0.05 if (policy - average) @ values > 0 else 0.2) / 2)
        handed[values.argmax()] = 0
        policy -= handed
        policy[values.argmax()] += handed.sum()
        assert training.first_entries(0)["policy"] == pytest.approx(policy)


@pytest.mark.parametrize("name", ["phc", "wolf_phc", "q_learning"])
def test_paper_is_learned_against_rock(run, name):
    against = ("+planner@opponent=fixed", "opponent.policy=rock")
    result = run("env=rock_paper_scissors", f"learner={name}", "learner.steps=50000", *against)
    assert first_decision(make("env", "rock_paper_scissors"), result.agent).policy[1] > 0.99
    assert result.metrics["value_player_0"] > 0.99
    assert run(f"agent={result.folder}", *against).metrics == result.metrics
    assert (
        run(f"agent={result.folder}", *against, "evaluator=match").metrics["score"] > 0.98
    )  # from both seats


def test_a_saved_run_is_a_fixed_opponent(run):
    common = ("env=rock_paper_scissors", "learner=wolf_phc", "learner.steps=50000")
    scissors = run(
        *common, "learner.first_policies=[[1,0,0],[0,0,1]]", "learner.delta_win=0", "learner.delta_lose=0"
    )
    result = run(*common, f"opponent={scissors.folder}")
    assert first_decision(make("env", "rock_paper_scissors"), result.agent).policy[0] > 0.99


def test_an_opponent_whose_odds_are_unknown_is_asked_for_every_move():
    class MostlyTails(Agent):
        def decide(self, env, state, player, seed):
            return Decision(int(random.Random(seed).random() < 0.8), {0: 1.0})

    env = make("env", "matching_pennies")
    agent = learner("phc", steps=2000, delta=0.01).train(env, opponent=MostlyTails())
    assert first_decision(env, agent, 0).policy[1] > 0.9  # player 0 wants to match
    assert first_decision(env, agent, 1).policy[0] > 0.9


@pytest.mark.parametrize(
    ("agent", "opponent"), [("wolf_phc", "phc"), ("phc", "q_learning"), ("sarsa", "phc")]
)
def test_two_learners_are_trained_and_measured_as_a_pair(run, agent, opponent):
    seats = ("env=grid_game", f"learner={agent}", f"+learner@opponent={opponent}", "learner.steps=200000")
    env = make("env", "grid_game")
    pair = learner(agent, steps=200_000).begin(env, 0, learner(opponent))[0]
    list(pair.slices(200_000))
    metrics = run(*seats).metrics
    assert metrics == exploit(env, agent_of([pair]))
    assert metrics["value_player_0"] + metrics["value_player_1"] > 80


@pytest.mark.parametrize(("evaluator", "metric"), [("episodes", "return"), ("match", "score")])
def test_each_learner_of_a_pair_keeps_its_own_options_in_either_seat(run, evaluator, metric):
    frozen = ("+learner@opponent=phc", "opponent.delta=0", "opponent.first_policies=[[1,0],[0,1]]")
    result = run(
        "env=matching_pennies", "learner=wolf_phc", "learner.steps=50000", *frozen, f"evaluator={evaluator}"
    )
    assert result.metrics[metric] > 0.98


@pytest.mark.parametrize(("env", "has_simplex"), [("matching_pennies", False), ("factory", True)])
def test_the_report_plots_the_policies(run, env, has_simplex):
    page = (run(f"env={env}", "learner=wolf_phc", "learner.steps=999").folder / "report.html").read_text()
    assert "policy in the first state" in page
    assert ("simplex" in page) == has_simplex


@pytest.mark.parametrize("policies", ["[[0.5,0.5]]", "[[0.5,0.5],[0.9,0.9]]", "[[1,0,0],[1,0,0]]"])
def test_first_policies_must_fit_the_game(run, policies):
    with pytest.raises(UsageError, match="Give 2 lists, one per player, of 2 probabilities"):
        run("env=matching_pennies", "learner=phc", f"learner.first_policies={policies}")
