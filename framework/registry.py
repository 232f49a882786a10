"""Finds the plugins, and the classes that they offer."""

import pkgutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import Any, get_type_hints

import pluggy

from .errors import UsageError, suggest
from .hooks import PROJECT, Factory, Hooks

BUILT_IN = "framework.plugins"
KINDS = {
    "env": "playout_environments",
    "planner": "playout_planners",
    "learner": "playout_learners",
    "evaluator": "playout_evaluators",
}


class Registry:
    def __init__(self) -> None:
        self.manager = pluggy.PluginManager(PROJECT)
        self.manager.add_hookspecs(Hooks)
        self.broken: dict[str, str] = {}  # why each plugin failed to load
        # Each kind's names, with the factory of each plugin that offers one.
        self.offers: dict[str, dict[str, dict[str, Factory]]] = {kind: defaultdict(dict) for kind in KINDS}
        for point in _entry_points():
            try:
                self.add(point.load(), point.name)
            except Exception as error:  # one broken plugin must not stop runs that do without it
                self.broken[point.name] = f"{type(error).__name__}: {error}"

    def add(self, plugin: object, name: str) -> None:
        self.manager.register(plugin, name)
        for kind, hook in KINDS.items():
            for offer in getattr(self.manager.hook, hook).get_hookimpls():
                if offer.plugin is plugin:
                    for option, factory in offer.function().items():
                        self.offers[kind][option][name] = factory

    def find(self, kind: str, name: str) -> Any:
        """The class that `kind=name` stands for."""
        offers = self.offers[kind].get(name)
        if not offers:
            raise self.unknown(kind, name, list(self.offers[kind]))
        if len(offers) > 1:
            raise UsageError(f"The plugins {' and '.join(offers)} both offer {kind}={name}. Uninstall one.")
        ((plugin, factory),) = offers.items()
        try:
            return pkgutil.resolve_name(factory) if isinstance(factory, str) else factory
        except UsageError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise UsageError(f"The plugin {plugin} could not load {kind}={name}: {cause}") from error

    def classes(self, kind: str) -> Iterator[tuple[str, Any]]:
        """Every name of a kind whose class loads, with that class."""
        for name in sorted(self.offers[kind]):
            with suppress(UsageError):
                yield name, self.find(kind, name)

    def build(self, kind: str, config: Mapping[str, Any], key: str | None = None) -> Any:
        """The component that a config names. `key` is where the config stood, if not under its kind."""
        options = dict(config)
        name = options.pop("name")
        factory = self.find(kind, name)
        component = factory(_schema(factory).checked(options, f"{key or kind}."))
        component.name = name
        return component

    def unknown(self, group: str, name: str, choices: list[str]) -> UsageError:
        elsewhere = [kind for kind in KINDS if name in self.offers[kind]]
        advice = f"Did you mean {elsewhere[0]}={name}?" if elsewhere else suggest(name, choices)
        return UsageError("\n".join([f"Unknown {group} {name!r}. {advice}", *self.failures()]))

    def failures(self) -> list[str]:
        return [f"The plugin {plugin} failed to load: {cause}" for plugin, cause in self.broken.items()]


@cache
def registry() -> Registry:
    """Built on first use, because a sweep's workers never run `__main__`."""
    return Registry()


def _entry_points() -> list[EntryPoint]:
    modules = pkgutil.iter_modules(import_module(BUILT_IN).__path__, f"{BUILT_IN}.")
    return [
        *(EntryPoint(module.name, module.name, PROJECT) for module in modules),
        *entry_points(group=PROJECT),
    ]


@cache
def _schema(factory: type) -> Any:
    return get_type_hints(factory)["options"]
