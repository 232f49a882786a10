"""The komi that a recorded game of Go was played with, and who would have won it under our rules."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..board_games import BLACK, WHITE
from .remarks import Remark
from .results import has_quarter, read_result
from .sgf import SgfGame

KOMI_SLACK = 2  # points of komi that are taken not to turn a resignation round
JAPANESE_KOMI, CHINESE_KOMI = 6.5, 7.5
LARGEST_KOMI, LARGEST_KOMI_IN_STONES = 150, 4
FIRST_YEAR_OF_KOMI = 1955  # before it, few games had one
TERRITORY_RULES = re.compile(r"jap|jp|korea|territory|日|韩|韓|한국")
CHINESE_RULES = re.compile(r"chin|cn|中")
PLAIN_AREA_RULES = re.compile(r"nz|zealand|tromp|\btt\b")  # as ours, with no points for a handicap
AREA_RULES = re.compile(rf"{CHINESE_RULES.pattern}|{PLAIN_AREA_RULES.pattern}|aga|\bing\b|goe|area")
YEAR = re.compile(r"\d{4}")

Returns = tuple[float, float]


class Komi(NamedTuple):
    points: float | None  # None if the record leaves it open
    remarks: list[Remark]


def recorded_komi(game: SgfGame) -> Komi:
    """In points, whatever the record's unit."""
    facts, is_even = game.facts, not game.handicap and game.facts.get("HA") != "1"
    year = YEAR.search(facts.get("DT", ""))
    is_old = year is not None and 0 < int(year[0]) < FIRST_YEAR_OF_KOMI
    written, komi = _komi_text(facts), _komi_number(facts) * (2 if _komi_is_in_stones(facts) else 1)
    if not abs(komi) <= LARGEST_KOMI:
        if is_even and not is_old:
            return Komi(None, [])
        return Komi(
            0.0, [Remark("the komi is missing from a handicap game or an old one, and is taken as 0")]
        )
    if komi == 0 and is_even:
        # A counted game tells by its half point. Of the others, Fox's have exactly KM[0] and HA[0].
        margin = _margin(facts)
        if margin % 1 if margin is not None else (written == facts.get("HA") == "0" and not is_old):
            usual = CHINESE_KOMI if CHINESE_RULES.search(_rules(facts)) else JAPANESE_KOMI
            kind = "a komi of 0 stands for one that was not recorded, and is guessed from the rules"
            return Komi(usual, [Remark(kind, f"taken as {usual}")])
    if komi == _number(written):
        return Komi(komi, [])
    kind = "the komi is in hundredths or in stones, and is converted to points"
    return Komi(komi, [Remark(kind, f"{written} is {komi:g}")])


def returns_under(game: SgfGame, our_komi: float) -> tuple[Returns | None, list[Remark]]:
    """Black's and White's under area scoring with our komi, or None; and what was changed or guessed."""
    komi, remarks = recorded_komi(game)
    written = game.facts.get("RE", "")
    if (verdict := read_result(written)) is None:
        return None, [*remarks, Remark("there is no result, or it names no winner on the board", written)]
    sign = {BLACK: 1, WHITE: -1, None: 0}[verdict.winner]
    if komi is None:
        return _returns(sign), [Remark("the komi is missing, so the result is taken as it stands", written)]

    detail = f"{written} with a komi of {komi:g}"
    if (margin := _margin(game.facts)) is None:
        gift = komi + _handicap_points(game) - our_komi  # to Black
        if sign * gift < -KOMI_SLACK:
            kind = (
                "the result is dropped, since the game was not counted and our komi is harder on the winner"
            )
            return None, [*remarks, Remark(kind, detail)]
        is_changed, lead = gift != 0, float(sign)
    else:
        lead = _area_lead(game, sign * margin + komi) - our_komi
        is_changed = lead != sign * margin
    if _returns(lead) != _returns(sign):
        remarks.append(Remark("the result is changed by our komi or by area scoring", detail))
    elif is_changed:
        remarks.append(Remark("the komi or the scoring is not ours, but the winner is kept", detail))
    return _returns(lead), remarks


