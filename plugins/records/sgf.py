"""SGF files as servers and archives have them: each game's stones, moves and facts."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from sgfmill.common import format_vertex
from sgfmill.sgf_properties import Presenter, interpret_go_point

from framework import UsageError

from ..board_games import BLACK, WHITE
from .handicap import fixed_handicap, most_fixed_handicap
from .remarks import Remark
from .sgf_nodes import MainLine, Node, in_utf8, main_lines

SGF_FOLDER = "sgf"  # in a run's folder
SGF_COLOURS = "bw"
DEFAULT_SIZE, LARGEST_SIZE = 19, 25
BROKEN, ILLEGAL = "the SGF is broken", "a move is illegal"
OPENING_NOTE = "Random opening moves: "  # in the game comment

FACTS = {"GM", "SZ", "KM", "KO", "HA", "RU", "RE", "DT", "AP", "US", "GC"}
MOVES = {"B": BLACK, "W": WHITE}
SET_UP = {"AB": BLACK, "AW": WHITE, "AE": None}
SIZE = re.compile(rb"SZ\s*\[\s*(\d{1,4})")

Edit = dict[int, int | None]  # for some cells, the colour of their stone or None


class SgfGame(NamedTuple):
    size: int
    black: list[int]  # the cells of stones that were set up before the first move
    white: list[int]
    moves: list[tuple[int, int]]  # (colour, action)
    edits: dict[int, Edit]  # what was set up later, by the number of moves before it
    flaw: Remark | None  # why the moves stop before the record does
    facts: dict[str, str]  # the text of each property in FACTS that the game has
    remarks: list[Remark]  # what was guessed

    @property
    def free_handicap(self) -> int:
        """How many of the first moves are handicap stones: some servers record those as a run of Black's."""
        run = len([*takewhile(lambda move: move[0] == BLACK and move[1] != self.size**2, self.moves)])
        return run if run > 1 else 0

    @property
    def handicap(self) -> int:
        return 0 if self.white else len(self.black) + self.free_handicap

    @property
    def opening(self) -> int:
        """How many of the first moves were drawn at random."""
        note = re.match(rf"{OPENING_NOTE}(\d{{1,4}})", self.facts.get("GC", ""), re.I)
        return int(note[1]) if note else 0

    def describe_move(self, index: int) -> str:
        colour, action = self.moves[index]
        point = None if action == self.size**2 else divmod(action, self.size)
        return f"move {index + 1}, {SGF_COLOURS[colour].upper()} {format_vertex(point).lower()}"


def read_sgf(path: Path, size: int | None = None) -> Iterator[SgfGame | Remark]:
    """Each game of the file at `path`, or why it is of no use, as when its board has not this `size`."""
    text = in_utf8(path.read_bytes())
    sizes = [int(own) for own in SIZE.findall(text)]
    if sizes and size not in (None, DEFAULT_SIZE, *sizes):  # a hundred times quicker than parsing
        yield from map(_other_board, sizes)
        return
    is_empty = True
    for line in main_lines(text):
        is_empty = False
        try:
            yield _game(line, size)
        except ValueError:
            yield Remark(BROKEN, "its size or the stones that it sets up cannot be read")
    if is_empty and b"(\0" in text:
        yield Remark("the file is in UTF-32, or in UTF-16 without a byte-order mark: save it as UTF-8")
    elif is_empty:
        yield Remark("the file holds no SGF")


def first_game(path: Path) -> SgfGame:
    try:
        game = next(read_sgf(path))
    except OSError as error:
        raise UsageError(error.strerror) from None
    if isinstance(game, Remark):
        raise UsageError(str(game))
    return game


def action_of(point: tuple[int, int] | None, size: int) -> int:
    """Of sgfmill's (row, column), or of its None for a pass."""
    return size * size if point is None else point[0] * size + point[1]


def describe_lead(lead: float) -> str:
    """Black's lead as SGF and GTP write a result."""
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def _game(line: MainLine, wanted_size: int | None) -> SgfGame | Remark:
    if not (line.is_whole or any(node.keys() & {"SZ", *MOVES} for node in line.nodes)):
        return Remark(BROKEN, "before its size")
    facts = _facts(line.nodes)
    if facts.get("GM", "1") != "1":
        return Remark("the game is not Go")
    columns, _, rows = facts.get("SZ", str(DEFAULT_SIZE)).partition(":")
    if int(columns) != int(rows or columns):
        return Remark("the board is not square")
    if (size := int(columns)) != (wanted_size or size) or not 0 < size <= LARGEST_SIZE:
        return _other_board(size)

    moves, edits, flaw = _play(line, size)
    stones, remarks = edits.pop(0, {}), []
    handicap = int(facts["HA"]) if re.fullmatch("[2-9]", facts.get("HA", "")) else 0
    if not stones and moves and moves[0][0] == WHITE and 0 < handicap <= most_fixed_handicap(size):
        stones = dict.fromkeys(fixed_handicap(size, handicap), BLACK)
        remarks = [Remark("the handicap stones are missing, and are put on the usual points")]
    black, white = ([cell for cell in stones if stones[cell] == own] for own in (BLACK, WHITE))
    return SgfGame(size, black, white, moves, edits, flaw, facts, remarks)


def _facts(nodes: list[Node]) -> dict[str, str]:
    """They may stand in any node, and the first that is not empty holds. Fox names two programs in AP."""
    facts: dict[str, str] = {}
    for node in nodes:
        for name in node.keys() & FACTS - facts.keys():
            if text := b" ".join(node[name] if name == "AP" else node[name][:1]).strip():
                facts[name] = text.decode(errors="replace")
    return facts


def _play(line: MainLine, size: int) -> tuple[list[tuple[int, int]], dict[int, Edit], Remark | None]:
    """The moves, the edits between them, and why they stop early."""
    moves: list[tuple[int, int]] = []
    edits: dict[int, Edit] = {}
    presenter = Presenter(size, "ascii")
    for node in line.nodes:
        for name, colour in SET_UP.items():
            if values := [*filter(None, map(_coordinates, node.get(name, ())))]:
                try:
                    cells = [action_of(point, size) for point in presenter.interpret(name, values)]
                except ValueError:
                    if not moves:
                        raise
                    return moves, edits, Remark(BROKEN, f"after move {len(moves)}")
                edits.setdefault(len(moves), {}).update(dict.fromkeys(cells, colour))
        for name in filter(MOVES.__contains__, node):
            for value in map(_coordinates, node[name]):
                try:
                    point = None if value == b"pass" else interpret_go_point(value, size)
                except ValueError:
                    written = f"move {len(moves) + 1}, {name}[{value.decode(errors='replace')}]"
                    return moves, edits, Remark("a move is off the board", written)
                moves.append((MOVES[name], action_of(point, size)))
    return moves, edits, None if line.is_whole else Remark(BROKEN, f"after move {len(moves)}")


def _coordinates(value: bytes) -> bytes:
    """Capitals are for boards that are larger than ours."""
    return b"".join(value.split()).lower()


def _other_board(size: int) -> Remark:
    return Remark(f"the board is {size}x{size}")
