"""Turns an answer as people and models write it into LaTeX that Math-Verify reads rightly.

Left alone, it takes words for products of letters, `2 1/2` for 3/2, `70 000` for 0 and `1e-7` for e - 7.
"""

import re
import unicodedata
from collections.abc import Callable
from decimal import Context, Decimal
from functools import lru_cache

SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
TEXT = r"\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox)\s?"
UNITS = "[ckmd]m|[km]g|m[lL]|ft|in|yds?|lbs?|oz|hrs?|min|mph|kph|m/s|sq|st|nd|rd|th|[AaPp]\\.?[Mm]\\.?"
SHORT_WORDS = "an|as|at|be|by|do|go|he|if|is|it|me|mr|ms|my|no|of|on|or|so|to|up|us|we"
FUNCTIONS = "(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?(?= ?[(\\\\^\\dxθ])|log|ln|exp(?=\\()|sqrt|pi"

# Letters that are prose, and no product of variables. A unit may carry a power.
WORD = re.compile(
    rf"""(?:
        (?<![\\{{^a-zA-Z]) [^\W\d_]{{4,}} (?:['/-][^\W\d_]+)*
      | (?<![\\{{^\w]) (?<![-+]\ ) (?!abc|xyz|pqr) (?:[^\W\d_]{{3}}|(?i:{SHORT_WORDS})) (?!\ ?\+|\ -\ )
        (?:['/-][^\W\d_]+)*
      | (?<![\\{{^a-zA-Z]) (?:{UNITS}) (?:/[a-z]+)?
      | (?<=\d\ ) [mgshlLCF] (?=(?:\^\{{?[23]\}}?)?(?:$|[,.;)]|\ [a-z]{{2}}))  # 5 m
      | (?<![\\\w]) [aAI] (?=\ (?!and\b)[a-z]{{3}})  # a total
      | (?<=\d) [-/][a-z]{{3,}}  # 15/hour
    ) (?![\w{{(]) (?:\^\{{?[23]\}}?)?
    | [\u3001-\u9fff\uac00-\ud7af]+  # scripts without spaces
    """,
    re.VERBOSE,
)
# What stands between the items of a list, or the parts of a quantity such as 2 hours 30 minutes.
LISTING = re.compile(
    r"(?:\w+ ?){0,2}(?:[,;]|,? ?\b(?:and|or))|(?:\w+ )?to|(?!(?:for|after|in|of|at|per|on|from|by|over)$)\w+"
)
NUMBER = re.compile(
    r"(?<![\w.])(?<!\d,)(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?![\d_]|[.,:]\d)"
    rf"(?:[eE](?P<power>[-+]?\d\d?)\b)?(?: (?P<scale>{'|'.join(SCALES)})\b)?",
    re.ASCII,
)


def _written_out(number: re.Match[str]) -> str:
    digits = number["digits"].replace(",", "")
    power = int(number["power"] or 0) + SCALES.get(number["scale"], 0)
    return f"{Decimal(f'{digits}e{power}').normalize(Context(prec=len(digits))):f}"


def _raised(power: re.Match[str]) -> str:
    return "^{" + power[0].translate(str.maketrans(SUPERSCRIPTS, "0123456789-")) + "}"


