"""Loads plugins, each whole or not at all, and gathers what their hooks offer by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.metadata import EntryPoint
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import pluggy

from .calling import BUILT_IN, FAULTS, calls, cause, wrapped
from .errors import UsageError, suggest

KINDS_HOOK, PATH_HOOK, SETTINGS_HOOK = "playout_kinds", "playout_config_path", "playout_settings"

Offers = dict[str, dict[str, Any]]  # for each name, what each plugin offers under it


class Loader:
    def __init__(
        self, manager: pluggy.PluginManager, specs: type, offering: Mapping[str, str], keys: Iterable[str]
    ) -> None:
        """`specs` is the class of all hooks, `offering` has each kind's hook, and `keys` are taken."""
        manager.add_hookspecs(specs)
        self.manager, self._offering, self._keys = manager, offering, set(keys)
        self.broken: dict[str, str] = {}  # why each plugin failed to load
        self._specified = {name for name in vars(specs) if not name.startswith("_")}
        self._answers: dict[str, dict[str, Any]] = {}  # by plugin and by hook

    def load(self, points: Iterable[EntryPoint]) -> None:
        loaded = {}
        for point in points:
            with self._isolating(point.name):
                loaded[point] = point.load()
        for point in sorted(loaded, key=lambda point: not hasattr(loaded[point], KINDS_HOOK)):
            with self._isolating(point.name):
                self.add(loaded[point], point.name)

    def add(self, plugin: object, name: str) -> None:
        """Take all of a plugin, or raise and take nothing of it."""
        if self.manager.has_plugin(name):
            raise UsageError("another plugin has the same entry point name")
        marks = {own: self.manager.parse_hookimpl_opts(plugin, own) for own in dir(plugin)}
        plain = [own for own, mark in marks.items() if mark is not None and not mark.get("wrapper")]
        answers = {KINDS_HOOK: getattr(plugin, KINDS_HOOK)() if KINDS_HOOK in plain else {}}
        kinds = dict(self._offering)
        for own in (*self._answers.values(), answers):
            if taken := _by_name(KINDS_HOOK, own[KINDS_HOOK]).keys() & kinds.keys():
                raise UsageError(f"it defines the kind {taken.pop()}, which exists")
            kinds |= own[KINDS_HOOK]
        _check_marks(marks, self._specified | {*kinds.values()})
        if not any(marks.values()) and not name.startswith(BUILT_IN):
            raise UsageError(f"{plugin!r} has no hook. If a folder here has its name, rename that or leave")
        for hook in filter(plain.__contains__, (*kinds.values(), PATH_HOOK, SETTINGS_HOOK)):
            answers[hook] = getattr(plugin, hook)()
            _by_name(hook, answers[hook])
        keys = self._keys.union(*(own.get(SETTINGS_HOOK, ()) for own in self._answers.values()))
        if taken := keys.intersection(answers.get(SETTINGS_HOOK, ())):
            raise UsageError(f"it adds the top-level key {taken.pop()}, which exists")
        try:
            self.manager.register(plugin, name)
        except pluggy.PluginValidationError:
            self.manager.unregister(name=name)
            raise
        self._answers[name] = answers

    def offers(self, hook: str) -> Offers:
        """What a hook offers once its wrappers have had their say. A faulty wrapper's plugin is dropped."""
        answers = {plugin: own[hook] for plugin, own in self._answers.items() if own.get(hook)}
        wrappers = calls(self.manager, hook, wrappers=True)
        results = wrapped(
            lambda: [*answers.values()][::-1], wrappers, self._dropping, partial(_check_wrapped, hook)
        )
        given = {plugin: _by_name(hook, answer) for plugin, answer in answers.items()}
        offers: Offers = defaultdict(dict)
        for result in reversed(results):
            for name, offer in _by_name(hook, result).items():
                owners = [plugin for plugin, own in given.items() if name in own and own[name] == offer]
                for plugin in owners or [" or ".join(wrapper.plugin for wrapper in wrappers)]:
                    offers[name][plugin] = offer
        return offers

    @contextmanager
    def _isolating(self, plugin: str) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            self.broken[plugin] = cause(error)

    @contextmanager
    def _dropping(self, plugin: str) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            self.broken[plugin] = cause(error)
            self.manager.unregister(name=plugin)
            del self._answers[plugin]


def config_folder(path: object) -> Traversable:
    scheme, _, place = str(path).partition("://")
    if scheme == "file" and Path(place).is_dir():
        return Path(place)
    if scheme == "pkg" and (files(place) / "__init__.py").is_file():  # Hydra passes over any other
        return files(place)
    raise UsageError(f"{PATH_HOOK} gives {path!r}, not pkg://PACKAGE with an __init__.py, or file://FOLDER")


def _check_marks(marks: Mapping[str, Any], known: set[str]) -> None:
    """pluggy would pass over a hook that is misspelt or unmarked."""
    for name, mark in marks.items():
        if mark is None and name in known:
            raise UsageError(f"{name} lacks @hookimpl")
        if mark is not None and name not in known:
            raise UsageError(f"{name} is no hook. {suggest(name, known)}")
        if mark is not None and mark.get("hookwrapper"):
            raise UsageError(f"{name} has pluggy's old hookwrapper=True. Write it with wrapper=True")


def _check_wrapped(hook: str, results: object) -> None:
    if not isinstance(results, list):
        raise UsageError(f"a wrapper of {hook} must return a list, such as the one that its yield gives")
    for result in results:
        _by_name(hook, result)


def _by_name(hook: str, answer: object) -> Mapping[str, Any]:
    """A hook's answer, if it is sound."""
    if hook == PATH_HOOK:
        config_folder(answer)
        return {str(answer): answer}
    if not isinstance(answer, Mapping):
        raise UsageError(f"{hook} must return a dict by name, not {answer!r}")
    for name, offer in answer.items():
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w-]*", name, re.ASCII)):
            raise UsageError(f"{hook} offers {name!r}, but a name is made of letters, digits, _ and -")
        if hook != SETTINGS_HOOK and not (isinstance(offer, str) or callable(offer)):
            raise UsageError(
                f'{hook} offers {offer!r} as {name}, which is neither callable nor "module:name"'
            )
    return answer
