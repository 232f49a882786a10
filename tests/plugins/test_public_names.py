from importlib import import_module

import pytest

from tests.conftest import ROOT


@pytest.mark.parametrize("plugin", sorted(path.parent.name for path in ROOT.glob("plugins/*/__init__.py")))
def test_every_public_name_of_a_plugin_is_there_and_is_no_module(plugin):
    package = import_module(f"framework.plugins.{plugin}")
    assert package.__all__
    for name in package.__all__:
        assert not isinstance(getattr(package, name), type(package))
