import sys
from importlib import import_module

import pytest

from framework.base.fingerprint import fingerprint

INIT = """
from typing import TYPE_CHECKING
from framework import lazy_exports

if TYPE_CHECKING:
    from .heavy import DEPTH, WIDTH as SIZE
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["DEPTH", "SIZE"]
"""


@pytest.fixture
def family(tmp_path, monkeypatch):
    (tmp_path / "family").mkdir()
    (tmp_path / "family/__init__.py").write_text(INIT)
    (tmp_path / "family/heavy.py").write_text("DEPTH, WIDTH = 3, 5")
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("family")
    for name in ("family", "family.heavy"):
        sys.modules.pop(name, None)


def test_a_public_name_is_imported_on_first_use(family):
    with pytest.raises(AttributeError, match="WIDTH"):
        family.WIDTH  # noqa: B018
    assert "family.heavy" not in sys.modules
    assert (family.DEPTH, family.SIZE) == (3, 5)


def test_a_fingerprint_counts_a_public_name_that_nothing_has_used_yet(family):
    def deep():
        return family.DEPTH

    before = fingerprint(deep)
    assert fingerprint(deep) == before
    assert family.DEPTH == 3 and fingerprint(deep) == before
    family.DEPTH = 4
    assert fingerprint(deep) != before
