import pytest

from framework import make
from framework.plugins.evaluators.matches.labels import _label

MAST, GREEDIER = {"name": "mast", "epsilon": 0.4}, {"name": "mast", "epsilon": 0.1}


@pytest.mark.parametrize(
    ("own", "other", "label"),
    [
        ({"playout": MAST}, {}, "uct (playout=mast)"),
        ({}, {"playout": MAST}, "uct"),
        ({"playout": MAST}, {"playout": "decisive"}, "uct (playout=mast)"),
        ({"playout": MAST}, {"playout": GREEDIER}, "uct (playout.epsilon=0.4)"),
        ({"playout": MAST, "iterations": 7}, {"playout": MAST}, "uct (iterations=7)"),
    ],
)
def test_a_part_shows_by_its_name_unless_both_sides_have_it(own, other, label):
    assert _label(make("planner", "uct", **own), make("planner", "uct", **other)) == label
