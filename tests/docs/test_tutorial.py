"""The package of docs/plugins.md."""

import json
import runpy

import pytest

import framework
from tests import test_fits
from tests.conftest import ROOT

EXAMPLE = ROOT / "docs/example"


def test_help_lists_the_plugins_components_and_their_options(site, command):
    usage = command("env=kayles", "planner=flat", "--help", paths=[site]).stdout
    for expected in ("fast_kayles", "flat", "monte_carlo", "blunders", "kayles_study", "pins: 12"):
        assert expected in usage


def test_the_tutorials_sweep_runs_in_joblib_workers(site, command, tmp_path):
    sweep = "experiment=kayles_study", "hydra/launcher=joblib"
    small = (
        "evaluator.positions=40",
        "hydra.launcher.n_jobs=2",
        "wandb.mode=disabled",
        "hydra.sweep.dir=sweep",
    )
    done = command(*sweep, *small, paths=[site])
    assert done.returncode == 0, done.stderr
    results = [json.loads(path.read_text()) for path in (tmp_path / "sweep").rglob("result.json")]
    blunders = {result["config"]["planner"]["playouts"]: result["metrics"]["blunders"] for result in results}
    assert blunders[10] < blunders[1]


@pytest.mark.parametrize("name", ["kayles", "fast_kayles"])
def test_the_game_passes_its_own_tests_and_fits_the_searches_and_the_tables(kayles, name):
    own_tests = runpy.run_path(EXAMPLE / "tests/test_contracts.py")
    own_tests["test_the_plugin_keeps_the_contracts"](name)
    own_tests["test_the_compiled_rules_are_the_plain_ones"](len(name))
    game = framework.make("env", name, pins=6)
    fitting = {own for own, seat in test_fits.seats().items() if not test_fits.lacks(seat, game)}
    assert fitting >= {"uct", "sh", "anytime_sh", "continuous_sh", "minimax", "alpha_beta", "human", "random"}
    assert fitting >= {"q_learning", "sarsa", "value_iteration"}


def test_nimbers_are_the_published_ones(kayles):
    from playout_kayles.evaluator import nimber

    assert list(map(nimber, range(13))) == [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4]  # Guy and Smith 1956


@pytest.mark.parametrize("env", ["kayles", "fast_kayles"])
@pytest.mark.parametrize("agent", ["planner=alpha_beta", "learner=value_iteration"])
def test_exact_agents_never_blunder(kayles, run, env, agent):
    assert run(f"env={env}", "env.pins=9", agent, "evaluator=blunders").metrics["blunders"] == 0


def test_the_learner_learns_and_its_agent_loads(kayles, run):
    job = ("env=kayles", "env.pins=5", "evaluator=blunders")
    learned = run(*job, "learner=monte_carlo", "learner.episodes=3000")
    assert learned.metrics["blunders_high"] < run(*job, "planner=random").metrics["blunders_low"]
    assert run(*job, f"agent={learned.folder}").metrics == learned.metrics
