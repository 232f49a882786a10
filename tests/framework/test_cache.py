import os
import subprocess
import sys

import pytest

from framework.compiled.cache import _Entries
from tests.conftest import ROOT

MAIN = """
from framework.compiled import compiled
from helper import scaled

@compiled
def answer():
    return scaled(2)
"""
HELPER = """
from framework.compiled import inline
from constants import FACTOR

@inline
def scaled(number):
    return FACTOR * number
"""


@pytest.fixture
def answer(tmp_path):
    for name, source in {"main": MAIN, "helper": HELPER, "constants": "FACTOR = 3"}.items():
        (tmp_path / f"{name}.py").write_text(source)

    def answer():
        variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        variables |= {
            "PYTHONPATH": str(ROOT),
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "HOME": str(tmp_path),
        }
        command = [sys.executable, "-B", "-c", "import main; print(main.answer())"]
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=True
        )
        return int(done.stdout), "Compiling" in done.stderr

    return answer


def test_a_change_two_imports_away_compiles_again_and_says_so(answer, tmp_path):
    assert answer() == (6, True)
    assert answer() == (6, False)
    (tmp_path / "constants.py").write_text("FACTOR = 5")
    assert answer() == (10, True)


def test_an_install_that_cannot_be_written_still_caches(answer, tmp_path):
    (tmp_path / "__pycache__").write_text("a file, so that no folder can be made here")
    assert answer() == (6, True)
    assert answer() == (6, False)


def test_two_writers_keep_each_others_code(tmp_path):
    first, second = (_Entries(str(tmp_path), "function", b"stamp") for _ in range(2))
    open_for_write = first._open_for_write

    def interrupted(path):
        second.save("of floats", "float code")
        return open_for_write(path)

    first._open_for_write = interrupted
    first.save("of ints", "int code")
    assert (second.load("of ints"), first.load("of floats")) == ("int code", "float code")
    assert _Entries(str(tmp_path), "function", b"newer").load("of ints") is None
