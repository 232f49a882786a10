"""Where a grid's cells lie in a picture, and the parts of it that no move changes.

A point is a complex number: x to the right, and y downwards. Nothing has an id, a class or a style, so any
number of pictures can share a page.
"""

import cmath
import math
from collections.abc import Iterable

from framework import Svg

from .grid import COLUMN, ROW, STEPS, Grid
from .looks import Look, Piece

PITCH = 40  # from a cell to the next in its row
SQUARE_MARGIN, HEXAGON_MARGIN = 42, 52  # from the centres of the outer cells to the end of the rim
FONT = 'font-family="Helvetica,Arial,sans-serif" text-anchor="middle"'
SQUARE = "m-20-20h40v40h-40z"
HEXAGON = "m0-23.1l20 11.55v23.1l-20 11.55-20-11.55v-23.1z"


def xy(point: complex) -> str:
    return f"{round(point.real, 1):g} {round(point.imag, 1):g}"


def unit(vector: complex) -> complex:
    return cmath.rect(1, cmath.phase(vector))


def circle(centre: complex, radius: float, attributes: str = "") -> str:
    x, y = xy(centre).split()
    return f'<circle cx="{x}" cy="{y}" r="{radius:g}"{attributes and " "}{attributes}/>'


def box(centre: complex, width: float, height: float, radius: float, attributes: str) -> str:
    x, y = xy(centre - complex(width, height) / 2).split()
    return f'<rect x="{x}" y="{y}" width="{width:g}" height="{height:g}" rx="{radius:g}" {attributes}/>'


def text(centre: complex, words: str, size: float, attributes: str = "") -> str:
    """Converters disagree on `dominant-baseline`, so the baseline is placed by hand."""
    x, y = xy(centre + 0.35j * size).split()
    opening = f'<text x="{x}" y="{y}" font-size="{size:g}"{attributes and " "}{attributes}>'
    return f"{opening}{Svg.escaped(words)}</text>"


def paint(piece: Piece) -> str:
    return f'fill="{piece.fill}" stroke="{piece.outline}" stroke-width="{piece.outline_width:g}"'


def outline(piece: Piece, centre: complex, attributes: str = "") -> str:
    """The piece as one element, which takes its `paint` from `attributes` or from its group."""
    if not piece.shape:
        return circle(centre, piece.radius, attributes)
    return f'<path transform="translate({xy(centre)})" d="{piece.shape}"{attributes and " "}{attributes}/>'


