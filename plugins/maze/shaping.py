"""What training adds to the task's reward. conf/env/maze.yaml explains each price."""

import math

from framework.compiled import Array, Record, inline

from .grid import COLUMN_STEP, RIGHT, ROW_STEP, VISITS, far_line, from_centre, is_unseen, pull


@inline
def appraise(setup: Record, cells: Array, row: int, column: int, action: int) -> tuple[int, float]:
    """How many cells `action` is about to reveal by arriving on a cell, and what shaping pays for them.

    It counts the cells, the pairs of neighbours and the 2x2 squares that the unseen area loses. That area's
    edge is 4 cells - 2 pairs. Its islands, less their holes, are cells - pairs + squares (the Euler number).
    """
    side, sight = setup.side, setup.sight
    first, along, outwards = far_line(setup, row, column, action)
    across, ahead = (row, column) if action <= RIGHT else (column, row)
    ahead += sight if outwards > 0 else -sight
    has_beyond = 0 < ahead < side - 1
    outwards *= has_beyond

    # From the cell before the line to the one after. A cell is `deep` if it and the one beyond are unseen.
    gain = pairs = squares = offsets = 0
    was_unseen = across > sight and is_unseen(cells, first - along)
    was_deep = was_unseen and has_beyond and is_unseen(cells, first - along + outwards)
    for offset in range(2 * sight + 1):
        unseen = is_unseen(cells, first + offset * along)
        deep = unseen & has_beyond & is_unseen(cells, first + offset * along + outwards)
        gain += unseen
        offsets += offset * unseen
        pairs += (unseen & was_unseen) + deep
        squares += deep & was_deep
        was_unseen, was_deep = unseen, deep
    if not gain:
        return 0, 0.0
    after = first + (2 * sight + 1) * along
    if across < side - 1 - sight:
        pairs += was_unseen & is_unseen(cells, after)
        squares += was_deep & is_unseen(cells, after) & is_unseen(cells, after + outwards)
    return gain, (
        setup.edge_cost * (4 * gain - 2 * pairs)
        + setup.island_cost * (gain - pairs + squares)
        + setup.outer_bonus * gain * from_centre(setup, ahead, across - sight + offsets / gain)
    )


@inline
def guidance(setup: Record, state: Record, action: int) -> float:
    """What shaping pays for the direction of the move about to be made.

    An agent that is lost may have its next gain beyond the discount's horizon, so all its moves look alike.
    """
    down, right = ROW_STEP[action], COLUMN_STEP[action]
    pull_down, pull_right = pull(setup, state)
    visits = state.cells[(state.row + down) * setup.side + state.column + right, VISITS]
    approach = down * pull_down + right * pull_right
    return setup.approach_bonus * approach - setup.revisit_cost * math.log1p(visits)
