"""The names under which two agents appear in a match."""

from collections.abc import Iterator, Mapping
from typing import Any

from framework import Agent, Component

LONGEST_LABEL = 60


def names_of(agent: Agent, opponent: Agent) -> tuple[str, str]:
    """Namesakes are told apart by the options in which they differ."""
    if agent.name == opponent.name and isinstance(agent, Component) and isinstance(opponent, Component):
        return _label(agent, opponent), _label(opponent, agent)
    return agent.name, opponent.name


def _label(own: Component, other: Component) -> str:
    differences = list(_differences(own.config(), other.config()))
    label = f"{own.name} ({', '.join(differences)})"
    return label if differences and len(label) <= LONGEST_LABEL else own.name


def _differences(own: Mapping[str, Any], theirs: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """A part shows by its name, or by its options where both sides have that part."""
    for key, value in own.items():
        other = theirs.get(key)
        if value is None or value == other:
            continue
        if not (isinstance(value, Mapping) and "name" in value):
            yield f"{prefix}{key}={value}"
        elif isinstance(other, Mapping) and other.get("name") == value["name"]:
            yield from _differences(value, other, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={value['name']}"
