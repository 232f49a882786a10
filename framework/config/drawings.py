"""Guards a `map` that is drawn in a YAML list, where a # after a space starts a comment and cuts the row."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from hydra.plugins.config_source import ConfigResult

from ..base.errors import UsageError

COMMENT = re.compile(r"[ \t]+#([^#\n]*)")
PROSE = re.compile(r"[aeiouy\d]|[^\W\x00-\x7f]", re.IGNORECASE)  # a vowel, a digit or another script's letter


def check_drawings(found: ConfigResult | None, config_path: str) -> None:
    """Refuses a user's file, which Hydra has `found` for `config_path`, if YAML may have changed a map."""
    if not (found and found.path.startswith("file://")):
        return
    path = Path(found.path.removeprefix("file://"), config_path.removesuffix(".yaml") + ".yaml")
    text = path.read_text("utf-8-sig")
    maps = list(_maps(yaml.compose(text, yaml.SafeLoader)))
    for node in maps:
        if isinstance(node, yaml.ScalarNode) and node.style != "|" and _spans_lines(node, text):
            raise UsageError(
                f"{path}, line {node.start_mark.line + 1}: YAML joins the rows of this map into one. "
                "Start it with `map: |`."
            )
    rows = (row for node in maps if isinstance(node, yaml.SequenceNode) for row in node.value)
    for row in (row for row in rows if isinstance(row, yaml.ScalarNode) and not row.style):
        comment = COMMENT.match(text, row.end_mark.index)
        if comment and not PROSE.search(comment[1]):
            whole = text[row.start_mark.index :].partition("\n")[0].strip()
            raise UsageError(
                f"{path}, line {row.end_mark.line + 1}: YAML reads this # as the start of a comment, "
                f"which cuts the row. Put each row in quotes: - '{whole}'"
            )


def _spans_lines(node: yaml.ScalarNode, text: str) -> bool:
    return len(text[node.start_mark.index : node.end_mark.index].lstrip(">+-").strip().splitlines()) > 1


def _maps(node: yaml.Node | None) -> Iterator[yaml.Node]:
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        yield from [value] if key.value == "map" else _maps(value)
