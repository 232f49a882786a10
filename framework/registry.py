"""Finds the plugins and what they offer. A faulty plugin is named, and stops no run that does without it."""

import inspect
import pkgutil
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from pathlib import Path
from typing import Any

import pluggy

from .base import given
from .base.calling import BUILT_IN, FAULTS, cause
from .base.construction import schema_of
from .base.errors import UsageError, notify, printable, suggest
from .base.ingredients import note_component
from .base.loading import KINDS_HOOK, PATH_HOOK, SETTINGS_HOOK, Loader, Offers, config_folder
from .component import Component, Options
from .hooks import PROJECT, Hooks

KINDS = {
    "env": "playout_environments",
    "planner": "playout_planners",
    "learner": "playout_learners",
    "evaluator": "playout_evaluators",
}
OFFERING_HOOKS = KINDS | {"tracker": "playout_trackers", "command": "playout_commands"}
FREE_KEYS = ("workers", "checkpoint_seconds", "checked")
OWN_KEYS = (
    *KINDS,
    *FREE_KEYS,
    "opponent",
    "experiment",
    "seed",
    "agent",
    "resume",
    "accept_changes",
    "hydra",
)
SEAT_KINDS = ("planner", "learner")  # they share their names, since a seat is named without its kind


class Registry:
    offers: dict[str, Offers]  # by kind
    part_kinds: dict[str, str]  # that plugins have defined, each with its hook
    settings: dict[str, Any]  # the top-level keys that plugins have added, with their defaults
    config_paths: Offers

    def __init__(self) -> None:
        self.manager, points = pluggy.PluginManager(PROJECT), _entry_points()
        self.distributions = tuple(sorted({point.dist.name for point in points if point.dist}))
        self._loader = Loader(self.manager, Hooks, OFFERING_HOOKS, OWN_KEYS)
        self._loader.load(points)
        self.broken = self._loader.broken
        self._gather()

    @property
    def kinds(self) -> tuple[str, ...]:
        """Of all that can be made by name: components, and parts."""
        return (*KINDS, *self.part_kinds)

    def add(self, plugin: object, name: str) -> None:
        """Take all of a plugin, or raise and take nothing of it."""
        self._loader.add(plugin, name)
        self._gather()

    def find(self, kind: str, name: str) -> Any:
        """The class that `kind=name` stands for, or the function of a command."""
        if not isinstance(name, str) or name not in self.offers[kind]:
            if (own := given.current().named(kind, name)) is not None:
                return type(own)
            raise self.unknown(kind, name, list(self.offers[kind]))
        if clash := self._clash(kind, name):
            raise UsageError(clash)
        ((plugin, offer),) = self.offers[kind][name].items()
        try:
            found = pkgutil.resolve_name(offer) if isinstance(offer, str) else offer
            flaw = _flaw(found, kind) if kind != "command" else None
        except UsageError:
            raise
        except FAULTS as error:
            raise UsageError(f"The plugin {plugin} could not load {kind}={name}: {cause(error)}") from error
        if flaw:
            raise UsageError(f"The plugin {plugin} could not load {kind}={name}: {flaw}.")
        return found

    def classes(self, kind: str) -> Iterator[tuple[str, Any]]:
        """Every name of a kind whose class loads, with that class."""
        for name in sorted(self.offers[kind]):
            with suppress(UsageError):
                yield name, self.find(kind, name)

    def build(
        self, kind: str, config: Mapping[str, Any], key: str | None = None, stored_in: Path | None = None
    ) -> Any:
        """The component that a config names. `key` is where the config stood, if not under its kind."""
        options = dict(config)
        name = options.pop("name")
        factory = self.find(kind, name)
        self.check_yaml(kind, name)
        checked = schema_of(factory).checked(options, f"{key or kind}.")
        keys = checked.reaching_out()
        if stored_in and keys:
            typed = shlex.join([f"{kind}={name}", *(f"{kind}.{own}={getattr(checked, own)}" for own in keys)])
            raise UsageError(
                f"The {kind} in {stored_in} would run code or contact a server, as a saved run may not. "
                f"If you trust it, type it yourself, with its other options:\n  {printable(typed)}"
            )
        reaching = checked.model_dump(mode="json", include=set(keys))
        note_component(kind, name, factory, {f"{key or kind}.{own}": reaching[own] for own in keys})
        if (own := given.current().stand_in(kind, config, key)) is not None:
            return own
        if name not in self.offers[kind] and (model := given.current().named(kind, name)):
            given.refuse_to_rebuild(model, key or kind)
        component = factory(checked)
        component.name = name
        return component

    def free_keys(self) -> tuple[str, ...]:
        """The top-level keys on which no result depends, so that a resume may change them."""
        return (*FREE_KEYS, *self.offers["tracker"])

    def steering_keys(self) -> list[str]:
        """The plugins' top-level keys that are no trackers. They are no part of a job."""
        return [key for key in self.settings if key not in self.offers["tracker"]]

    def schema_defaults(self, kind: str, name: str) -> dict[str, Any]:
        """The options that have their default in the schema, as plain data."""
        schema = schema_of(self.find(kind, name))
        return schema.model_construct().model_dump(mode="json")

    def check_yaml(self, group: str, name: str) -> None:
        """Hydra reads the first file of a name, and says nothing of the others."""
        path = f"{group}/{name}.yaml"
        owners = self._yaml_owners(path)
        if owners and (files("framework.conf") / path).is_file():
            _notify_once(f"{path} of the plugin {' and '.join(owners)} is not read: that name is built in.")
        elif len(owners) > 1:
            raise UsageError(f"The plugins {' and '.join(owners)} both have {path}. Uninstall one.")

    def has_yaml(self, group: str, name: str) -> bool:
        path = f"{group}/{name}.yaml"
        folders = files("framework.conf"), Path("conf")
        return bool(self._yaml_owners(path)) or any((folder / path).is_file() for folder in folders)

    def names_of(self, factory: type) -> list[str]:
        """Those under which this very class is offered. No other class is imported to find them."""
        kind, names = getattr(factory, "kind", ""), []
        for name, offers in sorted(self.offers.get(kind, {}).items()):
            if any(own is factory or str(own).endswith(f":{factory.__name__}") for own in offers.values()):
                with suppress(UsageError):
                    names += [name] * (self.find(kind, name) is factory)
        return names

    def unknown(self, group: str, name: str, choices: list[str]) -> UsageError:
        elsewhere = [kind for kind in self.kinds if str(name) in self.offers[kind]]
        advice = f"Did you mean {elsewhere[0]}={name}?" if elsewhere else suggest(name, choices)
        return UsageError("\n".join([f"Unknown {group} {name!r}. {advice}", *self.failures()]))

    def failures(self) -> list[str]:
        """A line for each plugin that failed to load, and for each name that is taken twice."""
        clashes = {self._clash(kind, name) for kind, names in self.offers.items() for name in names}
        broken = [f"The plugin {plugin} failed to load: {cause}" for plugin, cause in self.broken.items()]
        return broken + sorted(filter(None, clashes))

    def _gather(self) -> None:
        def last(hook: str) -> dict[str, Any]:
            return {name: [*offers.values()][-1] for name, offers in self._loader.offers(hook).items()}

        faults = len(self.broken)
        self.part_kinds, self.settings = last(KINDS_HOOK), last(SETTINGS_HOOK)
        self.offers = {
            kind: self._loader.offers(hook) for kind, hook in (OFFERING_HOOKS | self.part_kinds).items()
        }
        self.config_paths = self._loader.offers(PATH_HOOK)
        if len(self.broken) > faults:  # what the faulty plugin has offered must go too
            self._gather()

    def _yaml_owners(self, path: str) -> list[str]:
        places = self.config_paths.items()
        return [plugin for place, own in places if (config_folder(place) / path).is_file() for plugin in own]

    def _clash(self, kind: str, name: str) -> str | None:
        if len(plugins := self.offers[kind][name]) > 1:
            what = f"{kind}={name}" if kind in self.kinds else f"the {kind} {name}"
            return f"The plugins {' and '.join(plugins)} both offer {what}. Uninstall one."
        if kind in SEAT_KINDS and all(name in self.offers[seat] for seat in SEAT_KINDS):
            planner, learner = (" and ".join(self.offers[seat][name]) for seat in SEAT_KINDS)
            return f"{name} is a planner of the plugin {planner} and a learner of {learner}. Rename one."
        return None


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


def _flaw(factory: Any, kind: str) -> str | None:
    if Component not in getattr(factory, "__mro__", ()):
        return f"{factory!r} is no subclass of Environment, Planner, Learner, Evaluator or Part"
    if (found := getattr(factory, "kind", None)) != kind:
        return f"{factory.__name__} is of the kind {found}"
    if inspect.isabstract(factory):
        return f"{factory.__name__} lacks {', '.join(sorted(vars(factory)['__abstractmethods__']))}"
    if not (isinstance(schema := schema_of(factory), type) and issubclass(schema, Options)):
        return f"the options of {factory.__name__} are no subclass of Options"
    return None


_notify_once = cache(notify)
