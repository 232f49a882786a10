import copy
import os
import subprocess
import sys

import pytest

from framework import make
from framework.base.fingerprint import Survey, fingerprint
from tests.conftest import ROOT

CELL = """
import enum, functools, dataclasses, random, types
import numpy as np

TABLE = np.arange(5000)
NAMES = {"north", "south", "east"}
LAYOUT = np.dtype([("left", np.int8)])
RNG = random.Random()
settings = types.ModuleType("settings")
settings.size, settings.unread = 10, 11

class Colour(enum.IntEnum):
    RED = 20

@dataclasses.dataclass(frozen=True, slots=True)
class Card:
    worth: int

ACE = Card(21)

def scaled(factor):
    return lambda number: factor * number

double = scaled(22)

@functools.cache
def remembered():
    return 23

def size_in(module):
    return module.size

def recursive(depth, step=24, *, start=25):
    return recursive(depth - step) if depth else start

def unused():
    return 26

class Base:
    limit = 27

    @property
    def doubled(self):
        return [double(number) for number in TABLE]

class Game(Base):
    bound = functools.partial(recursive, 28)

    @staticmethod
    def rule():
        return NAMES, LAYOUT, RNG, Colour.RED, ACE, remembered(), size_in(settings), 29
"""


def of_cell(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return fingerprint(scope["Game"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), "99") for number in (10, 20, 21, 22, 23, 24, 25, 27, 28, 29)),
        ("np.arange(5000)", "np.arange(5000) * (np.arange(5000) != 2500)"),
        ("north", "west"),
        ("np.int8", "np.uint8"),
        ("factor * number", "factor + number"),
    ],
)
def test_whatever_a_class_depends_on_changes_its_fingerprint(old, new):
    assert of_cell(CELL.replace(old, new)) != of_cell(CELL)


@pytest.mark.parametrize(("old", "new"), [("26", "99"), ("11", "99"), ("\nclass", "\n\n# A remark.\nclass")])
def test_nothing_else_does(old, new):
    assert of_cell(CELL.replace(old, new)) == of_cell(CELL)


def test_a_module_that_a_function_imports_is_followed_without_being_run(tmp_path, monkeypatch):
    def rule():
        from lazy_helper import answer

        return answer()

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "lazy_helper.py").write_text("from lazier_helper import answer")
    (tmp_path / "lazier_helper.py").write_text("answer = lambda: 1")
    before = fingerprint(rule)
    (tmp_path / "lazier_helper.py").write_text("answer = lambda: 200")
    assert fingerprint(rule) != before
    assert "lazy_helper" not in sys.modules


def test_it_is_the_same_in_any_process_and_folder_and_needs_no_numba(tmp_path):
    script = """
import sys, game
from framework import make
from framework.base.fingerprint import Survey, fingerprint
print(fingerprint(game.Game, game.data), "numba" in sys.modules)
print([fingerprint(type(make("env", name))) for name in ("go", "maze", "gridworld", "soccer")])
"""
    printed = set()
    for seed in ("1", "2"):
        (folder := tmp_path / seed).mkdir()
        (folder / "game.py").write_text(f"{CELL}\nFILE = __file__ + '.txt'\ndef data(): return open(FILE)")
        variables = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": seed}
        printed.add(subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=variables))
    assert len(printed) == 1
    assert b" False" in printed.pop()


@pytest.mark.parametrize("name", ["tic_tac_toe", "gridworld"])
def test_playing_leaves_an_environments_fingerprint_as_it_was(name):
    env = make("env", name)
    before, state = fingerprint(type(env)), env.initial_state()
    env.frame(env.step(state, env.legal_actions(state)[0]))
    assert fingerprint(type(env)) == before


def test_a_network_counts_by_its_weights_and_its_own_code_and_not_by_all_of_torch():
    import torch

    class Scaled(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer, self.scale = torch.nn.Linear(64, 64), torch.nn.Parameter(torch.ones(2000))

    network = torch.nn.Sequential(Scaled())
    assert len(Survey(network).reached) < 200
    digests = [fingerprint(network), fingerprint(copy.deepcopy(network))]
    for weights in (network[0].layer.weight[30], network[0].scale):
        weights.data[30] += 1
        digests.append(fingerprint(network))
    assert digests[0] == digests[1] and len(set(digests)) == 3
