"""Makes problems of a file's rows, under the names that published data sets give their fields."""

import re
from functools import lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from framework import UsageError, notify

from .reading import BOX, LONGEST_ANSWER, last_box, printable
from .tables import Row, read_rows

MOST_PROBLEMS = 100_000
MOST_NAMED = 5  # of the problems that are left out

# Names are compared without case, spaces, hyphens or underscores.
STORIES = ("instruction", "background", "context", "passage", "story", "premise", "table", "body")
QUESTIONS = ("input", "problem", "squestion", "question")  # all that a row has are asked, in this order
CHOICES = ("choices", "options")
ANSWERS = ("answer", "finalanswer", "finalans", "target", "lsolutions", "resultfloat", "result", "solution")
NO_PART_OF_THE_QUESTION = re.compile(
    r"|(unique|i|question|problem)?(id|idx|index|no|number)|#|unnamed:\d+|(solution)?type|level|grade|subject"
    r"|source|split|category|difficulty|l?equations?|formula|expression|chain|lalignments|numbers|groupnums"
    r"|variationtype|questionconcat"
)

DECIMAL_COMMA = re.compile(r"[^\d(\[{]{0,3}(\d[\d. ]*,(\d{1,2}|\d{4,})|0,\d+|\d+(\.\d{3}){2,})\D*")
SPREADSHEET_ERROR = re.compile(r"nan|n/a|#.*[!?]|#n/a", re.I)
LEDGER_NEGATIVE = re.compile(r"\D?[\d.]+-|\(\D?[\d.]+\)")
EITHER_WAY = re.compile(r"\D{0,3}[1-9]\d{0,2}[.,]\d{3}\D*")  # where commas may be decimal points


class Problem(NamedTuple):
    question: str
    key: str | None  # the right answer, if it is known


class OddProblem(UsageError):
    """A fault of one problem, which leaves the rest of its file in no doubt."""


def read_problems(path: Path) -> list[Problem]:
    """The user is told of each field that is not asked, and of problems that are left out."""
    problems: list[Problem] = []
    odd: list[str] = []
    unasked: dict[str, None] = {}
    for row in read_rows(path, _is_header):
        try:
            problems.append(_problem(fields := _fields(row), row))
            unasked |= {name: None for name, cell in row.cells if _is_dropped(name, cell, fields)}
        except OddProblem as error:
            odd.append(str(error))
        if len(problems) + len(odd) > MOST_PROBLEMS:
            raise UsageError(f"{path} has more than {MOST_PROBLEMS:,} problems. Split it.")
    named = "\n".join(odd[:MOST_NAMED])
    share = f"{len(odd):,} of the {len(odd) + len(problems):,} problems"
    if len(odd) > len(problems):
        raise UsageError(f"{share} cannot be used:\n{named}")
    if not problems:
        raise UsageError(f"{path} has 0 problems. Check env.file.")
    if odd:
        notify(f"Leaving out {share}:\n{named}")
    if unasked:
        notify(
            f"The model is not shown these fields of {path}: {printable(', '.join(unasked))[:200]}. "
            "If one is part of the question, name it context."
        )
    return problems


def key_in(answer: str, place: str) -> str:
    """The right answer alone. A worked solution has it after its last ####, or in its last box."""
    if "####" not in answer and re.search(BOX, answer):
        if (box := last_box(printable(answer))) is None:
            raise OddProblem(f"{place}: the answer's box is empty, or is not closed. Mend it.")
        return box[1]
    key = printable(answer.rpartition("####")[2])
    if not key or SPREADSHEET_ERROR.fullmatch(key):
        raise OddProblem(f"{place}: the answer is {key or 'empty'}. Fill it in.")
    if "\n" in key or len(key) > LONGEST_ANSWER:
        raise OddProblem(f"{place}: the answer is a long text. End it with #### and the answer alone.")
    if DECIMAL_COMMA.fullmatch(key) or LEDGER_NEGATIVE.fullmatch(key):
        raise OddProblem(
            f"{place}: the answer {key!r} is ambiguous. Write a number as -1234.5, a list as 1, 5."
        )
    return key


@lru_cache(256)
def _tidy(name: str) -> str:
    return re.sub(r'[\s_"-]', "", name).lower()


def _is_header(names: list[str]) -> bool:
    return len(names) > 1 and any(_tidy(name) in QUESTIONS for name in names)


