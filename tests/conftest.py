import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

import framework
from framework.registry import registry
from tests import toys as toy_components

ROOT = Path(__file__).resolve().parent.parent

# Networks this small gain nothing from threads, and lose much to them on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell starts a background job deaf to Ctrl-C, and the tests that send one would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture
def run(tmp_path):
    """`framework.run` into a fresh folder, without W&B unless the overrides ask for it."""
    numbers = itertools.count()

    def run(*overrides, **keywords):
        folder = tmp_path / f"run{next(numbers)}"
        return framework.run("wandb.mode=disabled", f"hydra.run.dir='{folder}'", *overrides, **keywords)

    return run


@pytest.fixture
def command(tmp_path):
    """`python -m framework` in a process of its own, working in `tmp_path`."""

    def command(*arguments, stdin="", paths=()):
        return subprocess.run(
            [sys.executable, "-m", "framework", *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, *paths)))},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return command


@pytest.fixture
def install():
    """Adds components for the length of a test, as in `install(env={"coin": Coin})`."""

    def install(env=(), planner=(), learner=(), evaluator=(), tracker=()):
        class Plugin:
            playout_environments = framework.hookimpl(lambda self: dict(env))
            playout_planners = framework.hookimpl(lambda self: dict(planner))
            playout_learners = framework.hookimpl(lambda self: dict(learner))
            playout_evaluators = framework.hookimpl(lambda self: dict(evaluator))
            playout_trackers = framework.hookimpl(lambda self: dict(tracker))

        registry().add(Plugin(), f"throwaway{len(registry().manager.get_plugins())}")

    yield install
    registry.cache_clear()


@pytest.fixture
def toys(install):
    install(**toy_components.ALL)


@pytest.fixture
def reference_data():
    """The folder of recorded games and published results, which is not part of the project."""
    if "REFERENCE_DATA" not in os.environ:
        pytest.skip("REFERENCE_DATA is not set")
    return Path(os.environ["REFERENCE_DATA"])


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, which makes no connections of its own accord."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A fresh tab. A script's error fails the test, and so does a request that would leave the machine."""
    faults = []

    def is_outside(url):
        address = urlsplit(url)
        return address.scheme != "file" and address.hostname not in ("127.0.0.1", "::1", "localhost")

    def block(route):
        faults.append(f"a request to {route.request.url}")
        route.abort()

    with browser.new_context() as context:
        context.route(is_outside, block)
        context.on("weberror", lambda event: faults.append(f"a script's error: {event.error}"))
        yield context.new_page()
    assert not faults
