"""Finds the final answer or the grade in a model's reply, and says when two answers are equal."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

LOWEST_GRADE, HIGHEST_GRADE = -100, 100
LONGEST_ANSWER = 200  # characters
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}

NUMBER = re.compile(
    rf"""(?P<sign>(?<![\w)])-)?
    (?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d{{1,2}}\b)?|(?<!\w)\.\d+)
    (?:(?:\ (?P<above>\d+))?\ ?/\ ?(?P<below>0*[1-9]\d*))?
    (?:\ (?P<scale>{"|".join(SCALES)})\b)?""",
    re.VERBOSE | re.ASCII,
)
FORMULA = re.compile(r"[\\^_+*<>()\[\]{}π√]|\d[:/]\d|\d[xyzni]\b|\d,? (or|and|to) -?\d|\d(, ?|-)-?\d")
BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}")
MARKER = re.compile(r"(?:\banswer\**(?: is\b\**:?|:|\])|####(?= *[-$]*\d[^ \n]* *$))[\s*]*", re.I | re.M)
VERDICT = re.compile(r"(?:\w+ )?(?:in)?(?:correct|right|wrong|accurate|helpful|clear|complete)\b", re.I)
GRADE = re.compile(
    r"(?:\b(?:score|grade)(?: is|(?P<in_passing> of))?[\s:=*\[\]\"]{1,9}|\A[\s*]*(?=\S+\s*\Z))"
    r"(?P<grade>[-+]?\d{1,9}(?:\.\d+)?)(?!\d| to -?\d)(?: ?(?:/|out of) ?(?P<scale>\d+))?",
    re.I,
)
UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Without codes that a terminal would obey, or that no file can hold."""
    return UNPRINTABLE.sub("", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def final_answer(reply: str, is_cut_off: bool = False) -> str | None:
    """The last answer that the reply states as such, or else its last number, unless it is unfinished."""
    reply = re.sub(r"\s*<answer>\s*", "\nAnswer: ", reply).replace("</answer>", "").strip()
    stated = {box.start(): box[1] for box in BOXED.finditer(reply)}
    for marker in MARKER.finditer(reply):
        line = reply[marker.end() : marker.end() + LONGEST_ANSWER].partition("\n")[0]
        sentence = re.split(r"(?<=[.!])\s", line)[0]
        is_last = marker.end() + len(sentence) == len(reply)
        if not re.search(r"\d", sentence):  # it may be a closing remark, as in "This answer is correct"
            counts = is_last and not stated and not VERDICT.match(sentence)
        else:  # on a line of its own, it may be the start of the working
            counts = is_last or "\n" not in marker[0] or bool(NUMBER.fullmatch(_plain(line)))
        if sentence and counts and not (is_last and is_cut_off):
            stated[marker.start()] = sentence
    if stated:
        answer = re.sub(r"^\[([^\[\],]*)\]$", r"\1", stated[max(stated)].strip(" .*"))
        return answer[:LONGEST_ANSWER] or None
    numbers = [] if is_cut_off else list(NUMBER.finditer(_plain(reply)))
    return numbers[-1][0][:LONGEST_ANSWER] if numbers else None


def grade_in(reply: str, is_cut_off: bool = False) -> float | None:
    """The last grade that the reply gives, if it is whole and on the scale that was asked for."""
    found = list(GRADE.finditer(text := _dashed(reply)))
    found = [own for own in found if not own["in_passing"]] or found  # such as "a perfect score of 100"
    if not found or (is_cut_off and found[-1].end() == len(text)) or found[-1]["scale"] not in (None, "100"):
        return None
    grade = float(found[-1]["grade"])
    return grade if LOWEST_GRADE <= grade <= HIGHEST_GRADE else None


@lru_cache(4096)
def meaning(answer: str) -> Fraction | str:
    """The number that an answer gives, or else its bare text. Answers that agree have equal meanings."""
    text = _plain(answer).rpartition("=")[2].strip()
    text = re.sub(r"(?<=\w) \([^()]*\)$", "", text)  # a remark, as in "18 (9 eggs at $2)"
    numbers = list(NUMBER.finditer(text))
    if not numbers or FORMULA.search(NUMBER.sub("0", text)):
        return _bare(answer)
    # "18 dollars for 9 eggs" leads with its point, and "for 9 eggs she gets 18" ends with it.
    return _value(numbers[0] if numbers[0].start() == 0 else numbers[-1])


def is_right(answer: str | None, key: str) -> bool:
    if answer is None:
        return False
    if len(NUMBER.findall(_plain(key).rpartition("=")[2])) > 1:  # such as "2 hours 30 minutes"
        return _bare(answer) == _bare(key)
    return meaning(answer) == meaning(key)


def _value(number: re.Match[str]) -> Fraction:
    value = Fraction(number["digits"].replace(",", ""))
    if number["above"]:
        value += Fraction(int(number["above"]), int(number["below"]))
    elif number["below"]:
        value /= int(number["below"])
    return value * SCALES.get(number["scale"], 1) * (-1 if number["sign"] else 1)


def _plain(text: str) -> str:
    """Lower case, without currency signs, emphasis, or the LaTeX that merely dresses a number."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = unicodedata.normalize("NFKC", _dashed(text)).replace("\N{FRACTION SLASH}", "/").lower()
    text = re.sub(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r" \1/\2", text.replace("{,}", ","))
    text = re.sub(r"\\(?:text|textbf|mathrm|mathbf|boxed)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\?[$€£¥₹%]|\\[()\[\],!]|\\left|\\right|\^\{?\\circ\}?|\*\*|[`\u200b]", "", text)
    text = re.sub(r"\b([ckm]?m|ft|in)\^?\{?[23]\b\}?", r"\1", text)  # units of area and volume
    text = re.sub(r"(?<=\d)[ '\u2019](?=\d{3}\b(?!/))", ",", text)
    return " ".join(text.replace("- ", "-", text.startswith("- ")).split()).strip("\"'").rstrip(".!")


def _bare(text: str) -> str:
    return _plain(text).replace(" ", "")


def _dashed(text: str) -> str:
    return text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
