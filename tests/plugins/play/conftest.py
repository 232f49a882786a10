from contextlib import ExitStack

import pytest

from framework.plugins.play import serve


@pytest.fixture
def start():
    """`serve` without a browser. The servers end with the test."""
    with ExitStack() as servers:
        yield lambda *given, **named: servers.enter_context(serve(*given, seed=0, browser=False, **named))
