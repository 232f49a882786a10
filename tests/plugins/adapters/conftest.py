import itertools

import gymnasium
import pytest

import framework

NUMBERS = itertools.count()


@pytest.fixture
def register():
    """Registers a class with Gymnasium for the length of a test, and gives its id."""
    names = []

    def register(world, **settings):
        names.append(f"{world.__name__}{next(NUMBERS)}-v0")
        gymnasium.register(names[-1], world, **settings)
        return names[-1]

    yield register
    for name in names:
        del gymnasium.registry[name]


@pytest.fixture
def adapt(register):
    """Our environment of a Gymnasium class."""
    return lambda world, **options: framework.make("env", "gymnasium", id=register(world), **options)
