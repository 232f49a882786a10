"""Everything that a plugin can add. Hooks hand over factories, and stay out of inner loops."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

from .component import Component

if TYPE_CHECKING:
    from .config.composition import Composer
    from .evaluation import Result

PROJECT = "playout"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

Factory = type[Component] | str
"""A class, or "package.module:Class" to put off a heavy import until the class is chosen."""


class Hooks:
    @hookspec
    def playout_environments(self) -> Mapping[str, Factory]:
        """The options that this plugin adds to `env=`."""
        raise NotImplementedError

    @hookspec
    def playout_planners(self) -> Mapping[str, Factory]:
        """The options that this plugin adds to `planner=`."""
        raise NotImplementedError

    @hookspec
    def playout_learners(self) -> Mapping[str, Factory]:
        """The options that this plugin adds to `learner=`."""
        raise NotImplementedError

    @hookspec
    def playout_evaluators(self) -> Mapping[str, Factory]:
        """The options that this plugin adds to `evaluator=`."""
        raise NotImplementedError

    @hookspec
    def playout_kinds(self) -> Mapping[str, str]:
        """Kinds of part, each with the name of the hook by which any plugin offers parts of that kind.

        That hook returns factories by name, as `playout_planners` does. The kind becomes a Hydra group.
        """
        raise NotImplementedError

    @hookspec
    def playout_trackers(self) -> Mapping[str, Factory]:
        """Trackers, each under the top-level key that switches it on and holds its options."""
        raise NotImplementedError

    @hookspec
    def playout_settings(self) -> Mapping[str, Any]:
        """Top-level keys of the config, each with its default.

        A tracker's key switches that tracker on for every job. Any other key is no part of a job: it is for
        the plugin to read in `playout_sweep`.
        """
        raise NotImplementedError

    @hookspec
    def playout_config_path(self) -> str:
        """A Hydra search path of YAML defaults and presets, such as "pkg://my_plugin.conf"."""
        raise NotImplementedError

    @hookspec
    def playout_commands(self) -> Mapping[str, Callable[[Sequence[str]], None]]:
        """Commands for `python -m framework NAME ...`; each is called with the remaining arguments."""
        raise NotImplementedError

    @hookspec(firstresult=True)
    def playout_sweep(self, composer: "Composer", overrides: list[str], multirun: bool) -> bool | None:
        """Run the command line's sweep, and say if all jobs finished. None if it asks for no sweep."""
        raise NotImplementedError

    @hookspec
    def playout_report_sections(self, result: "Result") -> Sequence[str]:
        """Pieces of HTML to add to a run's report."""
        raise NotImplementedError

    @hookspec
    def playout_finish(self, result: "Result", sections: Sequence[str]) -> None:
        """Called once a run's results are stored, with every plugin's report sections.

        If the run is killed meanwhile, a resume calls it again.
        """
