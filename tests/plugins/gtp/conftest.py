import pytest

from framework import UsageError
from framework.plugins.gtp.engine import find_program


@pytest.fixture
def gnugo():
    """The command of a quick GNU Go that plays by our rules."""
    try:
        find_program("gnugo")
    except UsageError:
        pytest.skip("GNU Go is not installed")
    return "gnugo --mode gtp --chinese-rules --positional-superko --level 1"
