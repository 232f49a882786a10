"""A copy of anything acts as its original, also after the original has been used or changed."""

import copy
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import framework
from framework import Learner, UsageError, testing
from tests.plugins.mcts.worlds import Graph, Move
from tests.test_fits import built_in, environments, seats

COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda one: pickle.loads(pickle.dumps(one)),
}
every_way = pytest.mark.parametrize("duplicate", COPIERS.values(), ids=COPIERS)


class Leftmost:
    def evaluate(self, observations):
        return np.tile([9, 0, 0, 0, 0, 0, 0], (len(observations), 1)), np.zeros(len(observations))

    def check(self, env):
        pass


def course(env):
    state, seen = env.initial_state(5), []
    while env.actions and not env.is_over(state) and state.moves < 5:
        firsts = tuple(
            env.legal_actions(state, player)[0] for player in range(env.players) if state.mover < 0
        )
        state = env.step(state, firsts or env.legal_actions(state)[0])
        seen.append((env.render(state), state.returns))
    return seen or env.render(state)


def first_decision(agent, env):
    state = env.initial_state()
    return agent.plan(env, state, 3, max(state.mover, 0))


@every_way
def test_every_environment_plays_as_its_original(duplicate):
    for env in environments().values():
        expected, twin = course(env), duplicate(env)
        assert (twin.name, twin.config(), course(twin)) == (env.name, env.config(), expected)


@pytest.mark.parametrize("name", sorted({*built_in("planner"), *built_in("learner")} - {"human"}))
def test_every_agent_decides_as_its_original(name):
    seat = seats()[name]
    for label in ("gridworld", "tic_tac_toe", "matching_pennies", "maze", "sums", "go"):
        try:
            seat.check(env := environments()[label])
            break
        except UsageError:
            continue
    with testing.trial_run() as run:
        agent = run.train(COPIERS["pickle"](seat) if isinstance(seat, Learner) else seat, env)
    expected = first_decision(agent, env)
    for duplicate in COPIERS.values():
        twin = duplicate(agent)
        decision = first_decision(twin, env)
        twin.close()
        assert (decision.action, decision.policy, decision.value) == (
            expected.action,
            expected.policy,
            expected.value,
        )
    agent.close()


@pytest.fixture
def changed():
    game = framework.make("env", "connect_four")
    game.discount = 0.9
    planner = framework.make("planner", "puct", iterations=50, playout_share=1).guided_by(Leftmost())
    decision = first_decision(planner, game)
    assert decision.action == 0 and 0 < abs(decision.value) < 0.9**6
    return planner, game, decision


@every_way
def test_a_network_and_an_assigned_fact_are_copied(changed, duplicate):
    planner, game, decision = changed
    assert first_decision(duplicate(planner), duplicate(game)) == decision


def test_they_reach_another_process(changed):
    planner, game, decision = changed
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(planner.plan, game, game.initial_state(), 3).result() == decision


@every_way
def test_a_class_with_a_constructor_of_its_own_is_copied(duplicate):
    env = Graph({"start": (0, [Move((2,))])}, discount=0.5)
    assert (course(duplicate(env)), duplicate(env).discount) == (course(env), 0.5)


def test_a_fact_that_changes_between_two_decisions_takes_effect():
    for name in ("uct", "grave", "alpha_beta"):
        env = Graph({"start": (0, [Move((1,), "start")])}, move_limit=3)
        planner = framework.make("planner", name, iterations=2000)
        before = first_decision(planner, env).value
        env.move_limit, env.discount = 40, 0.5
        assert (before, first_decision(planner, env).value) == pytest.approx((3, 2), abs=1e-5)
