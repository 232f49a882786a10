"""Reads the rows of a file of problems: JSON lines, a JSON array, CSV, or the XML of ASDiv."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from framework import UsageError

MOST_BYTES = 200 * 2**20
DELIMITERS = ",;\t|"
SPACE = re.compile(r"[\s\ufeff]*")  # files that were joined keep their byte order marks
NUMERIC = re.compile(r"\s*\$?-?[\d.]+\"?\s*")


class Row(NamedTuple):
    place: str  # for messages
    cells: list[tuple[str, object]]  # by name, which a row may repeat; numbers are text, as they were written
    has_decimal_commas: bool = False  # perhaps: it is from a spreadsheet that puts semicolons between cells


def read_rows(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """A folder stands for all the JSON files in it, since MATH is published with a file for each problem."""
    files = sorted(path.rglob("[!.]*.json")) if path.is_dir() else [path]
    for file in files:
        try:
            if file.stat().st_size > MOST_BYTES:
                raise UsageError(f"{file} is larger than {MOST_BYTES >> 20} MB. Split it.")
            text = file.read_text("utf-8-sig")
        except OSError as error:
            raise UsageError(f"Cannot read {file}: {error.strerror}. Check env.file.") from None
        except UnicodeDecodeError:
            raise UsageError(f"{file} is not UTF-8 text. Save it as UTF-8, in JSON or CSV.") from None
        if file.suffix.lower() == ".xml":
            yield from _from_xml(file, text)
        elif file.suffix.lower() in (".jsonl", ".json") or re.match(r"\s*+(\[\s*+)?\{", text):
            yield from _from_json(file, text)
        else:
            yield from _from_csv(file, text, is_header)


def _from_json(path: Path, text: str) -> Iterator[Row]:
    """Any run of objects and arrays of objects, however it is spread over lines."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    line, start, end = 1, 0, 0
    while (space := SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            fault = f": {error.msg} in line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise _no_object(f"{path}, line {line}", fault) from None
        lists = [part for part in value.values() if _is_table(part)] if isinstance(value, dict) else []
        if len(lists) == 1 and not any(str(name).lower() in ("question", "problem") for name in value):
            value = lists[0]  # as in {"data": [...]}
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{path}, item {number}" if isinstance(value, list) else f"{path}, line {line}"
            if not isinstance(item, dict):
                raise _no_object(place)
            yield Row(place, list(item.items()))


def _is_table(value: object) -> bool:
    """An array of objects that ask something, unlike a list of notes within one problem."""
    return (
        isinstance(value, list)
        and all(isinstance(item, dict) for item in value)
        and any(re.search("question|problem|input", name, re.I) for item in value[:1] for name in item)
    )


def _no_object(place: str, fault: str = "") -> UsageError:
    return UsageError(
        f'{place} is no JSON object{fault}. Write a problem as {{"question": "...", "answer": "18"}}'
    )


def _from_xml(path: Path, text: str) -> Iterator[Row]:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise UsageError(f"{path} is no XML: {error}. Mend it there.") from None
    for number, problem in enumerate(root.iter("Problem"), 1):
        yield Row(f"{path}, item {number}", [(part.tag, "".join(part.itertext())) for part in problem])


def _from_csv(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Whatever stands above the header, such as a title, is passed over."""
    lines = [f"{line}\n" for line in text.split("\n")]
    above = next((n for n, line in enumerate(lines) if is_header(re.split(f"[{DELIMITERS}]", line))), None)
    if above is None:
        raise UsageError(f"{path} has no header. Name its columns question and answer, and save it as CSV.")
    delimiter = max(DELIMITERS, key=lines[above].count)
    rows = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True)
    first = above
    try:
        names = next(rows)
        width, first = _width(names), above + rows.line_num
        for row in rows:
            place, spanned = f"{path}, line {first + 1}", lines[first : above + rows.line_num]
            if len(spanned) > 1:
                _check_quotes(spanned, delimiter, width)
            if _width(row) > width:
                raise UsageError(
                    f'{place} has more cells than the header. Put text with {delimiter!r} in "".'
                )
            if _width(row) and len(row) == 1:  # perhaps the first line of a question
                raise UsageError(f'{place} has no answer. Add it, or put a text of several lines in "".')
            if _width(row) and row != names:
                cells = zip(names[:width], row + [""] * width, strict=False)
                yield Row(place, list(cells), has_decimal_commas=delimiter == ";")
            first += len(spanned)
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {first + 1}: a quotation mark there takes in the lines after it ({error}). "
            'Put the whole cell in "", and double each " within it.'
        ) from None


def _check_quotes(lines: list[str], delimiter: str, width: int) -> None:
    """A cell may hold several lines, but a stray quotation mark joins whole rows in the same way."""
    tidy = [re.sub(rf'" +(?=[{delimiter}\n])', '"', line) for line in lines]
    list(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True))
    rows = [line.split(delimiter) for line in lines if line.strip()]
    if len(rows) > 1 and all(len(row) >= width and NUMERIC.fullmatch(row[-1]) for row in rows):
        raise csv.Error("each of them looks like a row")


def _width(row: list[str]) -> int:
    """Up to the last cell that is filled."""
    return max((column for column, cell in enumerate(row, 1) if cell.strip()), default=0)
