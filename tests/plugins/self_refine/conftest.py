from pathlib import Path

import pytest

import framework

from .mock import Mock


@pytest.fixture
def cases():
    return Path(__file__).with_name("cases")


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("PLAYOUT_API_KEY", raising=False)


@pytest.fixture
def server():
    yield (mock := Mock())
    mock.stop()


@pytest.fixture
def ask(server):
    """One decision of a planner on the mock."""

    def ask(name="mctsr", **options):
        env = framework.make("env", "word_problems")
        planner = framework.make("planner", name, **{"server": server.address, "model": "m", **options})
        return planner.plan(env, env.initial_state())

    return ask


@pytest.fixture
def served(server):
    """The overrides of a small run on the mock."""
    return (
        "env=word_problems",
        "planner=mctsr",
        "planner.iterations=1",
        "planner.model=m",
        f"planner.server={server.address}",
        "evaluator.problems=3",
    )
