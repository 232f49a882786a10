"""The rules of thumb, and the playout that follows them.

The `guide` is a record of their tables. Its `chances` say how often a playout asks each rule, and its `lines`
are the board's first three, from the edge.
"""

from collections.abc import Sequence

import numpy as np

from framework.compiled import Array, Record, draw, inline, layout, new_record, signed, unsigned

from ..board_games import (
    Bits,
    Grid,
    bit,
    go_eyes,
    go_last_action,
    go_placements,
    go_try_move,
    load,
    neighbours_of,
    only_if,
    random_cell,
)
from .shapes import good_shapes, shape_fields
from .tactics import capturing, escaping, fighting, is_blunder, nakade

# In the order in which a playout asks them. The last two look at the whole board.
NAKADE, CAPTURE, ESCAPE, FIGHT, SHAPE, FAR_CAPTURE, ANY_MOVE = range(7)
DIE_BITS = 9  # one random word holds a die for each rule
SIDES = 2**DIE_BITS


def new_guide(grid: Grid, chances: Sequence[float]) -> Record:
    """`chances` has one for each rule but ANY_MOVE."""
    last, places = grid.rows - 1, np.ndindex(grid.rows, grid.columns)
    heights = [min(row, column, last - row, last - column) for row, column in places]
    lines = [grid.pack(cell for cell in grid.cells if heights[cell] == line) for line in range(3)]
    fields = {
        "chances": np.rint(SIDES * np.array([*chances, 1])).astype(int),
        "lines": np.array(lines),
        **shape_fields(grid),
    }
    return new_record(layout(**{name: (own.dtype, own.shape) for name, own in fields.items()}), **fields)


@inline
def suggested(setup: Record, state: Record, guide: Record, rule: int, focus: Bits, square: Bits) -> Bits:
    """The moves of a `rule`, for the groups and spaces in the `focus` or the shapes in the `square`."""
    if rule == NAKADE:
        return nakade(setup, state, focus)
    if rule in (CAPTURE, FAR_CAPTURE):
        return capturing(setup, state, focus if rule == CAPTURE else load(setup.board))
    if rule == ESCAPE:
        return escaping(setup, state, focus)
    if rule == FIGHT:
        return fighting(setup, state, focus)
    if rule == SHAPE:
        return good_shapes(setup, state, guide, square)
    return ~go_eyes(setup, state)


@inline
def last_focus(setup: Record, state: Record, guide: Record) -> tuple[Bits, Bits]:
    """The last stone with its four neighbours, and with all eight. Both are empty after a pass."""
    last = go_last_action(setup, state, 0)
    return bit(setup, last) | neighbours_of(setup, last), load(guide.square[unsigned(last)])


@inline
def play_move(setup: Record, state: Record, guide: Record, rng: Record, rewards: Array) -> int:
    """Plays at random among the moves of the first rule that has a sound one, or else passes."""
    (focus, square), untried = last_focus(setup, state, guide), go_placements(setup, state)
    rule, moves, dice = -1, only_if(untried, False), signed(draw(rng))
    while True:
        while not moves and rule < ANY_MOVE:
            rule += 1
            if dice >> DIE_BITS * rule & SIDES - 1 < guide.chances[unsigned(rule)]:
                moves = suggested(setup, state, guide, rule, focus, square) & untried
        action = random_cell(rng, moves) if moves else setup.size
        if not (moves and is_blunder(setup, state, action)) and go_try_move(setup, state, action, rewards):
            return action
        moves, untried = moves ^ bit(setup, action), untried ^ bit(setup, action)
