import itertools
import json

import pytest


@pytest.fixture
def store(tmp_path):
    """Writes a finished run."""
    numbers = itertools.count()

    def store(metrics, curve=(), **config):
        folder = tmp_path / "runs" / str(next(numbers))
        folder.mkdir(parents=True)
        config = {"env": {"name": "hex"}, "planner": {"name": "uct"}, "seed": 0} | config
        (folder / "result.json").write_text(json.dumps({"format": 1, "metrics": metrics, "config": config}))
        (folder / "metrics.jsonl").write_text(
            "".join(json.dumps({"format": 1} | row) + "\n" for row in curve)
        )
        return folder

    return store
