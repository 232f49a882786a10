"""Lets any component be made from its options' values, and notes what else went into it."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial, wraps
from typing import Any, get_type_hints

from . import suiting
from .errors import UsageError
from .given import Given, Making, attributes_of, digest_of, without_seats


class Catalogue:
    """What plugins and their YAML say of a class. `config.defaults` reads them, and replaces this one."""

    def name(self, factory: type) -> str | None:
        """The name under which a plugin offers this very class."""
        return None

    def defaults(self, factory: type) -> dict[str, Any]:
        """The defaults that YAML gives its options, or those of its base classes."""
        return {}


catalogue = Catalogue()
_type_hints = cache(get_type_hints)


def schema_of(factory: type) -> Any:
    return _type_hints(factory)["options"]


def taking_values(init: Callable[..., None]) -> Callable[..., None]:
    """An `__init__(self, options, ...)` that also takes the options' values, in place of `options`."""
    parameters = inspect.signature(init).parameters
    takes_options = list(parameters)[1:2] == ["options"]
    takes_any = any(own.kind is own.VAR_KEYWORD for own in parameters.values())

    @wraps(init)
    def construct(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        is_outermost, factory = "_making" not in vars(self), type(self)
        self._making = vars(self).get("_making", Making())
        if takes_options and not arguments:
            arguments = (keywords.pop("options", None),)
        if takes_options and arguments[0] is None:
            fields = schema_of(factory).model_fields
            names = [own for own in keywords if own not in parameters and (own in fields or not takes_any)]
            values = {name: keywords.pop(name) for name in names}
            _from_values(self, values, lambda options: init(self, options, *arguments[1:], **keywords))
        elif takes_options and isinstance(arguments[0], int | float | str | Mapping):
            names = list(schema_of(factory).model_fields)
            raise UsageError(f"{factory.__name__} takes its options by name: {', '.join(names) or 'none'}.")
        else:
            init(self, *arguments, **keywords)
        if is_outermost:
            others = arguments[takes_options:]
            digest = digest_of(others, keywords) if others or keywords or not takes_options else ""
            self._making = self._making._replace(arguments=digest, attributes=attributes_of(self))

    return construct


def _from_values(component: Any, values: dict[str, Any], init: Callable[[Any], None]) -> None:
    factory: Any = type(component)
    plain, seats = without_seats(values)
    with Given.within(factory.kind, seats).offered(), suiting.noting() as suitable:
        init(schema_of(factory).checked(catalogue.defaults(factory) | plain, f"{factory.kind}."))
    component._making = component._making.of(seats, suitable, partial(factory, **values))
    if name := catalogue.name(factory):
        component.name = name
