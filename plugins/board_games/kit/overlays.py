"""What a picture shows over the pieces: a search's candidate moves, or a variation as numbered moves."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from framework import Action, Move, State

from .canvas import Canvas, box, circle, outline, paint, text, unit, xy
from .looks import INK, Piece

if TYPE_CHECKING:
    from .game import BoardGame

BEST = "#58d3f7"
# By the value that a move gives away against the best one.
COLOURS = ((0.03, "#6fd66f"), (0.08, "#b9e05a"), (0.16, "#f5e04e"), (0.32, "#f9a843"), (math.inf, "#f4736a"))
UNVALUED = "#cfd6de"
MOST_DISCS, MOST_ARROWS, MOST_DOTS = 10, 5, 20  # more would hide the board
FAINT_SHARE = 0.03  # of the most visits; among many moves, one with fewer is left out unless it is proven

Drawn = tuple[list[str], list[str]]  # elements, and remarks for the rim


def candidates(game: "BoardGame", canvas: Canvas, state: State, moves: Sequence[Move]) -> Drawn:
    """A disc with figures for each of the leading moves, and a dot for the others that were looked at."""
    best, pieces = moves[0], game.pieces(game.view(state.position))
    most = max(map(_weight, moves))
    top = best.value if best.value is not None else max(move.value or 0 for move in moves)
    least = FAINT_SHARE * most if len(moves) > MOST_DISCS else 0
    dots: list[str] = []
    arrows: list[str] = []
    discs: dict[int, str] = {}
    remarks: list[str] = []
    for rank, move in enumerate(moves):
        is_faint = _weight(move) < least and (move.visits or move.value is None) and move.proof is None
        if rank and (is_faint or not _figures(move)):
            continue
        cells = game.action_cells(state, move.action)
        points, colour = [canvas.centres[cell] for cell in cells], _colour(move, top) if rank else BEST
        if not cells:
            if rank < MOST_DISCS:
                figures = " / ".join(_figures(move))
                remarks.append(f"{move.name}{'' if rank else ' (best)'}: {figures}".rstrip(": "))
        elif len(cells) > 1:
            if len(arrows) < MOST_ARROWS:
                width = 3 + 3 * math.sqrt(_weight(move) / most if most else 1)
                taken = canvas.look.pieces.get(pieces.get(cells[-1], ""))  # shows as a ring round the figures
                ring, gap = (_blank(taken, points[-1]), 16.5) if taken else ("", 14)
                arrows.append(_arrow(points, colour, INK, width, gap, has_head=cells[0] in pieces))
                discs.setdefault(cells[-1], ring + _disc(points[-1], 14, move, colour))
        elif len(discs) < MOST_DISCS:
            discs[cells[0]] = _disc(points[0], 17.5, move, colour, is_square=canvas.look.cells == "holes")
        elif len(dots) < MOST_DOTS:
            dots.append(circle(points[0], 6, f'fill="{colour}" stroke="{INK}" stroke-width=".5"'))
    return [*dots, *reversed(arrows), *discs.values()], remarks


def numbered(game: "BoardGame", canvas: Canvas, state: State, variation: Sequence[Action]) -> Drawn:
    """As in a book: captured pieces stay, and a move on a cell that is taken becomes a remark."""
    arrows, stones, badges, remarks = [], [], [], []
    pieces = game.pieces(game.view(state.position))
    taken = {cell for cell, symbol in pieces.items() if symbol.isalnum()}
    for number, action in enumerate(variation, 1):
        before, state = state, game.step(state, action)
        symbol, cells = game.symbol_to_move(before), game.action_cells(before, action)
        side, points = canvas.look.side(symbol), [canvas.centres[cell] for cell in cells]
        is_moved = len(cells) > 1 and cells[0] in pieces
        pieces = game.pieces(game.view(state.position))
        if is_moved:
            fill = side.outline if side.fill == "none" else side.fill
            arrows.append(_arrow(points, fill, side.ink, 4.5, 0, has_head=True))
            place = points[-2] + 0.48 * (points[-1] - points[-2])
            badges.append(circle(place, 8, f'fill="{fill}" stroke="{side.ink}"'))
            badges.append(_number(place, number, 11, side.ink))
            taken -= {cells[0]}
        elif cells and taken.isdisjoint(cells):
            taken.update(cells)
            for cell, point in zip(cells, points, strict=True):
                piece = canvas.look.pieces.get(pieces.get(cell, symbol)) or side
                stones += [_blank(piece, point), _number(point, number, 17, piece.ink)]
        else:
            remarks.append(f"{number}: {game.action_name(before, action)}")
    return [*stones, *arrows, *badges], remarks


def _weight(move: Move) -> float:
    """A network has no visits, and only its policy ranks its moves."""
    return move.visits or move.share or 0


def _colour(move: Move, top: float) -> str:
    if move.proof:
        return COLOURS[0 if move.proof > 0 else -1][1]
    if move.value is None:
        return UNVALUED
    return next(colour for loss, colour in COLOURS if top - move.value < loss)


def _figures(move: Move) -> list[str]:
    """What the move is worth, and its visits."""
    figures = []
    if move.proof is not None:
        figures.append("win" if move.proof > 0 else "loss" if move.proof < 0 else "draw")
    elif move.value is not None:
        figures.append(_signed(move.value))
    elif move.at_most is not None:
        figures.append("\N{LESS-THAN OR EQUAL TO}" + _signed(move.at_most).replace("0.", "."))
    elif not move.visits and move.share:
        figures.append(f"{move.share:.0%}")
    if move.visits:
        figures.append(_short(move.visits))
    return figures


def _signed(value: float) -> str:
    return f"{value:+z.2f}".replace("-", "\N{MINUS SIGN}")


def _short(count: int) -> str:
    """In at most four letters, as in 950, 1.2k and 34M."""
    power = int(math.log10(count / 0.9995)) // 3
    scaled = count / 1000**power
    return f"{scaled:.{int(power > 0 and scaled < 9.95)}f}{' kMGT'[power]}".strip()


def _blank(piece: Piece, centre: complex) -> str:
    """For a number to stand on: a plain disc in the piece's colours, or its faint lines if it has no fill."""
    if piece.fill == "none":
        return outline(piece, centre, f'{paint(piece)} opacity=".3"')
    return circle(centre, piece.radius, paint(piece))


