import errno
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from framework.compiled import cache, compiled, inline
from tests.conftest import ROOT
from tests.framework.nim import nim

FILES = {
    "main.py": """
import operator
import numpy as np
from numba import types
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable
from framework.compiled import compiled, inline
import settings
try:
    from helper import scaled
except ImportError:
    scaled = None

TABLE = np.loadtxt("table.txt", np.int64)

def overloaded(): ...

@overload(overloaded)
def _overloaded():
    from late import LATE
    return lambda: LATE

class Token(types.Type):
    def __init__(self):
        super().__init__("token")

register_model(Token)(models.OpaqueModel)
type_callable(operator.neg)(lambda context: lambda x: types.int64 if isinstance(x, Token) else None)
lower_builtin(operator.neg, Token)(lambda context, *_: context.get_constant(types.int64, 10))

@intrinsic
def token(typing):
    return Token()(), lambda context, *_: context.get_dummy_value()

@intrinsic
def lowered(typing):
    return types.int64(), lambda context, *_: context.get_constant(types.int64, 11)

@compiled
def passed():
    return 12

def closure(number):
    return compiled(lambda: number)

CASES = [
    (compiled(lambda: TABLE[1]),),
    (compiled(lambda: scaled(1)),),
    (compiled(lambda: settings.SIZE),),
    (compiled(lambda: overloaded()),),
    (compiled(lambda: -token()),),
    (compiled(lambda: lowered()),),
    (compiled(lambda function: function()), passed),
    (closure(13),),
    (closure(0),),
]
print([int(function(*arguments)) for function, *arguments in CASES])
""",
    "helper.py": "from framework.compiled import inline\nfrom constants import FACTOR\n"
    "scaled = inline(lambda number: FACTOR * number)",
    "constants.py": "FACTOR = 15",
    "settings.py": "SIZE = 16",
    "late.py": "LATE = 17",
    "table.txt": "0 14",
}
NUMBERS = [14, 15, 16, 17, 10, 11, 12, 13, 0]


@pytest.fixture
def script(tmp_path):
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)

    def script(**settings):
        variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        variables |= {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(tmp_path / "cache"), **settings}
        command = [sys.executable, "-B", "main.py"]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "Compiling" in done.stderr

    return script


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.core.config.reload_config()
    yield tmp_path / "playout"
    monkeypatch.undo()
    numba.core.config.reload_config()


def constant(number):
    return compiled(lambda: number)


def is_loaded(function):
    function()
    return bool(function.stats.cache_hits)


def test_all_that_machine_code_depends_on_is_followed_and_nothing_else(script, tmp_path):
    assert script() == (str(NUMBERS), True)
    for name, source in FILES.items():
        (tmp_path / name).write_text(f"# A remark.\n{source}" + "\nunused = 1" * name.endswith(".py"))
    assert script() == (str(NUMBERS), False)
    for name, source in FILES.items():
        for number in range(10, 18):
            source = source.replace(f" {number}", f" {number}00").replace(f"({number})", f"({number}00)")
        (tmp_path / name).write_text(source)
    assert script() == (str([100 * number for number in NUMBERS]), True)


def test_an_install_that_cannot_be_written_still_caches_by_numbas_settings(script, tmp_path):
    (tmp_path / "__pycache__").write_text("a file, so that no folder can be made here")
    assert [script()[1], script()[1], script(NUMBA_OPT="1")[1]] == [True, False, True]


def test_flags_keep_code_apart(folder):
    def divide(number):
        return 1 / number

    assert compiled(divide)(0) == np.inf
    with pytest.raises(ZeroDivisionError):
        compiled(divide, error_model="python")(0)


def test_a_helper_whose_table_changes_in_a_notebook_is_compiled_again(folder):
    table = np.array([1])
    helper, called = inline(lambda: table[0]), compiled(lambda: table[0])

    def total():
        return helper() + called()

    assert compiled(total)() == 2
    table[0] = 5
    assert compiled(total)() == 10


def test_rules_that_are_built_again_see_a_changed_global():
    first = nim(("= setup.counters", "= START"), ("class Nim", "START = 5\nclass Nim"))
    assert first.view(first.reset(0))["left"] == 5
    first.functions.reset.__globals__["START"] = 7
    second = type(first)(first.options)
    assert second.view(second.reset(0))["left"] == 7


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-100], lambda data: data[:999] + b"??" + data[1001:]]
)
def test_a_damaged_entry_is_replaced(folder, damage):
    assert not is_loaded(constant(1))
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert not is_loaded(constant(1))
    assert is_loaded(constant(1))


def test_a_full_disk_costs_a_notice_and_leaves_nothing(folder, monkeypatch, capsys):
    def write_half(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert (constant(2)(), constant(3)()) == (2, 3)
    assert capsys.readouterr().err.count("not cached: No space left") == 1
    assert not list(folder.iterdir())


def test_a_folder_that_cannot_be_made_does_no_harm(folder):
    folder.write_text("a file")
    assert constant(4)() == 4


def test_repeated_edits_push_out_what_was_used_longest_ago(folder, monkeypatch):
    constant(0)()
    (kept,) = folder.iterdir()
    monkeypatch.setattr(cache, "FOLDER_BYTES", 3.5 * kept.stat().st_size)
    for number in range(1, 7):
        assert is_loaded(constant(0))
        constant(number)()
    assert len(list(folder.iterdir())) == 3
