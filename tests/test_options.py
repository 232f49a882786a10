"""Any value of any built-in option either works or gives a UsageError."""

import math
from contextlib import suppress
from numbers import Real

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import framework
from framework import UsageError, testing
from framework.base.construction import schema_of
from framework.registry import KINDS, registry
from tests.test_fits import built_in, environments, shrunk

ODD_VALUES = [None, True, -1, 0, 1, 2, 3, 0.5, 1e-300, 1e300, -1e300, 10**30, math.inf, math.nan]
ODD_VALUES += ["", "é ?", [], [0], [1, 2], [[1]], [None], {}, {"name": "é ?"}, {"a": None}, {"name": []}]
FEW = {"episodes": 2, "games": 2, "problems": 2, "maps": 2, "starts": 1}
REQUIRED = {"tournament": {"entrants": {"other": "random"}}}
STAGES = ("tic_tac_toe", "gridworld", "matching_pennies", "bandit", "maze")
LONGEST_WORK = 64  # a larger count is accepted or refused, but not run


def usual(kind, name):
    config = shrunk(framework.make(kind, name, **REQUIRED.get(name, {})).config())
    return config | {key: value for key, value in FEW.items() if key in config and kind == "evaluator"}


def values_for(field):
    bounds = [getattr(rule, end, None) for rule in field.metadata for end in ("ge", "gt", "le", "lt")]
    return [bound + step for bound in bounds if bound is not None for step in (0, -1, 1)] + ODD_VALUES


def is_quick(component, key):
    value = getattr(component.options, key)
    if value is None:
        return key not in ("iterations", "steps", *FEW)
    is_count = isinstance(value, int) or "seconds" in key
    return not (is_count and value > (0.01 if "seconds" in key else LONGEST_WORK))


def play(env, name):
    twin = environments().get(name)
    if getattr(env, "state_layout", None) != getattr(twin, "state_layout", None):
        return  # it would be compiled afresh, which takes seconds
    if env.actions < 100:
        testing.check_environment(env, episodes=1, moves=3)


def work(component):
    stages = (environments()[name] for name in STAGES)
    if (env := next((env for env in stages if not component.unmet_needs(env)), None)) is None:
        return
    component.check(env)
    with testing.trial_run() as run:
        if component.kind == "evaluator":
            component.evaluate(env, framework.make("planner", "random"), run)
        elif not (agent := run.train(component, env)).interactive:
            state = env.initial_state()
            player = max(state.mover, 0)
            assert agent.plan(env, state, 0, player).action in env.legal_actions(state, player)


def try_value(kind, config, key, value):
    with suppress(UsageError):
        component = registry().build(kind, config | {key: value})
        if kind == "env":
            play(component, config["name"])
        # Text may name a program or a server.
        elif is_quick(component, key) and (value is None or isinstance(value, Real | list)):
            work(component)


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in built_in(kind)])
def test_any_value_works_or_is_refused_with_a_message(kind, name):
    config, fields = usual(kind, name), schema_of(registry().find(kind, name)).model_fields
    cases = [(key, value) for key, field in fields.items() for value in values_for(field)]

    @settings(max_examples=3 * len(fields) + 1)
    @given(st.sampled_from(cases or [("unknown", 1)]))
    def check(case):
        try_value(kind, config, *case)

    check()
