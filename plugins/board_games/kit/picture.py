"""The picture of a state: the board, its pieces, the last move, an overlay, and the cells to click."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from textwrap import shorten
from typing import TYPE_CHECKING

from framework import Action, Move, State, Svg, UsageError

from .canvas import FONT, Canvas, box, circle, outline, paint, text
from .looks import INK
from .overlays import Drawn, candidates, numbered

if TYPE_CHECKING:
    from .game import BoardGame

LARGEST = 640  # pixels that a picture asks for
LAST_MOVE = 'fill="#f7d531" opacity=".55"'
REMARK_SIZE, REMARK_LETTER = 11, 6  # the size of its font, and the room for a letter


class Painter:
    """Draws the states of one game. Each element has a line, so that a viewer can store equal lines once."""

    def __init__(self, game: "BoardGame") -> None:
        self.game = game
        self.canvas = Canvas(game.grid, game.look, game.first_row_on_top, not game.pieces_fall)
        self._piece, self._hit_shapes = cache(self._new_piece), lru_cache(1)(self._new_hit_shapes)

    def svg(self, state: State, last: str | None, moves: Sequence[Move], variation: Sequence[Action]) -> Svg:
        game, canvas = self.game, self.canvas
        if not isinstance(last, str | None):
            raise UsageError(f"`last` is the name of a move, as action_name gives it, and not {last!r}.")
        pieces = game.pieces(game.view(state.position))
        under, over, remarks = self._last_move(last, pieces) if last else ([], [], [])
        overlay: Drawn = [], []
        if len(variation):
            overlay = numbered(game, canvas, state, variation)
        elif moves:
            overlay = candidates(game, canvas, state, moves)
        columns = range(game.grid.columns if game.pieces_fall else 0)
        landings = tuple(game.landing_cell(pieces, column) for column in columns)
        elements = [
            canvas.board,
            f'<g {FONT} stroke-linejoin="round" stroke-linecap="round">',
            *under,
            *self._pieces(state, pieces),
            *over,
            *overlay[0],
            *self._remark(", ".join(overlay[1] or remarks)),
            "</g>",
            self._hit_shapes(landings),
        ]
        scale = min(1, LARGEST / max(canvas.width, canvas.height))
        return Svg.of(elements, canvas.width, canvas.height, f"A board of {game.name}", scale)

    def _pieces(self, state: State, pieces: dict[int, str]) -> list[str]:
        look, elements = self.canvas.look, []
        cells_of = defaultdict(list)
        for cell in sorted(pieces):
            cells_of[pieces[cell]].append(cell)
        for symbol, cells in sorted(cells_of.items()):
            if symbol not in look.pieces:
                elements += self._lettered(state, symbol, cells)
            elif piece := look.pieces[symbol]:
                elements += [f"<g {paint(piece)}>", *(self._piece(symbol, cell) for cell in cells), "</g>"]
        return elements

    def _new_piece(self, symbol: str, cell: int) -> str:
        return outline(self.canvas.look.side(symbol), self.canvas.centres[cell])

    def _lettered(self, state: State, symbol: str, cells: list[int]) -> list[str]:
        """A symbol that the look does not know is written on its owner's piece, or on the bare cell."""
        look, owners, elements = self.canvas.look, self.game.owners(self.game.view(state.position)), []
        for cell in cells:
            centre, ink = self.canvas.centres[cell], INK
            if cell in owners:
                piece = look.side(owners[cell])
                elements.append(outline(piece, centre, paint(piece)))
                ink = piece.ink
            elements.append(text(centre, symbol, 20, f'font-weight="bold" fill="{ink}"'))
        return elements

    def _last_move(self, name: str, pieces: dict[int, str]) -> tuple[list[str], list[str], list[str]]:
        """What goes under the pieces and over them, and a remark for a move without cells."""
        game, canvas = self.game, self.canvas
        if game.pieces_fall and name in game.grid.letters:
            column = game.grid.letters.index(name)
            cells = [cell for cell in sorted(pieces) if cell % game.grid.columns == column][-1:]
        else:
            cells = list(game.grid.cells_in(name))
        if not cells:
            return [], [], [name]
        piece = canvas.look.pieces.get(pieces.get(cells[0], ""))
        if len(cells) == 1 and piece and not piece.shape and piece.fill != "none":
            ring = f'fill="none" stroke="{piece.ink}" stroke-width="2.4"'
            return [], [circle(canvas.centres[cells[0]], 7.5, ring)], []
        return [canvas.tiles(dict.fromkeys(cells), LAST_MOVE)], [], []

    def _remark(self, remark: str) -> list[str]:
        if not remark:
            return []
        centre = self.canvas.remark_at
        room = 2 * min(centre.real, self.canvas.width - centre.real) - 16
        remark = shorten(remark, int(room / REMARK_LETTER), placeholder=" \N{HORIZONTAL ELLIPSIS}")
        pill = box(centre, REMARK_LETTER * len(remark) + 14, 16, 8, f'fill="#fff" stroke="{INK}"')
        return [pill, text(centre, remark, REMARK_SIZE, f'fill="{INK}"')]

    def _new_hit_shapes(self, landings: tuple[int, ...]) -> str:
        """Where pieces fall, each cell stands for the one in which its column's next piece lands."""
        grid = self.game.grid
        shapes = [
            self.canvas.tiles([cell], f'data-cell="{landings[cell % grid.columns] if landings else cell}"')
            for cell in grid.cells
        ]
        return f'<g data-layer="cells" fill="none" pointer-events="all">{"".join(shapes)}</g>'
