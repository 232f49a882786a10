"""The result of a game of Go, from the many ways in which servers and archives write it."""

import re
import unicodedata
from typing import NamedTuple

from ..board_games import BLACK, WHITE

LONGEST_RESULT = 200  # characters; the rest is commentary
COLOURS = dict.fromkeys("b黑黒흑", BLACK) | dict.fromkeys("w白백", WHITE)
DRAW = re.compile(r"0(?:\.0*)?$|draw|jigo|和|持碁|ジゴ|무승부")
UNDECIDED = re.compile(r"\+\s*f|forfeit(?!s on time)|illegal|offline|disconnect|犯规|反則|반칙|掉线")
ENGLISH = re.compile(
    r"(?P<colour>[bw])(?:lack|hite)?\b\s*"
    r"(?:(?P<loses>resign|los[et]|forfeits)"
    r"|(?:\+|w[io]ns?|(?=by\b|[rt]|[\d.,]*$))\s*(?:by)?\s*(?P<margin>.*))",
    re.DOTALL,
)
EAST_ASIAN = re.compile(r"(?P<colour>[黑黒흑白백]).*?(?:(?P<loses>[负負败敗输패]|投了)|[胜勝승])")
EAST_ASIAN_MARGIN = re.compile(r"[\d.,/又 ]*(?:[目子集点點집호]|[半반](?=[目子집]))[半반]?")
# As in 3.5, 1 3/4, 1又3/4子 and 2집반.
AMOUNT = re.compile(
    r"(?:(?P<whole>\d{1,4}(?:[.,]\d+)?)(?![\d/]))?[又 ]*(?:(?P<above>\d)/(?P<below>[1-9]))?"
    r"(?P<half>\D?[半반])?"
)
STONES = re.compile(r"子|\bzi\b|stones?\b")


class Verdict(NamedTuple):
    winner: int | None  # None for a draw
    margin: float | None  # None unless the game was counted
    is_in_stones: bool = False  # the Chinese count stones, which are worth two points each


def read_result(text: str) -> Verdict | None:
    """What the text of an RE property says, or None if it names no winner of the game on the board."""
    text = (
        unicodedata.normalize("NFKC", text[:LONGEST_RESULT])
        .replace("\N{FRACTION SLASH}", "/")
        .strip()
        .lower()
    )
    if DRAW.match(text):
        return Verdict(None, 0.0)
    if UNDECIDED.search(text):
        return None
    if parts := ENGLISH.match(text):
        amount = parts["margin"] or ""
    elif parts := EAST_ASIAN.search(text):
        amount = found[0].strip() if (found := EAST_ASIAN_MARGIN.search(text)) else ""
    else:
        return None
    winner, margin = COLOURS[parts["colour"]] ^ bool(parts["loses"]), _amount(amount)
    return Verdict(winner, margin or None, has_quarter(margin) or bool(STONES.search(text)))


def has_quarter(number: float) -> bool:
    """Points come in halves at the finest, so such a number counts stones."""
    return number % 0.5 == 0.25


def _amount(text: str) -> float:
    parts = AMOUNT.match(text)
    assert parts  # every part is optional
    whole = float((parts["whole"] or "0").replace(",", "."))
    return whole + int(parts["above"] or 0) / int(parts["below"] or 1) + 0.5 * bool(parts["half"])