class Canvas:
    """The picture of an empty `grid` with this `look`."""

    def __init__(self, grid: Grid, look: Look, first_row_on_top: bool, has_row_numbers: bool) -> None:
        self.grid, self.look = grid, look
        self._up = PITCH * complex(grid.slant / 2, math.sqrt(3) / 2 if grid.slant else 1)
        self._up = self._up if first_row_on_top else self._up.conjugate()
        self._margin = HEXAGON_MARGIN if grid.slant else SQUARE_MARGIN
        points = {cell: self._offset(*divmod(cell, grid.columns)) for cell in grid.cells}
        xs, ys = [point.real for point in points.values()], [point.imag for point in points.values()]
        self._origin = complex(self._margin - min(xs), self._margin - min(ys))
        self.centres = {cell: self._origin + point for cell, point in points.items()}
        self.width, self.height = (max(own) - min(own) + 2 * self._margin for own in (xs, ys))
        # The rim beyond the last row has no coordinates, which leaves room for a remark.
        last_row = grid.cells[-1] // grid.columns
        ends = [point for cell, point in self.centres.items() if cell // grid.columns == last_row]
        self.remark_at = (ends[0] + ends[-1]) / 2 + (self._margin - 11) * (1j if first_row_on_top else -1j)
        self.board = f"<g>{''.join([*self._rim(), *self._cells(), *self._coordinates(has_row_numbers)])}</g>"

    def tiles(self, cells: Iterable[int], attributes: str) -> str:
        """One element that covers these cells."""
        shape = HEXAGON if self.grid.slant else SQUARE
        return f'<path d="{"".join(f"M{xy(self.centres[cell])}{shape}" for cell in cells)}" {attributes}/>'

    def _offset(self, row: float, column: float) -> complex:
        return row * self._up + column * PITCH

    def _rim(self) -> list[str]:
        look, margin = self.look, self._margin
        if not (self.grid.slant or look.edges):
            return [f'<rect width="{self.width:g}" height="{self.height:g}" rx="10" fill="{look.rim}"/>']
        corners = self._corners()
        rim = [
            f'<path d="M{" ".join(map(xy, corners))}z" fill="{look.rim}" stroke="{look.rim}" '
            f'stroke-width="{2 * margin}" stroke-linejoin="round"/>'
        ]
        if not look.edges or len(corners) < 3:
            return rim
        is_clockwise = self._up.imag > 0
        sides = list(zip(corners, [*corners[1:], corners[0]], strict=True))
        outwards = [unit(end - start) * (-1j if is_clockwise else 1j) for start, end in sides]
        arc = f"A{margin} {margin} 0 0 {is_clockwise:d}"
        for index, (start, end) in enumerate(sides):  # each side's colour reaches half way round its corners
            before, own, after = (margin * outwards[(index + near) % len(sides)] for near in (-1, 0, 1))
            rim.append(
                f'<path d="M{xy(start)} {xy(start + margin * unit(before + own))}'
                f"{arc} {xy(start + own)}L{xy(end + own)}{arc} {xy(end + margin * unit(own + after))}"
                f'L{xy(end)}z" fill="{look.edges[index % len(look.edges)]}"/>'
            )
        return rim

    def _corners(self) -> list[complex]:
        """The convex hull of the cells (Andrew 1979), from the first cell along its row."""
        places = [divmod(cell, self.grid.columns) for cell in self.grid.cells]
        corners: list[tuple[int, int]] = []
        for half in (places, places[::-1]):
            chain: list[tuple[int, int]] = []
            for row, column in half:
                while len(chain) > 1:
                    (row_a, column_a), (row_b, column_b) = chain[-2:]
                    if (column_b - column_a) * (row - row_a) > (row_b - row_a) * (column - column_a):
                        break
                    chain.pop()
                chain.append((row, column))
            corners += chain[:-1]
        return [self._origin + self._offset(*place) for place in corners or places]

    def _cells(self) -> list[str]:
        grid, look = self.grid, self.look
        lines = f'stroke="{look.lines or "none"}" stroke-width="1.2"'
        if look.cells == "holes":
            holes = [circle(centre, 16.5) for centre in self.centres.values()]
            return [f'<g fill="{look.board}" {lines}>', *holes, "</g>"]
        if look.cells == "intersections":
            stars = [circle(self.centres[cell], 3.6) for cell in self._star_points()]
            return [
                *([self.tiles(grid.cells, f'fill="{look.board}"')] if look.board != look.rim else []),
                f'<g fill="{look.lines}"><path d="{self._lines()}" {lines} stroke-linecap="round"/>',
                *stars,
                "</g>",
            ]
        tiles = [self.tiles(grid.cells, f'fill="{look.board}" {lines} stroke-linejoin="round"')]
        shaded = list(grid.cells_in(look.shaded))
        if look.is_chequered:  # hexagons need a period of three, so that no two dark ones touch
            period, lean = (3, grid.slant) if grid.slant else (2, 1)
            shaded += grid.unpack(grid.where(lambda row, column: (row - lean * column) % period == 0))
        return tiles + [self.tiles(shaded, f'fill="{look.shade}" {lines}')] * bool(shaded)

    def _lines(self) -> str:
        """A stroke for each unbroken run of cells. Squares have none along their diagonals."""
        grid, strokes = self.grid, []
        places = {divmod(cell, grid.columns): centre for cell, centre in self.centres.items()}
        for up, right in (STEPS[axis] for axis in (grid.axes if grid.slant else (ROW, COLUMN))):
            for (row, column), start in places.items():
                if (row - up, column - right) not in places:
                    while (row + up, column + right) in places:
                        row, column = row + up, column + right
                    strokes.append(f"M{xy(start)} {xy(places[row, column])}")
        return "".join(strokes)

    def _star_points(self) -> list[int]:
        side = self.grid.rows
        if self.grid.slant or side != self.grid.columns or len(self.grid.cells) < self.grid.size:
            return []
        inset, middle = (3 if side >= 13 else 2), [side // 2] * (side % 2)
        outer = [inset, side - 1 - inset] if side >= 8 else []
        lines = outer + middle if side > 15 else outer
        return sorted({row * side + column for own in (lines, middle) for row in own for column in own})

    def _coordinates(self, has_row_numbers: bool) -> list[str]:
        labels = []
        for (row, column), label in self.grid.labels().items():
            if has_row_numbers or row < 0:
                # Beside squares the labels move in from a whole step away, to the middle of the rim.
                place = (row, column) if self.grid.slant else (max(row, -0.78), max(column, -0.78))
                labels.append(text(self._origin + self._offset(*place), label, 13))
        return [f'<g {FONT} fill="{self.look.ink}">', *labels, "</g>"]