def _fields(row: Row) -> dict[str, object]:
    names = [_tidy(name) for name, _ in row.cells]
    for wanted, spellings in (("question", QUESTIONS), ("answer", ANSWERS)):
        found = [name for name in names if name in spellings]
        if not found or len(set(found)) < len(found):
            raise OddProblem(f"{row.place} needs one field named {wanted}, and has {str(names)[:200]}.")
    fields: dict[str, object] = {}
    for name, (_, cell) in zip(names, row.cells, strict=True):
        fields[name] = [fields[name], cell] if name in fields else cell
    return fields


def _problem(fields: dict[str, object], row: Row) -> Problem:
    if not any(isinstance(cell := fields.get(name), str) and cell.strip() for name in QUESTIONS):
        raise OddProblem(f"{row.place}: the question is empty, or is no text. Fill it in.")
    question = _question(fields)
    if question.lower() in ("total", "sum"):
        raise OddProblem(f"{row.place} is a spreadsheet's total, and no problem. Delete it.")
    key = _key(fields, row.place)
    if row.has_decimal_commas and EITHER_WAY.fullmatch(key):
        raise OddProblem(
            f"{row.place}: beside semicolons, the answer {key!r} is ambiguous. "
            "Drop a mark of thousands, or give a decimal a fourth place, as in 1.2340."
        )
    choices = [_listed(fields[name], key, row.place) for name in CHOICES if fields.get(name)]
    return Problem("\n".join([question, *choices]), key)


def _question(fields: dict[str, object]) -> str:
    """The story and the question. A part that another part repeats is asked once."""
    parts: list[str] = []
    for name in (*STORIES, *QUESTIONS):
        part = printable(_as_text(fields.get(name)))
        is_label = name == "problem" and "question" in fields and re.fullmatch(r"[\w.-]*", part, re.ASCII)
        if part and not is_label and not any(_holds(other, part) for other in parts):
            parts = [*(other for other in parts if not _holds(part, other)), part]
    question = ("\n" if any("\n" in part for part in parts) else " ").join(parts)
    # The CSV files of SVAMP, MAWPS and ASDiv-A have "number0" in the text, and the numbers beside it.
    numbers = re.findall(r"[-\d.e]+", _as_text(fields.get("numbers")))
    values = {f"number{place}": number.removesuffix(".0") for place, number in enumerate(numbers)}
    return re.sub(r"\bnumber\d+", lambda slot: values.get(slot[0], slot[0]), question)


def _key(fields: dict[str, object], place: str) -> str:
    answer = next(fields[name] for name in ANSWERS if name in fields)
    if isinstance(answer, list) and all(isinstance(part, str) for part in answer):
        answer = ", ".join(answer)  # MAWPS lists a value for each unknown
    try:
        if not isinstance(answer, str):
            raise OddProblem(f"{place}: the answer is neither a number nor text. Fill it in.")
        return key_in(answer, place)
    except OddProblem:
        if box := last_box(printable(_as_text(fields.get("solution")))):
            return box[1]  # in a box, 2,5 is a list
        raise


def _listed(choices: object, key: str, place: str) -> str:
    """The choices, a line each. They are given letters if the key is one."""
    if not isinstance(choices, list):
        return printable(_as_text(choices))
    lines = [printable(_as_text(choice)) for choice in choices]
    if key in lines or re.match(r"\(?[Aa][).:]", lines[0]):
        return "\n".join(lines)
    if key.upper() not in list(ascii_uppercase[: len(lines)]):
        raise OddProblem(f"{place}: the answer {key!r} is none of the choices. Give its text or its letter.")
    return "\n".join(f"({letter}) {line}" for letter, line in zip(ascii_uppercase, lines, strict=False))


def _as_text(cell: object) -> str:
    if isinstance(cell, dict):
        return "\n".join(f"{name}: {_as_text(part)}" for name, part in cell.items())
    if isinstance(cell, list):
        return "\n".join(str(part) for part in cell)
    return "" if cell is None else str(cell)


def _holds(text: str, part: str) -> bool:
    return "".join(part.lower().split()) in "".join(text.lower().split())


def _is_dropped(name: str, cell: object, fields: dict[str, object]) -> bool:
    if (name := _tidy(name)) in (*STORIES, *QUESTIONS, *CHOICES, *ANSWERS):
        return False
    if NO_PART_OF_THE_QUESTION.fullmatch(name) or not (text := _as_text(cell).strip()):
        return False
    return " " not in text or not _holds(_as_text(fields.get("question")), text)
