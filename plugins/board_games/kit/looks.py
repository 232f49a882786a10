"""How a board and its pieces look. A cell is 40 units wide, and a shape is an SVG path around (0, 0)."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

INK = "#222428"
PAWN = (
    "M-11 15v-2.5c0-3.5 6-4 7.5-13.5h-3.5v-2.5l4-1.8a6 6 0 1 1 6 0l4 1.8v2.5h-3.5"
    "c1.5 9.5 7.5 10 7.5 13.5v2.5z"
)
QUEEN = (
    "M-9 9l-4.5-14a2.2 2.2 0 1 1 1.5-.6l5.5 7.6 .7-12a2.2 2.2 0 1 1 1.7-.3L0 1l4.1-11.3"
    "a2.2 2.2 0 1 1 1.7.3l.7 12L12-5.6a2.2 2.2 0 1 1 1.5.6L9 9zM-9 9l-2 6h22l-2-6z"
)
CROSS = "M-10-10l20 20m0-20l-20 20"


class Piece(NamedTuple):
    """A disc of some `radius`, or else a `shape`. The `name` of X and of O is that of their side."""

    name: str
    fill: str
    outline: str
    shape: str = ""
    radius: float = 17
    outline_width: float = 1.2
    ink: str = "#fff"  # of a number or a mark on it


BLACK_STONE = Piece("Black", INK, "#0c0d0f")
WHITE_STONE = Piece("White", "#fbfaf6", "#55524b", ink=INK)


class Look(NamedTuple):
    """The colours of a board, and the piece for each symbol of the text. None draws nothing.

    `cells` are tiles (squares or hexagons, as the grid is), the intersections of lines, or holes in a frame.
    """

    cells: Literal["tiles", "intersections", "holes"] = "tiles"
    board: str = "#e9d3a3"
    shade: str = "#c09a70"  # of the dark tiles
    is_chequered: bool = False
    shaded: str = ""  # the names of further dark tiles, as in "a1 e5"
    lines: str = "#8c7345"
    rim: str = "#d3b577"
    ink: str = "#54421f"  # of the coordinates
    edges: tuple[str, ...] = ()  # of the rim's sides in turn, from the first row's
    pieces: Mapping[str, Piece | None] = {"X": BLACK_STONE, "O": WHITE_STONE}

    def with_pieces(self, pieces: Mapping[str, Piece | None]) -> "Look":
        """This look with more pieces, or with others for some symbols."""
        return self._replace(pieces={**self.pieces, **pieces})

    def shaped(self, shape: str) -> "Look":
        """This look with the pieces of both sides in one shape, such as PAWN."""
        return self.with_pieces({symbol: self.side(symbol)._replace(shape=shape) for symbol in "XO"})

    def white_first(self) -> "Look":
        """This look with the pieces of the two sides exchanged."""
        return self.with_pieces({"X": self.side("O"), "O": self.side("X")})

    def side(self, symbol: str) -> Piece:
        """The piece of X or of O."""
        return self.pieces.get(symbol) or (BLACK_STONE if symbol == "X" else WHITE_STONE)


GOBAN = Look("intersections", board="#e3bb6e", lines="#5b4420", rim="#e3bb6e").with_pieces(
    {"X": BLACK_STONE._replace(radius=19), "O": WHITE_STONE._replace(radius=19)}
)
CHEQUERED = Look(board="#eedcb9", is_chequered=True, lines="", rim="#6d4f35", ink="#f3e6cc").white_first()
FELT = Look(board="#2c8a57", lines="#175636", rim="#1d4a33", ink="#d5ebdd")
FRAME = Look("holes", board="#e8eefa", lines="#1b4396", rim="#2a5cc4", ink="#e8eefa").with_pieces(
    {
        "X": Piece("Red", "#e5403a", "#b22722", radius=15, outline_width=3),
        "O": Piece("Yellow", "#fad038", "#d5a312", radius=15, outline_width=3, ink=INK),
    }
)
PAPER = Look(board="#fdfcf8", lines="#9b978c", rim="#ebe8df", ink="#6b675d").with_pieces(
    {
        "X": Piece("X", "none", "#d2423a", CROSS, outline_width=4.5, ink=INK),
        "O": Piece("O", "none", "#2a69c4", radius=11.5, outline_width=4.5, ink=INK),
    }
)
