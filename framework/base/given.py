"""Objects that are given from Python. While they are offered, a config can name them like any component."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from .errors import UsageError
from .fingerprint import fingerprint
from .ingredients import DIGEST_LENGTH

if TYPE_CHECKING:
    from ..component import Component

SIMPLE = (int, float, str, tuple, type(None))
INCIDENTAL = ("name", "options", "checks_every_call")  # attributes that a config holds, or no result needs


class Making(NamedTuple):
    """What went into a component beside its class and its options."""

    arguments: str = ""  # a digest of the further arguments of `__init__`, if it had any
    seats: Mapping[str, "Component"] = {}  # the objects for which configs stand in its options, by key
    attributes: Mapping[str, Any] = {}  # as `__init__` or the last run has left them
    assigned: Mapping[str, str] = {}  # a digest of each attribute that was assigned before that run
    suitable: frozenset[str] = frozenset()  # the configs of its defaults that depend on the environment
    again: "partial[Component] | None" = None  # makes it anew, if there are such configs

    def of(self, seats: Mapping[str, "Component"], suitable: set[str], again: "partial[Component]") -> Self:
        """With what is known of a component that was made from its options' values."""
        paths = frozenset(suitable.union(*(own._making.suitable for own in seats.values())))
        return self._replace(seats=seats, suitable=paths, again=again if paths else None)


@dataclass(frozen=True)
class Given:
    objects: dict[str, "Component"] = field(default_factory=dict)  # by key, such as planner.selection
    needed: frozenset[str] = frozenset()  # the keys of those that cannot be built from their config alone

    @classmethod
    def within(cls, key: str, seats: Mapping[str, "Component"]) -> Self:
        """The `seats` in the options of the component at `key`, beside what is offered already."""
        inner = (pair for own, seat in seats.items() for pair in with_inner(f"{key}.{own}", seat))
        return cls(current().objects | dict(inner), current().needed)

    @contextmanager
    def offered(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def named(self, kind: str, name: object) -> "Component | None":
        return next((own for own in self.objects.values() if (own.kind, name_of(own)) == (kind, name)), None)

    def stand_in(self, kind: str, config: Mapping[str, Any], key: str | None) -> "Component | None":
        """The object that has this config at this key. None if the config is to be built afresh.

        If its options hold objects that a config only names, such as callbacks, a new object takes them over.
        """
        own = self.objects.get(key or kind)
        if own is None or (own.kind, name_of(own)) != (kind, config["name"]):
            return None
        if own.config() == config:
            return copy(own) if key else own  # one object may take two seats, and a seat may be renamed
        refuse_to_rebuild(own, key or kind)
        stored, values = own.config(), {name: value for name, value in config.items() if name != "name"}
        held = {name: value for name, value in own.options if isinstance(value, dict)}
        if all(value == stored.get(name) for name, value in held.items()):
            return None
        twin = type(own)(own.options.checked(_keeping(held, stored, values), f"{key or kind}."))
        twin.name = own.name
        return twin

    def needed_names(self, component: "Component") -> list[str]:
        """Of the objects without which the component cannot be built again."""
        needed = {(self.objects[key].kind, name_of(self.objects[key])) for key in self.needed}
        return [name_of(own) for _, own in with_inner("", component) if (own.kind, name_of(own)) in needed]


def _keeping(held: Any, stored: Any, wanted: Any) -> Any:
    """The `wanted` config, with what is `held` wherever that config is still as it was `stored`."""
    if not all(isinstance(own, dict) for own in (held, stored, wanted)):
        return held if stored == wanted else wanted
    return wanted | {key: _keeping(held[key], stored.get(key), wanted[key]) for key in held.keys() & wanted}


_current: ContextVar[Given | None] = ContextVar("given", default=None)


def current() -> Given:
    return _current.get() or Given()


def name_of(component: "Component") -> str:
    return component.config()["name"]


def with_inner(key: str, component: "Component") -> Iterator[tuple[str, "Component"]]:
    """The component, and the parts and seats in its options, each with its key."""
    yield key, component
    parts = {name: value for name, value in component.options if hasattr(value, "_making")}
    for name, inner in {**parts, **component._making.seats}.items():
        yield from with_inner(f"{key}.{name}", inner)


def without_seats(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, "Component"]]:
    """Options with a config in place of each planner or learner, and those objects by key."""
    plain = dict(values)
    seats: dict[str, Component] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            plain[key], inner = without_seats(value)
            seats |= {f"{key}.{own}": seat for own, seat in inner.items()}
        elif hasattr(value, "_making") and value.kind in ("planner", "learner"):
            plain[key], seats[key] = value.config(), value
    return plain, seats


def attributes_of(component: "Component") -> dict[str, Any]:
    """Its public attributes: the simple ones by value, and the others by the name of their type."""
    return {
        name: repr(value) if isinstance(value, SIMPLE) else type(value).__name__
        for name, value in vars(component).items()
        if not (name.startswith("_") or name in INCIDENTAL)
        and not isinstance(getattr(type(component), name, None), cached_property)
    }


def assigned(component: "Component") -> dict[str, str]:
    """A digest of each attribute that has been assigned outside `__init__` and outside a run."""
    making, now = component._making, attributes_of(component)
    changed = [name for name in now if now[name] != making.attributes.get(name)]
    return {**making.assigned, **{name: digest_of(vars(component)[name]) for name in changed}}


def is_plain(component: "Component") -> bool:
    """Whether its class and its options say all about it."""
    return not (component._making.arguments or assigned(component))


def refuse_to_rebuild(component: "Component", key: str) -> None:
    if not is_plain(component):
        extra = ", ".join(assigned(component)) or "the arguments of its __init__"
        raise UsageError(
            f"{key}: the options of this {type(component).__name__} cannot be changed, since a new object "
            f"would lack {extra}. Make the object with the options that you want."
        )


def missing(what: object, names: Mapping[str, str]) -> UsageError:
    """The error for a stored run or agent that was made from the objects of these `names`, by key."""
    listed = ", ".join(f"{key}={name}" for key, name in names.items())
    return UsageError(
        f"{what} was made with objects from Python: {listed}. Give the same objects to framework.run again, "
        f"as in framework.run(..., {next(iter(names)).partition('.')[0]}=OBJECT)."
    )


def digest_of(*objects: Any) -> str:
    return fingerprint(*objects)[:DIGEST_LENGTH]
