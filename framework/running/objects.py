"""The keywords of `framework.run`. Plain values become overrides, and objects join the config."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError

from ..agents import Agent
from ..base import given, suiting
from ..base.errors import UsageError, notify, suggest
from ..base.given import Given, assigned, attributes_of, digest_of, is_plain, name_of, with_inner
from ..component import Component
from ..config.composition import Composer
from ..config.job import Job
from ..config.overrides import key_of, leaves
from ..config.suited import env_of
from ..registry import KINDS, SEAT_KINDS, registry
from ..storage import SavedAgent
from .resuming import as_overrides, values_of

PLACES = {**{kind: (kind,) for kind in KINDS}, "opponent": SEAT_KINDS}  # the kinds that each key takes

Node = dict[str, Any]


class Keywords:
    def __init__(self, keywords: Mapping[str, Any]) -> None:
        self.overrides: list[str] = []
        self.objects: dict[str, Component] = {}
        inner: dict[str, Component] = {}
        for key, value in keywords.items():
            if isinstance(value, Agent) and value._saved_by:
                value, learner = value._saved_by
                key = "agent" if key in SEAT_KINDS else key
                inner |= {} if learner is None else dict(with_inner(f"{key}.learner", learner))
            if isinstance(value, Component):
                self.objects[key] = _checked(key, value)
                inner |= with_inner(key, value)
            elif value is not None:
                self.overrides += as_overrides([(key, _simple(key, value))])
        trained = {key for key in inner if ".learner" in key}  # their agents are read from folders
        self.given = Given(inner, frozenset(key for key in inner.keys() - trained if _is_needed(inner[key])))
        self._code = self._digests()

    def joined_with(self, overrides: Sequence[str]) -> list[str]:
        """All the overrides, which are yet to be normalised."""
        if twice := {*map(key_of, self.overrides)} & {key_of(str(own)) for own in overrides}:
            raise UsageError(f"{twice.pop()} is given twice, as an override and as a keyword. Drop one.")
        return [*self.overrides, *overrides]

    @contextmanager
    def offered(self) -> Iterator[None]:
        """Afterwards, what the run has done to an object does not count as the user's change."""
        before = [(own, assigned(own)) for own in self.given.objects.values()]
        env: Any = self.objects.get("env")
        was_checked = getattr(env, "checks_every_call", True)
        try:
            with self.given.offered():
                yield
        finally:
            for own, changes in before:
                own._making = own._making._replace(attributes=attributes_of(own), assigned=changes)
            if not was_checked and env.checks_every_call:
                env.checks_every_call = False

    def suit(self, config: Node, composer: Composer) -> None:
        """Makes each object anew whose defaults are others for the environment of this `config`."""
        env = env_of(config, self.objects.get("env"))

        def suited(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: suited(own) for key, own in value.items()}
            again = value._making.again if isinstance(value, Component) else None
            if not (again and composer.loader.has_suited(value._making.suitable, env)):
                return value
            if not is_plain(value):
                notify(
                    f"{value.name} keeps its general defaults, since its options alone cannot make it anew."
                )
                return value
            twin = again(**suited(again.keywords))
            twin.name = value.name
            return twin

        with suiting.to(env):
            self.objects = suited(self.objects)
        for key, own in self.objects.items():
            self.given.objects.update(with_inner(key, own))

    def placed(self, composed: Node, overrides: Sequence[str]) -> Node:
        """The config with each object in place of what a preset has put there, and under the `overrides`."""
        config, lent = deepcopy(composed), self._lent(composed.get("agent"))
        for key, component in sorted(self.objects.items()):
            _put(config, key, None if key == lent else component.config())
            for override in overrides:
                if (target := _target(override)) == key:
                    raise UsageError(f"{key} is given twice, as an object and in {override}. Drop one.")
                if target.startswith(f"{key}.") and override.startswith("~"):
                    raise UsageError(f"{override} cannot drop an option of an object. Give it a value.")
                if target.startswith(f"{key}."):
                    _put(config, target, _at(composed, target))
        return config

    def for_resume(self, folder: Path, stored: Node, composed: Node, overrides: Sequence[str]) -> list[str]:
        """Checks the objects against the `stored` config. Gives the overrides that do not just repeat it."""
        if not (self.objects or self.overrides):
            return list(overrides)
        wanted = self.placed(composed | {"agent": None}, overrides)
        for key in self.objects.keys() - set(SEAT_KINDS if "agent" in stored else ()):
            for path, value in leaves(_at(wanted, key)).items():
                if (old := _at(stored, own := ".".join((key, *path)))) != value:
                    raise UsageError(
                        f"{folder} has {own}={old}, and not {value}. Give the same objects and overrides."
                    )
        return [override for override in overrides if not _repeats(override, stored)]

    def consent(self) -> list[str]:
        """An object's options count as typed."""
        return as_overrides(
            [
                (f"{key}.{name}", own.config()[name])
                for key, own in self.given.objects.items()
                for name in own.options.reaching_out()
            ]
        )

    def noted(self, job: Job) -> Job:
        """The job with the digests of the objects' code."""
        return replace(job, code=job.code | self._code)

    def _digests(self) -> dict[str, str]:
        digests = defaultdict(list)
        for key, own in sorted(self.given.objects.items()):
            if key in self.given.needed:
                extra = () if is_plain(own) else (key, own._making.arguments, assigned(own))
                digests[f"{own.kind}={name_of(own)}"].append(digest_of(type(own), *extra))
        return {name: "+".join(dict.fromkeys(own)) for name, own in digests.items()}

    def _lent(self, agent: object) -> str | None:
        """The key of the object that takes no seat, but lends its code to the saved `agent`."""
        if isinstance(agent, str):
            saved = SavedAgent.open(agent)
            if saved.kind in self.objects and name_of(self.objects[saved.kind]) == saved.source["name"]:
                return saved.kind
        return None


