"""The picture of a search's tree. It grows to the right, with the best moves on top."""

from collections.abc import Sequence

from .display import Svg
from .moves import Move

BOX_WIDTH, BOX_HEIGHT, GAP, ROW, MARGIN = 128, 34, 36, 40, 16
COLUMN = BOX_WIDTH + GAP
NAME_LETTERS = 14
THICKEST = 12  # the branch that has all the visits
INK, FAINT, ACCENT, BRANCH = "#1c2330", "#5a6373", "#1f62d0", "#b9c0cb"
FILLS = ("#ffffff", "#e9e6df")  # by level, so that two players' moves differ


def draw_tree(moves: Sequence[Move], depth: int, width: int) -> Svg:
    """The first `width` of the `moves`, and as many of each one's replies, down to `depth` moves."""
    branches: list[str] = []
    boxes: list[str] = []
    total, levels = max(1, sum(move.visits for move in moves)), 0

    def draw(siblings: Sequence[Move], level: int, left: int, row: int, is_principal: bool) -> int:
        """Draws them from this `row` on, with so many moves `left`. Returns the next free row."""
        nonlocal levels
        x, parent_y, levels = MARGIN + GAP + level * COLUMN, _middle(row), max(levels, level + 1)
        for index, move in enumerate(siblings[:width]):
            y, is_best = _middle(row), is_principal and index == 0
            start, thickness = x - GAP, 1 + THICKEST * move.visits / total
            branches.append(
                f'<path d="M{start} {parent_y}C{x - GAP // 2} {parent_y} {start} {y} {x} {y}" '
                f'stroke="{ACCENT if is_best else BRANCH}" stroke-width="{thickness:.1f}"/>'
            )
            boxes.append(_box(move, x, y, FILLS[level % 2], is_best))
            after = left - (move.action is not None)
            row = draw(move.replies, level + 1, after, row, is_best) if move.replies and after else row + 1
        return row

    known = [move for move in moves if move.visits or move.describe_value() or move.share] or moves
    height = draw(known, 0, depth, 0, True) * ROW + 2 * MARGIN
    extent = 2 * MARGIN + levels * COLUMN
    elements = [
        f'<rect width="{extent}" height="{height}" rx="8" fill="#f6f5f1"/>',
        '<g fill="none">',
        *branches[::-1],
        f'</g><circle cx="{MARGIN}" cy="{_middle(0)}" r="8" fill="{ACCENT}"/>',
        f'<g font-family="Helvetica,Arial,sans-serif" font-size="11" fill="{FAINT}">',
        *boxes,
        "</g>",
    ]
    return Svg.of(elements, extent, height, "The tree of a search")


def _middle(row: int) -> int:
    return MARGIN + row * ROW + ROW // 2


def _box(move: Move, x: int, y: int, fill: str, is_best: bool) -> str:
    name = move.name if len(move.name) <= NAME_LETTERS else move.name[: NAME_LETTERS - 1] + "…"
    visits = f"{move.visits:,}" if move.visits else ""
    return (
        f'<rect x="{x}" y="{y - BOX_HEIGHT // 2}" width="{BOX_WIDTH}" height="{BOX_HEIGHT}" rx="6" '
        f'fill="{fill}" stroke="{ACCENT if is_best else BRANCH}"/>'
        f'<text x="{x + 7}" y="{y - 2}" font-size="13" font-weight="bold" fill="{INK}">'
        f"{Svg.escaped(name)}</text>"
        f'<text x="{x + 7}" y="{y + 12}">{move.describe_value()}</text>'
        f'<text x="{x + BOX_WIDTH - 7}" y="{y + 12}" text-anchor="end">{visits}</text>'
    )
