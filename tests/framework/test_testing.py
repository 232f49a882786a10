import itertools
import random

import numpy as np
import pytest

import framework
from framework import CHANCE, Decision, Estimate, Options, testing
from framework.testing import BrokenContract
from tests import toys
from tests.toys import Bids, Counter, CounterOptions, Gamble, Mimic, Once, Say, SayOptions

ticks = itertools.count()


def altered(base, options, **changes):
    return type("Faulty", (base,), changes)(options)


def append_in_place(self, position, action, seed):
    position.append(action)
    return position, (0.0,)


def test_names_of_actions_may_differ_in_letter_case_alone():
    named = altered(Counter, CounterOptions(), action_name=lambda *call: "aA"[call[2]])
    testing.check_environment(named)


@pytest.mark.parametrize("name", toys.ALL["env"])
def test_sound_environments_pass(toys, name):
    testing.check_environment(framework.make("env", name))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"__init__": lambda self, options: None}, r"super\(\).__init__"),
        ({"discount": 1.5}, "discount"),
        ({"reset": lambda self, seed: next(ticks)}, "two starts"),
        ({"mover": lambda self, position: 1}, "mover gives 1"),
        ({"mover": lambda self, position: CHANCE}, "CHANCE needs `chance`"),
        ({"legal": lambda self, position, player: []}, "Add a pass"),
        ({"legal": lambda self, position, player: [0, 2]}, "below `actions`"),
        ({"legal": lambda self, position, player: [1, 1]}, "different ids"),
        ({"apply": lambda self, position, action, seed: (1, 1.0)}, "a number for each player"),
        ({"apply": lambda self, position, action, seed: (1, [np.nan])}, "a number for each player"),
        ({"apply": lambda self, position, action, seed: (seed % 999, [0])}, "declare `noisy`"),
        ({"noisy": True, "apply": lambda *_: (next(ticks), [0])}, "randomness from `seed`"),
        ({"reset": lambda *_: [], "observation_shape": (), "apply": append_in_place}, "changes its position"),
        ({"win_lose_draw": True}, "declares `win_lose_draw`"),
        ({"keyed": True}, "declares `keyed`"),
        ({"keyed": True, "key": lambda *_: 2**63}, "signed 64-bit"),
        ({"observation_shape": (2,)}, "observe gives the shape"),
        ({"action_name": lambda self, state, action: "aa"[action]}, "one name"),
        ({"measure": lambda self, state: {"luck": "good"}}, "measure"),
        ({"symmetries": lambda self: [([0], [0, 0])]}, "permutation"),
        ({"playout": lambda *_: ([2.0], [0, 0, 0], [0, 0, 0])}, "playout pays"),
        ({"playout": lambda *_: ([3.0], [0, 5, 0], [0, 0, 0])}, "ids below `actions`"),
        (
            {"legal": lambda *_: [0], "playout": lambda *_: ([3.0], [0, 1, 0], [0, 0, 0])},
            "move 1 of player 0, which is illegal",
        ),
        ({"fixed_start": True, "reset": lambda self, seed: int(seed % 9 == 4)}, "declares `fixed_start`"),
    ],
)
def test_a_faulty_environment_is_told_what_is_wrong(changes, message):
    with pytest.raises(BrokenContract, match=f"Faulty: .*{message}"):
        testing.check_environment(altered(Counter, CounterOptions(), **changes))


def test_faults_of_chance_and_of_moving_at_once_are_found():
    with pytest.raises(BrokenContract, match="do not sum to 1"):
        testing.check_environment(altered(Gamble, Options(), outcomes=lambda *_: {0: 0.5, 1: 0.4}))
    with pytest.raises(BrokenContract, match="EVERYONE needs `simultaneous`"):
        testing.check_environment(altered(Bids, Options(), simultaneous=False))


def test_sound_agents_and_evaluators_pass(toys):
    counter, say = Counter(CounterOptions()), Say(SayOptions())
    testing.check_planner(say, counter)
    testing.check_planner(Say(SayOptions(action="42")), framework.make("env", "riddle"))
    testing.check_learner(Mimic(Options()), counter)
    testing.check_evaluator(Once(Options()), counter, say)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"decide": lambda *_: 0}, "not a Decision"),
        ({"decide": lambda *_: Decision(2)}, "chooses 2"),
        ({"decide": lambda *_: Decision(0, {0: 0.5, 7: 0.5})}, "illegal action"),
        ({"decide": lambda *_: Decision(0, {0: 3, 1: 1})}, "sum to 1"),
        ({"decide": lambda *_: Decision(0, value=np.nan)}, "value is nan"),
        ({"decide": lambda *_: Decision(0, value=random.random())}, "two decisions"),
        ({"deterministic": True, "decide": lambda *given: Decision(given[-1] % 2)}, "depends on the seed"),
        ({"act": lambda self, batch, player: np.full(len(batch), 2)}, "act chooses"),
    ],
)
def test_a_faulty_planner_is_told_what_is_wrong(changes, message):
    with pytest.raises(BrokenContract, match=message):
        testing.check_planner(altered(Say, SayOptions(), **changes), Counter(CounterOptions()))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learn": lambda *_: None}, "not an Agent"),
        ({"learn": lambda *_: Say(SayOptions(action=next(ticks) % 2))}, "two agents"),
        ({"load": lambda *_: Say(SayOptions(action=1))}, "after save and load"),
    ],
)
def test_a_faulty_learner_is_told_what_is_wrong(changes, message):
    with pytest.raises(BrokenContract, match=message):
        testing.check_learner(altered(Mimic, Options(), **changes), Counter(CounterOptions()))


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        (lambda run: 0.5, "no dict"),
        (lambda run: {"score": "high"}, "score is no number"),
        (lambda run: {"score": Estimate(0.4, 0.5, 0.6)}, "outside its own interval"),
        (lambda run: {"score": run.workers}, "two values of score"),
    ],
)
def test_a_faulty_evaluator_is_told_what_is_wrong(metrics, message):
    faulty = altered(Once, Options(), evaluate=lambda self, env, agent, run: metrics(run))
    with pytest.raises(BrokenContract, match=message):
        testing.check_evaluator(faulty, Counter(CounterOptions()), Say(SayOptions()))


@pytest.mark.parametrize(
    ("name", "options", "env"),
    [
        ("episodes", {"episodes": 200}, "gridworld"),
        ("match", {"games": 4}, "tic_tac_toe"),
        ("match", {"games": 4}, "pettingzoo"),
        ("exploitability", {}, "rock_paper_scissors"),
    ],
)
def test_built_in_evaluators_pass(name, options, env):
    player = framework.make("planner", "random")
    evaluator = framework.make("evaluator", name, **options)
    testing.check_evaluator(evaluator, framework.make("env", env), player, opponent=player)
