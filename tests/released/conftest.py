"""What release 0.1.0 showed in its docs (make_docs.py) and stored on disk (make_runs.py). Never edit it."""

import shutil
from pathlib import Path

import pytest

from tests.released.make_runs import PLACEHOLDER


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(Path(__file__).with_name("runs.tar.xz"), folder, filter="data")
    return folder


@pytest.fixture
def stored(unpacked, tmp_path):
    """A copy of the released runs, whose configs name each other at their new place."""
    folder = shutil.copytree(unpacked, tmp_path / "stored")
    for path in (*folder.rglob("*.json"), *folder.rglob("*.yaml")):
        path.write_text(path.read_text("utf-8").replace(PLACEHOLDER, str(folder)), "utf-8")
    yield folder
    shutil.rmtree(folder)  # a checkpoint of alphazero takes 16 MB
