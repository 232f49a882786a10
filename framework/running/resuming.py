"""What the command line of a resume may say, and what it must repeat.

People share run folders, so a stored option that runs a program or contacts a server counts only if typed.
"""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep

from ..base.errors import UsageError, printable
from ..base.ingredients import Reaching
from ..config.composition import ACCEPT, config_mistakes
from ..config.overrides import key_of, parsable, quoted
from ..registry import registry
from . import provenance


class NotRepeated(UsageError):
    """A resume lacks options that it must repeat."""

    def __init__(self, folder: Path, repeat: Sequence[str]) -> None:
        super().__init__(
            f"{folder} would run a program or contact a server, which a resume does only if you ask. "
            f"If you trust these options, repeat them:\n  {resume_command(folder, repeat)}"
        )


class Consent:
    """Vets the stored options that reach out against the `overrides` of a resume of `folder`."""

    def __init__(self, folder: Path, overrides: Sequence[str], repeat: Iterable[str] = ()) -> None:
        self.repeat = list(repeat)  # what has had to be typed so far
        self._folder = folder
        self._typed = {
            (key_of(override), str(value))
            for override in overrides
            for value in values_of(override.partition("=")[2])
        }
        self.accepts_changes = (ACCEPT, "True") in self._typed

    def __call__(self, reaching: Reaching) -> None:
        self.repeat = list(dict.fromkeys([*self.repeat, *as_overrides(reaching)]))
        if any((key, str(value)) not in self._typed for key, value in reaching):
            raise NotRepeated(self._folder, self.repeat)


def resume_command(folder: Path, repeat: Sequence[str] | None = None) -> str:
    """The command that carries a folder on. By default it repeats what the run at work there has noted."""
    if repeat is None:
        repeat = (provenance.read(folder) or {}).get("repeat", [])
    return printable(f"python -m framework {shlex.join([f'resume={folder.resolve()}', *repeat])}")


def is_under(override: str, keys: Iterable[str]) -> bool:
    return any(f"{key_of(override)}.".startswith(f"{key}.") for key in keys)


def refuse_changes(overrides: Iterable[str], free: Sequence[str], repeated: Iterable[str]) -> None:
    """Refuses any override but those under the `free` keys, and those that are `repeated`."""
    keys = {"resume", ACCEPT, *map(key_of, repeated)}
    for override in overrides:
        if key_of(override) not in keys and not is_under(override, free):
            raise UsageError(
                f"A resume keeps its config, so drop {key_of(override)}. Only {', '.join(free)} may change."
            )


def resumed(stored: dict[str, Any], composed: dict[str, Any], overrides: Iterable[str]) -> dict[str, Any]:
    """A stopped run's config, with those overrides that cannot change its result."""
    for override in overrides:
        top, _, inner = key_of(override).partition(".")
        if top in registry().free_keys():
            stored[top] = {**stored.get(top, {}), inner: composed[top][inner]} if inner else composed[top]
    return stored


def as_overrides(reaching: Reaching) -> list[str]:
    """The options as a person would type them, in quotes only where Hydra would misread them."""
    return [f"{key}={value if _reads_as_itself(value) else _spelt(value)}" for key, value in reaching]


def _reads_as_itself(value: Any) -> bool:
    return isinstance(value, str) and values_of(parsable(value.strip())) == [value]


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_spelt(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_spelt, value))}]"
    return quoted(value) if isinstance(value, str) else "null" if value is None else str(value)


def values_of(text: str) -> list[Any]:
    """One value, or each of a sweep's list."""
    with config_mistakes():
        override = OverridesParser.create().parse_override(f"key={text}")
    return (
        list(override.sweep_iterator()) if isinstance(override.value(), ChoiceSweep) else [override.value()]
    )
