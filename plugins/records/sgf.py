"""SGF files as archives have them: each game's main line, komi and result."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sgfmill.sgf import Sgf_game
from sgfmill.sgf_grammar import parse_sgf_game, tokenise

from framework import UsageError

from ..board_games.games.go import BLACK, WHITE

SGF_FOLDER = "sgf"  # in a run's folder
SGF_COLOURS = "bw"
DEFAULT_SIZE = 19
LARGEST_KOMI = 150  # some servers write 375 for 3.75, or 650 for 6.5
KOMI_SLACK = 2  # points of komi that are taken not to turn a resignation round
BROKEN = "the SGF is broken"
OPENING_NOTE = "Random opening moves: "  # in the game comment

CHARSET = re.compile(rb"\bCA\s*\[([\w-]+)\]")
SIZE = re.compile(rb"SZ\s*\[\s*(\d+)")
RESULT = re.compile(
    r"(?P<winner>[bw])(?:lack|hite)?\b\s*\+?\s*(?:(?P<margin>\d+(?:[.,]\d+)?)|(?P<forfeit>f))?"
)
DRAWS = ("0", "draw", "jigo")


class SgfGame(NamedTuple):
    size: int
    black: list[int]  # the cells of stones that were set up
    white: list[int]
    moves: list[tuple[int, int]]  # (colour, action)
    komi: float | None
    winner: int | None  # None for a draw, and if it is not known
    lead: float | None  # Black's after komi, if the game was counted
    opening: int  # how many of the first moves were drawn at random

    def returns(self, komi: float) -> tuple[float, float] | None:
        """Black's and White's had the game been played with this komi, or None if nobody can say."""
        gift = 0 if self.komi is None else self.komi - komi  # to Black
        if self.lead is not None:
            lead = self.lead + gift
        elif self.winner == BLACK and gift >= -KOMI_SLACK:
            lead = 1
        elif self.winner == WHITE and gift <= KOMI_SLACK:
            lead = -1
        else:
            return None
        return float((lead > 0) - (lead < 0)), float((lead < 0) - (lead > 0))


def read_sgf(path: Path, size: int | None = None) -> Iterator[SgfGame | str]:
    """Each game of a file, or why it cannot be used. With a `size`, games on other boards cannot."""
    text = path.read_bytes()
    sizes = [int(own) for own in SIZE.findall(text)]
    if sizes and size not in (None, DEFAULT_SIZE, *sizes):  # a hundred times quicker than parsing
        yield from map(_other_board, sizes)
        return
    if charset := CHARSET.search(text):  # in Shift JIS and GBK, half a character can look like ] or \
        with suppress(LookupError, UnicodeError):
            text = text.decode(charset[1].decode()).encode()
    start, is_lost = 0, False
    while (found := tokenise(text, start))[0]:
        piece, start = text[start : found[1]], found[1]
        if is_lost and not {("I", b"SZ"), ("I", b"GM"), ("I", b"FF")} & {*found[0]}:
            continue  # a variation of the broken game
        try:
            game, is_lost = _game(parse_sgf_game(piece), size), False
        except ValueError:
            game, is_lost = BROKEN, True
        yield game
    if not start:
        yield "the file holds no SGF"


def first_game(path: Path) -> SgfGame:
    try:
        game = next(read_sgf(path))
    except OSError as error:
        raise UsageError(error.strerror) from None
    if isinstance(game, str):
        raise UsageError(game)
    return game


def action_of(point: tuple[int, int] | None, size: int) -> int:
    """Of sgfmill's (row, column), or of its None for a pass."""
    return size * size if point is None else point[0] * size + point[1]


def describe_lead(lead: float) -> str:
    """Black's lead as SGF and GTP write a result."""
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def _game(tree: Any, wanted_size: int | None) -> SgfGame | str:
    facts = {name: values[0].decode("latin-1").strip().lower() for name, values in tree.sequence[0].items()}
    if facts.get("GM", "1") != "1":
        return "the game is not Go"
    columns, _, rows = facts.get("SZ", str(DEFAULT_SIZE)).partition(":")
    if int(columns) != int(rows or columns):
        return "the board is not square"
    if (size := int(columns)) != (wanted_size or size):
        return _other_board(size)
    tree.sequence[0]["SZ"] = [columns.encode()]

    stones: dict[tuple[int, int], int] = {}
    moves: list[tuple[int, int]] = []
    for node in Sgf_game.from_coarse_game_tree(tree, "latin-1").main_sequence_iter():
        if node.has_setup_stones():
            if moves:
                return "stones are added or removed during the game"
            black, white, empty = node.get_setup_stones()
            stones |= dict.fromkeys(black, BLACK) | dict.fromkeys(white, WHITE)
            stones = {point: colour for point, colour in stones.items() if point not in empty}
        colour, point = node.get_move()
        if colour:
            moves.append((SGF_COLOURS.index(colour), action_of(point, size)))
    black, white = (
        [action_of(point, size) for point in stones if stones[point] == own] for own in (BLACK, WHITE)
    )
    outcome = _outcome(facts.get("KM", ""), facts.get("RE", ""))
    opening = re.match(rf"{OPENING_NOTE}(\d{{1,4}})", facts.get("GC", ""), re.I)
    return SgfGame(size, black, white, moves, *outcome, int(opening[1]) if opening else 0)


def _outcome(komi_text: str, result: str) -> tuple[float | None, int | None, float | None]:
    """The komi, the winner and Black's lead."""
    komi = _number(komi_text)
    points = 2 if komi % 0.5 == 0.25 else 1  # the Chinese count in stones, and 3.75 of them are 7.5 points
    known_komi = points * komi if abs(komi) <= LARGEST_KOMI else None
    if result in DRAWS:
        return known_komi, None, 0.0
    if not (parts := RESULT.match(result)) or parts["forfeit"]:
        return known_komi, None, None
    winner, margin = SGF_COLOURS.index(parts["winner"]), points * _number(parts["margin"] or "")
    return known_komi, winner, (margin if winner == BLACK else -margin) if margin > 0 else None


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _other_board(size: int) -> str:
    return f"the board is {size}x{size}"
