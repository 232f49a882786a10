"""Every built-in environment with every built-in planner and learner.

`python -m tests.test_fits` writes what it finds into docs/fits.md.
"""

import io
import shlex
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from functools import cache
from string import ascii_lowercase
from unittest.mock import patch

import pytest

import framework
from framework import Learner, UsageError, testing
from framework.base.calling import BUILT_IN
from framework.registry import SEAT_KINDS, registry
from tests.conftest import ROOT

PAGE = ROOT / "docs/fits.md"
# An adapter's facts depend on what it adapts.
VARIANTS = {
    "gymnasium": ["CartPole-v1", "FrozenLake-v1"],
    "open_spiel": ["connect_four", "pig(winscore=10)", "catch", "matrix_rps"],
    "pettingzoo": ["classic/rps-v2"],
}
# Each component takes those of these options that it has.
TINY = {
    "command": shlex.join([sys.executable, str(ROOT / "tests/plugins/gtp/fake_engine.py")]),
    "iterations": 8,
    "steps": 32,
    "games": 1,
    "blocks": 0,
    "members": 2,
    "worlds": 2,
    "hidden": [4],
    "warmup_steps": 8,
    "batch_size": 4,
    "round_moves": 4,
    "curve_points": 0,
    "model": "scripted",
}
# The real limit takes seconds a game to reach. No environment here lies between the two.
STATE_LIMIT = patch("framework.plugins.tabular.model.ROOMS", (2**13,))
TOO_LARGE = "few enough states to list them all; it finds out by trying"

INTRODUCTION = """\
# What fits

Which planner and learner runs on which environment, at its default options. A letter names what the agent
needs and the environment lacks. Such a run is refused with that reason.

`python -m tests.test_fits` writes this page by trying every pairing, and a test fails when it is out of date.
"""


def built_in(kind):
    offers = registry().offers[kind]
    return sorted(name for name in offers if all(plugin.startswith(BUILT_IN) for plugin in offers[name]))


@cache
def environments():
    made = {}
    for name in built_in("env"):
        for variant in VARIANTS.get(name, ()):
            made[f"{name} {variant}"] = framework.make("env", name, id=variant)
        if name not in VARIANTS:
            made[name] = framework.make("env", name)
    return made


def shrunk(config):
    return {
        key: shrunk(value) if isinstance(value, dict) else TINY.get(key, value)
        for key, value in config.items()
    }


@cache
def seats():
    names = [(kind, name) for kind in SEAT_KINDS for name in built_in(kind)]
    return {name: registry().build(kind, shrunk(framework.make(kind, name).config())) for kind, name in names}


def play_at_the_terminal(agent, env):
    state = env.initial_state()
    player = max(state.mover, 0)
    action = env.legal_actions(state, player)[-1] if env.actions else "any text"
    with patch("sys.stdin", io.StringIO(env.action_name(state, action))), redirect_stdout(io.StringIO()):
        assert agent.plan(env, state, player=player).action == action


def lacks(seat, env):
    """What the environment lacks for the seat. If nothing, the seat has run and kept its contract."""
    try:
        seat.check(env)
    except UsageError as refusal:
        assert f"{seat.name} does not fit {env.name}: it needs " in str(refusal)
        return tuple(seat.unmet_needs(env) or [str(refusal).partition("it needs ")[2].partition(",")[0]])
    agent = seat
    if isinstance(seat, Learner):
        try:
            with testing.trial_run() as run, STATE_LIMIT:
                agent = run.train(seat, env)
        except UsageError as refusal:
            assert "too large to solve exactly" in str(refusal)
            return (TOO_LARGE,)
    if agent.interactive:
        play_at_the_terminal(agent, env)
    else:
        testing.check_planner(agent, env, moves=2)
    return ()


@cache
def row(label):
    return {name: lacks(seat, environments()[label]) for name, seat in seats().items()}


def page():
    letters = defaultdict(lambda: ascii_lowercase[len(letters)])
    lines = [INTRODUCTION]
    for kind in SEAT_KINDS:
        columns = defaultdict(list)  # agents that fit alike share one
        for name in built_in(kind):
            columns[tuple(row(label)[name] for label in environments())].append(name)
        header = ["Environment", *(", ".join(f"`{name}`" for name in names) for names in columns.values())]
        lines += [f"## {kind.capitalize()}s\n", f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
        for label, *cells in zip(environments(), *columns, strict=True):
            marks = (" ".join(sorted(letters[need] for need in cell)) or "**yes**" for cell in cells)
            lines.append(f"| `{label}` | {' | '.join(marks)} |")
        lines.append("")
    lines += ["## What is lacking\n", "| Letter | The agent needs |", "|---|---|"]
    return "\n".join([*lines, *(f"| {letter} | {need} |" for need, letter in letters.items()), ""])


@pytest.mark.parametrize("label", environments())
def test_every_environment_keeps_its_contract(label):
    testing.check_environment(environments()[label], episodes=2)


@pytest.mark.parametrize("label", environments())
def test_every_pairing_runs_or_is_refused_with_its_reason(label):
    assert () in row(label).values()


@pytest.mark.parametrize("name", built_in("learner"))
def test_every_learner_keeps_its_contract(name):
    label = next(label for label in ("gridworld", *environments()) if not row(label)[name])
    testing.check_learner(seats()[name], environments()[label], moves=2)


def test_the_docs_say_what_fits():
    assert PAGE.read_text() == page(), "Run python -m tests.test_fits"


if __name__ == "__main__":
    PAGE.write_text(page())
