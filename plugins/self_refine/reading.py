"""Finds the final answer or the grade in a model's reply, in a time that grows as its length does."""

import re

from .notation import values_in

LOWEST_GRADE, HIGHEST_GRADE = -100, 100
LONGEST_ANSWER, LONGEST_BOX = 200, 1000  # characters

BOX = r"\\(?:boxed|fbox|framebox)"
BRACE = re.compile(rf"(?P<box>{BOX} ?\{{)|{BOX} (?P<bare>[\w.]*\w)|\\.|[{{}}]")
BETWEEN_BOXES = re.compile(r"[\s$,]*+(?:(?:\\\)|\\quad|\\text\{|\band\b|\bor\b|\}|\\\(|[a-z] ?=)[\s$,]*+)*+")
MARKER = re.compile(
    r"(?:\banswer\**+(?: is\b\**+:?|(?P<colon>:)|\])|####(?= {0,9}[-$]{0,2}\d[^ \n]{0,99} {0,9}$))[\s*]*",
    re.I | re.M,
)
CHECKING = re.compile(r"\b(?:check|verif|confirm|test|substitut|plug)[^.!:,\n]*\Z", re.I)
VERDICT = re.compile(
    r"(?:\w+ )?(?:in)?(?:correct|right|wrong|accurate|helpful|clear|complete)\b(?! \w)", re.I
)
MATHEMATICS = re.compile(r"[\d\\π∞]|^\$.*\$|^\(?[A-E]\)?\W*$")
GRADE = re.compile(
    r"(?:\b(?:score|grade)(?: is|(?P<in_passing> of))?[\s:=*\[\]\"]{1,9}|\A[\s*]*+(?=\S++\s*+\Z))"
    r"(?P<grade>[-+]?\d{1,9}(?:\.\d+)?)(?!\d| to -?\d)(?: ?(?:/|out of) ?(?P<scale>\d+))?",
    re.I,
)
UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Without codes that a terminal would obey, or that no file can hold."""
    return UNPRINTABLE.sub("", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def final_answer(reply: str, is_cut_off: bool = False) -> str | None:
    """The last answer that the reply states as such, or else its last value, unless it is unfinished."""
    reply = re.sub(r"</answer>|<<[^<>]*>>", "", reply).strip()  # GSM8K teaches models to write <<2+2=4>>
    reply = re.sub(r"<answer>\s*", "\nAnswer: ", reply)
    reply = re.sub(r"(\\\[|\$\$)\s*\n\s*+([^\n]++)\s*+(\\\]|\$\$)", r"\1 \2 \3", reply)
    stated = dict([box] if (box := last_box(reply)) else [])
    for marker in MARKER.finditer(reply):
        line = reply[marker.end() : marker.end() + LONGEST_ANSWER].partition("\n")[0]
        sentence = re.split(r"(?<=[.!])(?<!\bMr\.)(?<!\bMrs\.)(?<!\bMs\.)\s", line)[0]
        is_last = marker.end() + len(sentence) == len(reply)
        before = reply[max(0, marker.start() - 40) : marker.start()]
        if VERDICT.match(sentence) or (marker["colon"] and CHECKING.search(before) and stated):
            counts = False  # a remark on the answer, as in "This answer is correct" or "We check the answer:"
        elif not MATHEMATICS.search(sentence):
            counts = is_last and not stated
        else:  # on a line of its own, it may be the start of the working
            counts = is_last or "\n" not in marker[0] or not re.search(r"(?<![\\\w])[a-zA-Z]{3}|=", line)
        if sentence and counts and not (is_last and is_cut_off):
            stated[marker.start()] = re.sub(r"^([^*]*)\*\*([^*]*)$", r"\1\2", sentence).strip().rstrip(" .!")
    if stated:
        return stated[max(stated)] or None
    return None if is_cut_off else _last_value(reply)


def last_box(text: str) -> tuple[int, str] | None:
    """Where the last \\boxed{} starts, and what it holds. Boxes that stand in a list are one answer."""
    boxes: list[tuple[int, int, slice]] = []
    unclosed: list[re.Match[str]] = []
    for brace in BRACE.finditer(text) if "box" in text else ():
        if brace["bare"]:
            boxes.append((*brace.span(), slice(*brace.span("bare"))))
        elif brace["box"] or brace[0] == "{":
            unclosed.append(brace)
        elif brace[0] == "}" and unclosed and (opening := unclosed.pop())["box"]:
            boxes.append((opening.start(), brace.end(), slice(opening.end(), brace.start())))
    place, contents = len(text), list[str]()
    for start, end, inside in reversed(boxes):
        if contents and not (end <= place and _is_listing(text[end:place])):
            break
        if inside.stop - inside.start <= LONGEST_BOX and (content := " ".join(text[inside].split())):
            place = start
            contents.append(content)
    return (place, ", ".join(dict.fromkeys(reversed(contents)))[:LONGEST_BOX]) if contents else None


def grade_in(reply: str, is_cut_off: bool = False) -> float | None:
    """The last grade that the reply gives, if it is whole and on the scale that was asked for."""
    found = list(GRADE.finditer(text := re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", reply)))
    found = [own for own in found if not own["in_passing"]] or found  # such as "a perfect score of 100"
    if not found or (is_cut_off and found[-1].end() == len(text)) or found[-1]["scale"] not in (None, "100"):
        return None
    grade = float(found[-1]["grade"])
    return grade if LOWEST_GRADE <= grade <= HIGHEST_GRADE else None


def _is_listing(between: str) -> bool:
    return bool(BETWEEN_BOXES.fullmatch(between) and re.search(r",|and|or", between))


def _last_value(reply: str) -> str | None:
    """Of the last line that has a digit."""
    line = next((line for line in reversed(reply.split("\n")) if re.search(r"\d", line)), "")
    clause = next((part for part in reversed(re.split(r"[.:!?,] ", line)) if re.search(r"\d", part)), "")
    values = [value for value in values_in(clause[-LONGEST_BOX:]) if re.search(r"\d", value)]
    return values[-1].rpartition("=")[2].strip()[:LONGEST_ANSWER] or None if values else None