def _checked(key: str, component: Component) -> Component:
    name = type(component).__name__
    if "." not in key and component.kind not in PLACES.get(key, ()):
        if key not in (*PLACES, "agent"):
            raise UsageError(f"{key} takes no object. {suggest(key, PLACES)}")
        place = component.kind if component.kind in PLACES else f"an option of the {key}"
        raise UsageError(f"{key} is a {name}, which is of the kind {component.kind}. Give it as {place}.")
    if not hasattr(component, "options"):
        raise UsageError(f"The __init__ of {name} must call super().__init__().")
    try:
        component.config()
    except PydanticSerializationError as error:
        raise UsageError(
            f"A run stores the options of {name}, so they must be plain data. {error}. "
            "Make that value an argument of __init__."
        ) from None
    return component


def _simple(key: str, value: Any) -> Any:
    if isinstance(value, type):
        raise UsageError(f"{key} is the class {value.__name__}. Make an object of it: {value.__name__}().")
    with suppress(TypeError):  # the round trip turns paths, tuples and numpy's numbers into plain data
        return json.loads(json.dumps(value, default=_plain_data))
    raise UsageError(
        f"{key} is a {type(value).__name__}. Give a name, a saved run, or an object of a subclass of "
        "Environment, Planner, Learner or Evaluator. Give any other object to framework.make, as an option."
    )


def _plain_data(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def _is_needed(component: Component) -> bool:
    kind, name = component.kind, name_of(component)
    if name in registry().names_of(type(component)):
        return not is_plain(component)
    if any(name in registry().offers.get(own, ()) for own in (SEAT_KINDS if kind in SEAT_KINDS else [kind])):
        raise UsageError(f"This {type(component).__name__} is named {name}, as a plugin's is. Rename it.")
    return True


def _target(override: str) -> str:
    """The key that an override sets, which for a choice such as playout@planner.playout follows the @."""
    return key_of(override).rpartition("@")[2]


def _repeats(override: str, stored: Node) -> bool:
    old = _at(stored, _target(override))
    if "=" not in override or old is None:
        return False
    (new, *_), name = values_of(override.partition("=")[2]), old.get("name") if isinstance(old, dict) else old
    return new == name or (isinstance(new, str) and str(Path(new).expanduser().resolve()) == name)


def _at(config: Node, key: str) -> Any:
    node: Any = config
    for own in key.split("."):
        node = node.get(own) if isinstance(node, dict) else None
    return node


def _put(config: Node, key: str, value: Any) -> None:
    *path, last = key.split(".")
    for own in path:
        if not isinstance(inner := config.get(own), dict):
            config[own] = {} if inner is None else {"name": inner}
        config = config[own]
    config[last] = value


def refuse_without(folder: Path, needed: Mapping[str, str]) -> None:
    """Refuses to resume a run that has `needed` objects of these names, by key, unless they are given."""
    if lacking := {key: name for key, name in needed.items() if key not in given.current().objects}:
        raise given.missing(folder, lacking)
