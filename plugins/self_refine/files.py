"""Reads problems from JSON lines or CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from framework import UsageError

from .reading import BOXED, LONGEST_ANSWER, printable

MOST_BYTES, MOST_PROBLEMS = 200 * 2**20, 100_000
COLUMNS = {"question": ("question", "problem"), "answer": ("answer", "solution")}  # the first name wins
DECIMAL_COMMA = re.compile(r"\D{0,3}(\d[\d. ]*,(\d{1,2}|\d{4,})|0,\d+|\d+(\.\d{3}){2,})\D*")
SPREADSHEET_ERROR = re.compile(r"nan|n/a|#.*[!?]|#n/a", re.I)
LEDGER_NEGATIVE = re.compile(r"\D?[\d.]+-|\(\D?[\d.]+\)")
EITHER_WAY = re.compile(r"\D{0,3}[1-9]\d{0,2}[.,]\d{3}\D*")  # where commas may be decimal points


class Problem(NamedTuple):
    question: str
    key: str | None  # the right answer, if it is known


def read_problems(path: Path) -> list[Problem]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UsageError(f"{path} is larger than {MOST_BYTES >> 20} MB. Split it.")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check env.file.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8, in JSON lines or CSV.") from None
    is_json = path.suffix.lower() in (".jsonl", ".json") or text.lstrip().startswith("{")
    problems = list((_from_json_lines if is_json else _from_csv)(path, text))
    if not 0 < len(problems) <= MOST_PROBLEMS:
        raise UsageError(f"{path} has {len(problems)} problems. Give it from 1 to {MOST_PROBLEMS:,}.")
    return problems


def key_in(answer: str, place: str) -> str:
    """The right answer alone. A worked solution has it after its last ####, or in its last box."""
    boxes = BOXED.findall(answer)
    key = printable(boxes[-1] if boxes and "####" not in answer else answer.rpartition("####")[2])
    if not key or SPREADSHEET_ERROR.fullmatch(key):
        raise UsageError(f"{place}: the answer is {key or 'empty'}. Fill it in.")
    if "\n" in key or len(key) > LONGEST_ANSWER:
        raise UsageError(f"{place}: the answer is a long text. End it with #### and the answer alone.")
    if DECIMAL_COMMA.fullmatch(key) or LEDGER_NEGATIVE.fullmatch(key):
        raise UsageError(
            f"{place}: the answer {key!r} is ambiguous. Write a number as -1234.5, a list as 1, 5."
        )
    return key


def _from_json_lines(path: Path, text: str) -> Iterator[Problem]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line.strip(), parse_float=str, parse_int=str)
            names, cells = list(record.keys()), list(record.values())
        except (ValueError, AttributeError, RecursionError):
            raise UsageError(
                f'{place} is no JSON object. Write one a line, as in {{"question": "...", "answer": "18"}}'
            ) from None
        yield _problem([cells[column] for column in _columns(names, place)], place)


def _from_csv(path: Path, text: str) -> Iterator[Problem]:
    """Whatever stands above the header, such as a title, is passed over."""
    header = re.search(
        rf"""^(?:.*[,;\t|])?[^\S\n]*"? *({"|".join(COLUMNS["question"])}) *"?[^\S\n\t]*([,;\t|].*)?$""",
        text,
        re.I | re.M,
    )
    if header is None:
        raise UsageError(f"{path} has no header. Name its columns question and answer, and save it as CSV.")
    above, delimiter = text.count("\n", 0, header.start()), max(",;\t|", key=header[0].count)
    rows = csv.reader(io.StringIO(text[header.start() :]), delimiter=delimiter, skipinitialspace=True)
    try:
        names = next(rows)
        columns, width = _columns(names, f"{path}, line {above + 1}"), _width(names)
        while True:
            place = f"{path}, line {above + rows.line_num + 1}"
            if (row := next(rows, None)) is None:
                return
            if _width(row) > width:
                raise UsageError(
                    f'{place} has more cells than the header. Put text with {delimiter!r} in "".'
                )
            if _width(row) and row != names:
                problem = _problem([row[column] if column < len(row) else "" for column in columns], place)
                if delimiter == ";" and EITHER_WAY.fullmatch(problem.key or ""):
                    raise UsageError(
                        f"{place}: beside semicolons, the answer {problem.key!r} is ambiguous. "
                        "Drop a mark of thousands, or give a decimal a fourth place, as in 1.2340."
                    )
                yield problem
    except csv.Error as error:
        raise UsageError(f"{path}, line {above + rows.line_num}: {error}. Check its quotes.") from None


def _width(row: list[str]) -> int:
    """Up to the last cell that is filled."""
    return max((column for column, cell in enumerate(row, 1) if cell.strip()), default=0)


def _columns(names: list[str], place: str) -> list[int]:
    """Where the question and the answer are."""
    tidy, columns = [name.strip().lower() for name in names], []
    for wanted, spellings in COLUMNS.items():
        name = next((name for name in spellings if name in tidy), wanted)
        if tidy.count(name) != 1:
            raise UsageError(f"{place} needs one field named {wanted}, and has {str(names)[:200]}.")
        columns.append(tidy.index(name))
    return columns


def _problem(cells: list[object], place: str) -> Problem:
    question, answer = cells
    if not (isinstance(question, str) and question.strip()):
        raise UsageError(f"{place}: the question is empty, or is no text. Fill it in.")
    if question.strip().lower() in ("total", "sum"):
        raise UsageError(f"{place} is a spreadsheet's total, and no problem. Delete it.")
    if not isinstance(answer, str):
        raise UsageError(f"{place}: the answer is neither a number nor text. Fill it in.")
    return Problem(printable(question), key_in(answer, place))
