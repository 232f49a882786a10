import pytest

from tests.plugins.evaluators.matches.helpers import (
    Cheat,
    Greedy,
    HighCard,
    Perfect,
    Pile,
    Student,
    Undeclared,
)


@pytest.fixture(autouse=True)
def toys(install):
    install(
        env={"pile": Pile, "high_card": HighCard},
        planner={"perfect": Perfect, "greedy": Greedy, "undeclared": Undeclared, "cheat": Cheat},
        learner={"student": Student},
    )
