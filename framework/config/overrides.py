"""The keys and values of overrides, as Hydra's grammar spells them."""

import re
from collections.abc import Mapping
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

Leaves = dict[tuple[str, ...], Any]


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def quoted(text: object) -> str:
    return QuotedString(str(text), Quote.single).with_quotes()


def parsable(value: str) -> str:
    """The value of an override, in quotes if Hydra would not take it as typed."""
    if "," in value and re.fullmatch(r"""[^\[({'"]*\w \w[^\[({'"]*""", value):  # a sentence, not a sweep
        return quoted(value)
    try:
        OverridesParser.create().parse_override(f"key={value}")
    except HydraException:  # a path or a sentence with characters that Hydra's grammar lacks
        return quoted(value)
    return value


def leaves(config: Mapping[str, Any]) -> Leaves:
    """Each value that is no mapping, by the keys that lead to it."""
    found: Leaves = {}
    for key, value in config.items():
        inner = leaves(value) if isinstance(value, Mapping) else {(): value}
        found |= {(str(key), *keys): leaf for keys, leaf in inner.items()}
    return found