def _area_lead(game: SgfGame, lead: float) -> float:
    """Black's lead in area, from that of the record's own count. Both are without komi."""
    if not _counts_territory(game):
        return lead + _handicap_points(game)
    # A stone is a point of area while it lives, and a point of the other's territory once it is captured.
    placed = [colour for colour, action in game.moves if action != game.size**2]
    lead += len(game.black) - len(game.white) + placed.count(BLACK) - placed.count(WHITE)
    # Records leave the neutral points empty, so either side may have had the last stone. The two areas
    # then fill the board, which tells whether the lead is odd or even.
    lead -= placed[-1:] == [BLACK]
    return lead + ((lead - game.size**2) % 2 == 1)


def _handicap_points(game: SgfGame) -> int:
    """What the record's rules take from Black's area for the handicap stones. Ours take nothing."""
    rules = _rules(game.facts)
    if _counts_territory(game) or "aga" in rules:
        return max(game.handicap - 1, 0)
    return 0 if PLAIN_AREA_RULES.search(rules) else game.handicap


def _counts_territory(game: SgfGame) -> bool:
    """IGS, Tygem and GoGoD name no rules when they count territory, which goes with a komi below 7."""
    rules = _rules(game.facts)
    if is_named := TERRITORY_RULES.search(rules) or AREA_RULES.search(rules):
        return is_named.re is TERRITORY_RULES
    komi = recorded_komi(game).points
    return komi is not None and komi < 7 and not _komi_is_in_stones(game.facts)


def _margin(facts: Mapping[str, str]) -> float | None:
    """In points; None unless the game was counted."""
    verdict = read_result(facts.get("RE", ""))
    if verdict is None or verdict.margin is None:
        return None
    # A quarter in the komi leaves one in a margin of stones, which then speaks for itself.
    is_like_komi = _komi_is_in_stones(facts) and not has_quarter(_komi_number(facts))
    return verdict.margin * (2 if verdict.is_in_stones or is_like_komi else 1)


def _komi_is_in_stones(facts: Mapping[str, str]) -> bool:
    """Fox and GoGoD count Chinese games in stones. In other records, only a quarter shows it."""
    komi = _komi_number(facts)
    is_their_way = _is_fox(facts) or _is_in_hundredths(facts) or "gogod" in facts.get("US", "").lower()
    is_chinese = bool(CHINESE_RULES.search(_rules(facts)))
    return has_quarter(komi) or (is_their_way and is_chinese and abs(komi) <= LARGEST_KOMI_IN_STONES)


def _komi_number(facts: Mapping[str, str]) -> float:
    """In points or in stones; NaN if there is none."""
    return _number(_komi_text(facts)) / (100 if _is_in_hundredths(facts) else 1)


def _is_in_hundredths(facts: Mapping[str, str]) -> bool:
    """As Fox writes 50 for 0.5 and 375 for 3.75. Elsewhere, -50 is a komi for Black."""
    written = _komi_text(facts)
    if not re.fullmatch(r"-?\d{2,4}", written) or (komi := int(written)) % 25:
        return False
    return abs(komi) > LARGEST_KOMI or _is_fox(facts) or (komi == 50 and "HA" in facts)


def _is_fox(facts: Mapping[str, str]) -> bool:
    return "foxwq" in facts.get("AP", "")


def _komi_text(facts: Mapping[str, str]) -> str:
    return facts.get("KM") or facts.get("KO", "")  # the second is Cyberoro's and Sina's


def _rules(facts: Mapping[str, str]) -> str:
    return facts.get("RU", "").lower()


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _returns(lead: float) -> Returns:
    return float((lead > 0) - (lead < 0)), float((lead < 0) - (lead > 0))
