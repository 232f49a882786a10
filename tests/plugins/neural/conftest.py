import pytest

import framework

TINY = {"steps": 192, "worlds": 4, "round_moves": 8, "epochs": 1, "curve_points": 3, "curve_episodes": 1}


@pytest.fixture
def train(run):
    """A tiny run of `ppo`, or of a `kind` of it, on CartPole. The keywords are its options."""

    def train(*overrides, kind=None, **options):
        options = TINY | options
        learner = kind(**options) if kind else framework.make("learner", "ppo", **options)
        env = (
            ()
            if any(own.startswith("resume=") for own in overrides)
            else ("env=gymnasium", "env.move_limit=30")
        )
        if not env:
            return framework.run(*overrides, learner=learner)
        return run(*env, "evaluator=once", *overrides, learner=learner)

    return train


@pytest.fixture(autouse=True)
def _quick_runs(toys, monkeypatch):
    """Drawing the curves would take longer than the training."""
    monkeypatch.setattr("framework.plugins.reports.curves.curves_in", lambda rows: {})
