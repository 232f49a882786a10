import json
from itertools import product

import pytest

PAIRINGS = {
    "anytime_sh_study": [("anytime_sh", "uct"), ("sh", "uct"), ("anytime_sh", "sh")],
    "continuous_sh_study": [("continuous_sh", "uct"), ("continuous_sh", "sh")],
}


def sweep(command, folder, *overrides):
    done = command(*overrides, "env=clobber_7x7", "wandb.mode=disabled", f"hydra.sweep.dir='{folder}'")
    assert done.returncode == 0, done.stderr
    return [json.loads(path.read_text())["config"] for path in sorted(folder.glob("*/result.json"))]


@pytest.mark.parametrize("study", PAIRINGS)
def test_a_study_plays_its_pairings_at_equal_budgets_by_the_published_rules(command, tmp_path, study):
    configs = sweep(
        command, tmp_path / "sweep", f"experiment={study}", "planner.iterations=5,9", "evaluator.games=2"
    )
    assert [
        (config["opponent"]["iterations"], (config["planner"]["name"], config["opponent"]["name"]))
        for config in configs
    ] == list(product((5, 9), PAIRINGS[study]))
    for config in configs:
        planner = config["planner"]
        assert planner["iterations"] == config["opponent"]["iterations"]
        assert (planner.get("recommend") == "best_mean") == (planner["name"] == "anytime_sh")
        assert config["env"] == {"name": "clobber", "rows": 7, "columns": 7}
        assert config["evaluator"]["openings"] == 0


def test_a_study_narrows_to_one_cell(command, tmp_path):
    cell = "experiment=anytime_sh_study", "planner.iterations=5", "pairing=sh_vs_uct"
    (config,) = sweep(command, tmp_path / "sweep", *cell)
    assert (config["planner"]["name"], config["evaluator"]["games"]) == ("sh", 150)
