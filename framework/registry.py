"""Finds the plugins and what they offer. A faulty plugin is named, and stops no run that does without it."""

import errno
import inspect
import pkgutil
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import pluggy

from .base.errors import UsageError, notify, suggest
from .base.ingredients import note_component
from .component import Component, Options
from .hooks import PROJECT, Hooks

if TYPE_CHECKING:
    from .evaluation import Result

BUILT_IN = "framework.plugins"
KINDS = {
    "env": "playout_environments",
    "planner": "playout_planners",
    "learner": "playout_learners",
    "evaluator": "playout_evaluators",
}
OFFERING_HOOKS = KINDS | {"tracker": "playout_trackers", "command": "playout_commands"}
SEAT_KINDS = ("planner", "learner")  # they share their names, since a seat is named without its kind
FAULTS = (Exception, SystemExit)
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class Registry:
    def __init__(self) -> None:
        self.manager = pluggy.PluginManager(PROJECT)
        self.manager.add_hookspecs(Hooks)
        self.broken: dict[str, str] = {}  # why each plugin failed to load
        # Each kind's names, with what each plugin offers under that name.
        self.offers: dict[str, dict[str, dict[str, Any]]] = {
            kind: defaultdict(dict) for kind in OFFERING_HOOKS
        }
        self.part_kinds: dict[str, str] = {}  # that plugins have defined, each with its hook
        self._config_folders: dict[str, Traversable] = {}
        points, loaded = _entry_points(), {}
        self.distributions = tuple(sorted({point.dist.name for point in points if point.dist}))
        for point in points:
            with self._isolating(point.name):
                loaded[point] = point.load()
        for point in sorted(loaded, key=lambda point: not hasattr(loaded[point], "playout_kinds")):
            with self._isolating(point.name):
                self.add(loaded[point], point.name)

    @property
    def kinds(self) -> tuple[str, ...]:
        """Of all that can be made by name: components, and parts."""
        return (*KINDS, *self.part_kinds)

    def add(self, plugin: object, name: str) -> None:
        """Take all of a plugin, or raise and take nothing of it."""
        kinds = dict(plugin.playout_kinds()) if hasattr(plugin, "playout_kinds") else {}
        if taken := kinds.keys() & self.offers.keys():
            raise UsageError(f"it defines the kind {taken.pop()}, which exists")
        offering = OFFERING_HOOKS | self.part_kinds | kinds
        hooks = self._hooks_of(plugin, [*offering.values()])
        if not hooks and not name.startswith(BUILT_IN):
            raise UsageError(f"{plugin!r} has no hook. If a folder here has its name, rename that or leave")
        offered = {kind: _named(hook, hooks[hook]()) for kind, hook in offering.items() if hook in hooks}
        folder = _config_folder(hooks["playout_config_path"]()) if "playout_config_path" in hooks else None
        if self.manager.has_plugin(name):
            raise UsageError("another plugin has the same entry point name")
        try:
            self.manager.register(plugin, name)
        except pluggy.PluginValidationError:
            self.manager.unregister(name=name)
            raise
        self.part_kinds |= kinds
        self.offers |= {kind: defaultdict(dict) for kind in kinds}
        for kind, offers in offered.items():
            for option, offer in offers.items():
                self.offers[kind][option][name] = offer
        if folder is not None:
            self._config_folders[name] = folder

    def find(self, kind: str, name: str) -> Any:
        """The class that `kind=name` stands for, or the function of a command."""
        if not isinstance(name, str) or name not in self.offers[kind]:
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
            raise UsageError(f"The plugin {plugin} could not load {kind}={name}: {_cause(error)}") from error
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
        component = factory(checked)
        component.name = name
        return component

    def free_keys(self) -> tuple[str, ...]:
        """The top-level keys on which no result depends, so that a resume may change them."""
        return ("workers", *self.offers["tracker"], "checkpoint_seconds", "checked")

    def schema_defaults(self, kind: str, name: str) -> dict[str, Any]:
        """The options that have their default in the schema, as plain data."""
        schema = schema_of(self.find(kind, name))
        return schema.model_construct().model_dump(mode="json")

    def check_yaml(self, group: str, name: str) -> None:
        """Hydra reads the first file of a name, and says nothing of the others."""
        path = f"{group}/{name}.yaml"
        owners = [plugin for plugin, folder in self._config_folders.items() if (folder / path).is_file()]
        if owners and (files("framework.conf") / path).is_file():
            _notify_once(f"{path} of the plugin {' and '.join(owners)} is not read: that name is built in.")
        elif len(owners) > 1:
            raise UsageError(f"The plugins {' and '.join(owners)} both have {path}. Uninstall one.")

    def report(self, result: "Result") -> None:
        """Gather the report's sections, and let every plugin finish."""
        sections: list[str] = []
        for plugin, hook in self._calls("playout_report_sections", result=result):
            with _survivable(plugin, "playout_report_sections"):
                own = hook() or []
                if isinstance(own, str) or not all(isinstance(section, str) for section in own):
                    raise UsageError("it must return a list of HTML strings")
                sections += own
        for plugin, hook in self._calls("playout_finish", result=result, sections=sections):
            with _survivable(plugin, "playout_finish"):
                hook()

    def unknown(self, group: str, name: str, choices: list[str]) -> UsageError:
        elsewhere = [kind for kind in self.kinds if str(name) in self.offers[kind]]
        advice = f"Did you mean {elsewhere[0]}={name}?" if elsewhere else suggest(name, choices)
        return UsageError("\n".join([f"Unknown {group} {name!r}. {advice}", *self.failures()]))

    def failures(self) -> list[str]:
        """A line for each plugin that failed to load, and for each name that is taken twice."""
        clashes = {self._clash(kind, name) for kind, names in self.offers.items() for name in names}
        broken = [f"The plugin {plugin} failed to load: {cause}" for plugin, cause in self.broken.items()]
        return broken + sorted(filter(None, clashes))

    @contextmanager
    def _isolating(self, plugin: str) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            self.broken[plugin] = _cause(error)

    def _clash(self, kind: str, name: str) -> str | None:
        if len(plugins := self.offers[kind][name]) > 1:
            what = f"{kind}={name}" if kind in self.kinds else f"the {kind} {name}"
            return f"The plugins {' and '.join(plugins)} both offer {what}. Uninstall one."
        if kind in SEAT_KINDS and all(name in self.offers[seat] for seat in SEAT_KINDS):
            planner, learner = (" and ".join(self.offers[seat][name]) for seat in SEAT_KINDS)
            return f"{name} is a planner of the plugin {planner} and a learner of {learner}. Rename one."
        return None

    def _hooks_of(self, plugin: object, offering: list[str]) -> dict[str, Callable[[], Any]]:
        """pluggy would pass over a hook that is misspelt or unmarked."""
        known = {*offering, *(name for name in vars(Hooks) if name.startswith(f"{PROJECT}_"))}
        hooks = {}
        for name in dir(plugin):
            if self.manager.parse_hookimpl_opts(plugin, name) is not None:
                if name not in known:
                    raise UsageError(f"{name} is no hook. {suggest(name, known)}")
                hooks[name] = getattr(plugin, name)
            elif name in known:
                raise UsageError(f"{name} lacks @hookimpl")
        return hooks

    def _calls(self, hook: str, **arguments: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
        for own in reversed(getattr(self.manager.hook, hook).get_hookimpls()):  # as pluggy calls them
            yield own.plugin_name, partial(own.function, *(arguments[name] for name in own.argnames))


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


def _named(hook: str, offers: object) -> Mapping[str, Any]:
    if not isinstance(offers, Mapping):
        raise UsageError(f"{hook} must return a dict by name, not {offers!r}")
    for name, offer in offers.items():
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w-]*", name, re.ASCII)):
            raise UsageError(f"{hook} offers {name!r}, but a name is made of letters, digits, _ and -")
        if not (isinstance(offer, str) or callable(offer)):
            raise UsageError(
                f'{hook} offers {offer!r} as {name}, which is neither callable nor "module:name"'
            )
    return offers


def _config_folder(path: object) -> Traversable:
    scheme, _, place = str(path).partition("://")
    if scheme == "file" and Path(place).is_dir():
        return Path(place)
    if scheme == "pkg" and (files(place) / "__init__.py").is_file():  # Hydra passes over any other
        return files(place)
    raise UsageError(
        f"playout_config_path gives {path!r}, not pkg://PACKAGE with an __init__.py, or file://FOLDER"
    )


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


@contextmanager
def _survivable(plugin: str, hook: str) -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        # A fault of Playout's own is not to be played down, and a resume mends what a full disk cut short.
        if plugin.startswith(BUILT_IN) or getattr(error, "errno", None) in DISK_FULL:
            raise
        notify(f"The plugin {plugin} failed in {hook}: {_cause(error)}")


def printable(text: str) -> str:
    """So that a control character cannot hide part of it on a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, UsageError) else f"{type(error).__name__}: {error}"


_notify_once = cache(notify)


@cache
def schema_of(factory: type) -> Any:
    return get_type_hints(factory)["options"]
