"""Chooses the launcher that the options under `hydra.launcher` are for."""

from itertools import groupby

from hydra.core.plugins import Plugins

from framework.config import config_mistakes

from .launch import Launcher
from .sweep import Sweep


def choose_launcher(sweep: Sweep) -> Launcher:
    """A preset may give a launcher any name, so it is known by an option that only it has."""
    options = {*sweep.config.hydra.launcher} - {"_target_"}
    if "submitit_folder" in options:
        from .submitting import SlurmLauncher, SubmititLauncher

        return SlurmLauncher(sweep) if "partition" in options else SubmititLauncher(sweep)
    if "pre_dispatch" in options:
        from .pool import JoblibLauncher

        return JoblibLauncher(sweep)
    return PluginLauncher(sweep) if options else Launcher(sweep)


class PluginLauncher(Launcher):
    """Any other of Hydra's launchers."""

    is_serial = False

    def __init__(self, sweep: Sweep) -> None:
        super().__init__(sweep)
        with config_mistakes():
            self._plugin = Plugins.instance().instantiate_launcher(sweep.context, self.task, sweep.config)

    def _run(self, names: list[str]) -> None:
        """Hydra numbers a batch in a row, so a resume sends one batch for each stretch without a gap."""
        for _, stretch in groupby(enumerate(self._numbered(names)), lambda own: own[1][0] - own[0]):
            numbers, overrides = zip(*(job for _, job in stretch), strict=True)
            self._plugin.launch(overrides, numbers[0])
