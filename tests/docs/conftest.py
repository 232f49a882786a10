import shutil
import subprocess
import sys

import pytest

from framework.registry import registry
from tests.conftest import ROOT


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The tutorial's package, installed outside the checkout."""
    folder = tmp_path_factory.mktemp("plugin")
    leftovers = shutil.ignore_patterns("build", "*.egg-info")
    source = shutil.copytree(ROOT / "docs/example", folder / "source", ignore=leftovers)
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", source], check=True
    )
    shutil.rmtree(source)
    return folder / "site"


@pytest.fixture
def kayles(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    registry.cache_clear()
    yield
    registry.cache_clear()
