"""A component's defaults: those of its YAML, and those that it inherits from a class that a plugin offers."""

import inspect
import json
from functools import cache
from pathlib import Path
from typing import Any

from ..base import construction, suiting
from ..base.construction import schema_of
from ..registry import KINDS, registry
from .composition import Composer, plain

Node = dict[str, Any]


def defaults(kind: str, name: str) -> Node:
    """The config of `kind=name`, for the environment of the job that is being built."""
    place = Path.cwd(), *registry().offers[kind].get(name, {}).values()
    general, suitable = _composed(kind, name, json.dumps({}), *place)
    suiting.note(suitable)
    return _composed(kind, name, json.dumps(suiting.env() or {}), *place)[0] if suitable else general


def with_defaults(kind: str, config: Node) -> Node:
    """A config that was written by hand, or stored before an option existed, with the YAML that it lacks."""
    factory = registry().find(kind, config["name"])
    fields = schema_of(factory).model_fields
    if any(field.is_required() and name not in config for name, field in fields.items()):
        own = defaults(kind, config["name"]) if config["name"] in registry().offers[kind] else {}
        return construction.catalogue.defaults(factory) | own | config
    return config


class _Catalogue(construction.Catalogue):
    def name(self, factory: type) -> str | None:
        return next(iter(registry().names_of(factory)), None)

    def defaults(self, factory: type) -> Node:
        found: Node = {}
        for base in reversed(factory.__mro__):
            if (name := self.name(base)) and _has_yaml(kind := base.kind, name, Path.cwd(), base):  # type: ignore[attr-defined]
                inherited = _inherited(schema_of(factory), schema_of(base))
                found |= {key: value for key, value in defaults(kind, name).items() if key in inherited}
        return found


construction.catalogue = _Catalogue()


@cache
def _composed(kind: str, name: str, env: str, working_folder: Path, *offers: object) -> tuple[Node, set[str]]:
    """The defaults for an `env`, given as JSON, and those of their files that depend on the environment."""
    composer = Composer()
    if name not in (choices := composer.options(kind)):
        raise registry().unknown(kind, name, choices)
    with suiting.to(json.loads(env)), suiting.noting() as suitable:
        return plain(composer.compose([f"{'+' * (kind not in KINDS)}{kind}={name}"]))[kind], suitable


@cache
def _has_yaml(kind: str, name: str, working_folder: Path, offer: type) -> bool:
    """Composing takes a tenth of a second, which a class with its defaults in the schema is spared."""
    return registry().has_yaml(kind, name)


def _inherited(schema: Any, base_schema: type) -> set[str]:
    """The options of a subclass's `schema`, but for those to which it gives a default of its own."""
    newer = [own for own in schema.__mro__ if own not in base_schema.__mro__]
    declared = {name for own in newer for name in inspect.get_annotations(own)}
    return {
        name for name, field in schema.model_fields.items() if name not in declared or field.is_required()
    }