# Patterns and their replacements, applied in this order.
REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"[\N{MINUS SIGN}\N{EN DASH}]", "-"),
    (r"[(\[]-?\d+(?:,-?[1-9]\d*)+[)\]]", lambda pair: pair[0].replace(",", ", ")),  # no thousands
    (r"(?<=\d)\\[,;: ](?=\d{3}\b)|\{,\}|,\\! ?", ","),
    (r"(?<!\\)\\(?:[,;: ]|q?quad\b)|~", " "),
    (r"\\(?:left|right|displaystyle)\b|(?<!\\)\\[!()\[\]]|[`\u200b]", ""),
    (r"(?<=[\d)])\*\*(?=[\d(])|(?<=\b[a-z])\*\*(?=\d)", "^"),
    # Its parser of percentages fails with the version of ANTLR that Hydra needs.
    (r"\\?[$€£¥₹%¢°]|\^\{?\\circ\}?|\\degree|\*\*", ""),
    (rf"(?<=[\d}}]) ?{TEXT}\{{ ?(?!or|to|[ieRr]\b|[AaPp][Mm])[a-zA-Z]{{1,2}} ?\}}", " units"),
    (rf"{TEXT}\{{([^{{}}]*)\}}(?=\^)", r" \1"),
    (rf"{TEXT}\{{([^{{}}]*)\}}", r" \1 "),
    (r"\s+", " "),
    (r"(?<![\d.])\d{1,3}(?:[ '\u2019]\d{3}\b(?!/))+", lambda spaced: re.sub(r"\D", ",", spaced[0])),
    (r"(?<![\w.^/])(\d+) (?:and )?(\d+)/(\d+)", r"\1\\frac{\2}{\3}"),
    (r"^ ?(\d+) ?(?:[rR]|remainder) ?(\d+) ?$", r"(\1, \2)"),
    (r"√ ?(?:\(([^()]*)\)|([\d.]+|\w))", r"\\sqrt{\1\2}"),
    (rf"(?<![\\a-zA-Z])({FUNCTIONS})(?![a-zA-Z])", r"\\\1"),
    (r"\\sqrt ?\(([^()]*)\)", r"\\sqrt{\1}"),
    (r"\\frac ?(\\[a-z]+) ?(\d)", r"\\frac{\1}{\2}"),
    (r"\b[Ii]nfinity\b|∞", r"\\infty"),
    (r"(?<=\d) ?x ?(?=\d)", r" \\times "),
    (r"(\d\D{0,30}?),? (?:because|since) .*", r"\1"),
    (r"≈|\\approx", "="),
    (r"^ ?- |\bnegative (?=\d)", "-"),
]
_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in REWRITES]


@lru_cache(4096)
def plain(text: str) -> str:
    """Without currency signs, emphasis and what else merely dresses a value."""
    text = re.sub(f"[{SUPERSCRIPTS}]+", _raised, re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text))
    text = unicodedata.normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip(" \"'")


def values_in(text: str) -> list[str]:
    """The numbers and formulas that stand between the words of a text."""
    return list(_values_and_gaps(text)[0])


@lru_cache(4096)
def as_latex(answer: str) -> str:
    """The value or the list that an answer gives, without its remarks. It is empty if there is none."""
    values, gaps = _values_and_gaps(answer)
    if all(LISTING.fullmatch(gap) for gap in gaps[1:]):
        return ", ".join(values)
    bold = re.findall(r"\*\*([^*]*\d[^*]*)\*\*", answer)
    if len(bold) == 1:
        return as_latex(bold[0])
    if gaps[0] and "=" in values[-1]:
        return values[-1]
    # "18 dollars for 9 eggs" leads with its point, and "for 9 eggs she gets 18" ends with it.
    return values[-1] if re.match(r"(?:for|after|in|if|with|since|at|from)\b", gaps[0], re.I) else values[0]


@lru_cache(4096)
def _values_and_gaps(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Each value, and the words before it."""
    text = NUMBER.sub(_written_out, plain(text))
    # A remark or a unit, as in "18 (9 eggs at $2)" and "5 (m)".
    text = re.sub(r"(?<=[\w}]) \(([^()]*)\)", _without_remark, text)
    values: list[str] = []
    gaps: list[str] = []
    gap = ""
    for number, piece in enumerate(re.split(f"({WORD.pattern})", text, flags=re.VERBOSE)):
        value = re.sub(r"^(?:[ ,;:?]|[.!](?!\d))+|(?<![ ,;:.?])[ ,;:.?]+$", "", piece)
        if number % 2 or not re.search(r"\w", value):
            gap += piece
            continue
        if re.search(r"\bnot$", gap):  # as in "18, not 20"
            gap = ""
            continue
        working, is_equation, result = value.rpartition("=")
        if is_equation and result.strip() and not re.search(r"(?<![\\a-zA-Z])[a-zA-Z]", working):
            values, gaps, value = [], [], result.strip()  # what came before was the working
        values.append(re.sub(r"^\[([^\[\],]*)\]$", r"\1", value).replace(";", ","))
        gaps.append((gap + piece[: piece.find(value[0])]).strip(" ."))
        gap = piece[len(piece.rstrip(" ,;")) :]
    if any(sum(map(value.count, "([{")) != sum(map(value.count, ")]}")) for value in values):
        return (text,), ("",)  # the words are part of a formula
    return tuple(values), tuple(gaps)


def _without_remark(brackets: re.Match[str]) -> str:
    is_unit = re.fullmatch(r"[mgshlLCF]|[a-z]{1,2}\d|", brackets[1])
    return "" if is_unit or WORD.search(brackets[1]) else brackets[0]
