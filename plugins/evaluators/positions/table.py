"""The rows of a CSV file of positions, as spreadsheets save it and as people type it."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from framework import UsageError

DELIMITERS = ",;\t|"
FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@])")  # as `write_csv` puts it


class Row(NamedTuple):
    line: int  # on which it starts, from 1
    board: str = ""
    moves: str = ""
    best: str = ""


COLUMNS = Row._fields[1:]


def read_rows(path: Path) -> Iterator[Row]:
    """The rows below the header. Other columns, empty rows, and a title above the header are passed over."""
    try:
        # Other encodings mostly differ only in the notes. Elsewhere they give an unknown move.
        lines = list(StringIO(path.read_text("utf-8-sig", errors="replace")))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the name of the file.") from None
    above, delimiter = _find_header(path, lines)
    records = _records(path, lines, above, delimiter)
    header = _names(next(records)[1])
    if repeated := [name for name in COLUMNS if header.count(name) > 1]:
        raise UsageError(f"{path}, line {above + 1}: two columns are named {repeated[0]}. Rename one.")
    places = {name: header.index(name) for name in COLUMNS if name in header}
    width = _width(header)
    for line, cells in records:
        if not _width(cells) or _names(cells) == header:  # files that were joined repeat their header
            continue
        if _width(cells) > width:
            raise UsageError(
                f"{path}, line {line}: it has more cells than the header. "
                f'Part moves by spaces, or put a cell that holds {delimiter!r} in "".'
            )
        cells += [""] * (width - len(cells))
        yield Row(line, **{name: FORMULA_GUARD.sub("", cells[place]) for name, place in places.items()})


def _find_header(path: Path, lines: list[str]) -> tuple[int, str]:
    """How many lines stand above the header, and its delimiter."""
    for above, line in enumerate(lines):
        names = _names(re.split(f"[{DELIMITERS}]", line))
        if "best" in names and ("moves" in names or "board" in names):
            return above, max(DELIMITERS, key=line.count)
    raise UsageError(
        f"{path} has no header with the columns `moves` (or `board`) and `best`. "
        "Make `moves,best` its first line, and save it as CSV in UTF-8."
    )


def _records(path: Path, lines: list[str], above: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The number of each record's first line, and its cells."""
    # Strict, since a stray quotation mark would otherwise swallow the rows after it in silence.
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {line}: a cell does not end where it should ({error}). "
            'Put the whole cell in "", and double each " within it.'
        ) from None


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"^\W+|\W+$", "", cell).lower() for cell in cells]


def _width(cells: list[str]) -> int:
    """Up to the last cell that is filled."""
    return max((column for column, cell in enumerate(cells, 1) if cell.strip()), default=0)
