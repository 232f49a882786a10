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
    """Refuses a user's file, which Hydra has `found` for `config_path`, if a comment may be part of a map."""
    if not (found and found.path.startswith("file://")):
        return
    path = Path(found.path.removeprefix("file://"), config_path.removesuffix(".yaml") + ".yaml")
    text = path.read_text("utf-8-sig")
    for row in _unquoted_rows(yaml.compose(text, yaml.SafeLoader)):
        comment = COMMENT.match(text, row.end_mark.index)
        if comment and not PROSE.search(comment[1]):
            whole = text[row.start_mark.index :].partition("\n")[0].strip()
            raise UsageError(
                f"{path}, line {row.end_mark.line + 1}: YAML reads this # as the start of a comment, "
                f"which cuts the row. Put each row in quotes: - '{whole}'"
            )


def _unquoted_rows(node: yaml.Node | None) -> Iterator[yaml.ScalarNode]:
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.value == "map" and isinstance(value, yaml.SequenceNode):
            yield from (row for row in value.value if isinstance(row, yaml.ScalarNode) and not row.style)
        yield from _unquoted_rows(value)
