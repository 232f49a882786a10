"""Parts: the replaceable pieces of an algorithm. A plugin defines their kinds, by `playout_kinds`."""

from collections.abc import Mapping
from typing import Any

from pydantic import GetPydanticSchema, ValidationInfo
from pydantic_core import core_schema

from .base import construction
from .base.errors import UsageError
from .component import Component
from .needs import EnvironmentUser
from .registry import registry


class Part(Component, EnvironmentUser):
    """A piece of a component, such as a selection rule. Give its options their defaults in the schema."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and (type(self), self.options) == (type(other), other.options)

    def __hash__(self) -> int:
        return hash(type(self))


def part_of(kind: str) -> GetPydanticSchema:
    """Marks an option that holds a part of this `kind`, as in `Annotated[Part | None, part_of("playout")]`.

    The option takes a name, a config with a name, or the part itself. It is stored as that config.
    """

    def build(given: Any, info: ValidationInfo) -> Any:
        key = f"{info.context or ''}{info.field_name}"
        if isinstance(given, type) and issubclass(given, Part):
            raise UsageError(
                f"{key} is the class {given.__name__}. Make an object of it: {given.__name__}()."
            )
        if given is None or getattr(given, "kind", None) == kind:
            return given
        config = {"name": given} if isinstance(given, str) else given
        if not (isinstance(config, Mapping) and "name" in config):
            names = ", ".join(sorted(registry().offers[kind])) or "none is installed"
            raise UsageError(f"{key}={given} names no {kind}. Add {key}=NAME, one of: {names}.")
        defaults = construction.catalogue.defaults(registry().find(kind, config["name"]))
        return registry().build(kind, {**defaults, **config}, key)

    stored = core_schema.plain_serializer_function_ser_schema(lambda part: part and part.config())
    return GetPydanticSchema(
        lambda *_: core_schema.with_info_plain_validator_function(build, serialization=stored)
    )
