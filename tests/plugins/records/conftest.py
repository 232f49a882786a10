import pytest

import framework
from framework.plugins.records.reading import read_records


@pytest.fixture(scope="module")
def go():
    return framework.make("env", "go", size=5)


@pytest.fixture(scope="module")
def read(go, tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "game.sgf"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_records(go, path))

    return read