def _disc(centre: complex, radius: float, move: Move, colour: str, is_square: bool = False) -> str:
    """In a hole a disc of its colour would pass for a piece, so there it is square."""
    figures, size = _figures(move), round(0.64 * radius, 1)
    ring = 'stroke="#0b5fa5" stroke-width="2.4"' if colour == BEST else f'stroke="{INK}" stroke-width=".7"'
    parts = [box(centre, 2 * radius, 2 * radius, 5 if is_square else radius, f'fill="{colour}" {ring}')]
    if figures:
        parts.append(text(centre - 0.36j * size * (len(figures) - 1), figures[0], size, 'font-weight="bold"'))
    parts += [text(centre + 0.68j * size, visits, round(0.85 * size, 1)) for visits in figures[1:]]
    return f'<g fill="{INK}">{"".join(parts)}</g>'


def _arrow(points: list[complex], colour: str, casing: str, width: float, gap: float, has_head: bool) -> str:
    """Through the points, to `gap` short of the last. Without a head it joins the cells of one piece."""
    *way, end = points
    ahead = unit(end - way[-1])
    if has_head:
        way[0] += 6 * unit(points[1] - way[0])  # so that the piece stays in sight
    tip = end - gap * ahead
    base, wing = tip - (5 + width) * ahead, (3 + 0.8 * width) * 1j * ahead
    shaft = f"M{' '.join(map(xy, [*way, base if has_head else end]))}"
    head = f"M{xy(tip)} {xy(base + wing)} {xy(base - wing)}z"
    return "".join(
        f'<g stroke="{stroke}"><path d="{shaft}" fill="none" stroke-width="{width + extra:.1f}"/>'
        + (f'<path d="{head}" fill="{stroke}" stroke-width="{extra + 0.5:g}"/>' if has_head else "")
        + "</g>"
        for stroke, extra in ((casing, 1.4), (colour, 0))
    )


def _number(centre: complex, number: int, size: float, ink: str) -> str:
    return text(centre, str(number), size, f'font-weight="bold" fill="{ink}"')
