"""Writes each file beside its target and renames it, so that none is ever half there."""

import csv
import json
import math
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..base.errors import UsageError

FORMAT = 1


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write, which becomes `target` once the block has succeeded."""
    draft = target.with_name(f".{target.name}.partial")
    remove(draft)
    try:
        yield draft
        for path in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        remove(draft)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8")


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A table for a spreadsheet, with its format number as the last column. Text in it stays text."""
    with replacing(target) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*map(_cell, header), "format"])
        writer.writerows([*map(_cell, row), FORMAT] for row in rows)


def to_json(record: Mapping[str, Any], indent: int | None = None) -> str:
    """A record with its format number, and null for each number that is not finite."""
    return json.dumps(_finite({"format": FORMAT, **record}), indent=indent) + "\n"


def check_format(found: object, supported: int, path: Path) -> None:
    if found != supported:
        raise UsageError(f"{path} has format {found!r}, and this release reads {supported}. Upgrade Playout.")


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return _finite(value)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
