"""The rules of thumb as priors: a logit for each move of a position.

The weights started from those of Baudiš's michi, with ten of its virtual wins or losses as a logit of 1.
"""

import numpy as np

from framework.compiled import Array, Record, inline, unsigned

from ..board_games import (
    Bits,
    bit,
    count,
    empty_cells,
    go_areas,
    go_beside,
    go_eyes,
    go_groups_at,
    go_last_action,
    go_placements,
    go_with_komi,
    load,
    lowest,
)
from .policy import ESCAPE, SHAPE, last_focus, suggested
from .tactics import is_blunder

ANYWHERE, AT_LAST_MOVE, SEVERAL_IN_ATARI = range(3)
# By those places, and by rule: nakade, capture, escape, fight, shape. They add up.
RULE_WEIGHTS = np.array([[1.5, 1.0, 1.0, 0.5, 1.0], [0.5, 0.5, 0.5, 0.5, 0.6], [0.0, 1.5, 1.5, 0.0, 0.0]])
NEARNESS = (0.15, 0.3, 0.2)  # within 1, 2 and 3 steps of the last move, where a group is one step
OPEN_LINES = (-2.0, -1.0, 1.0)  # on the first three lines, with no stone within two steps
BLUNDER, VAIN_ESCAPE, OWN_EYE, PASS, WINNING_PASS = -2.0, -1.5, -4.0, -4.0, 20.0


@inline
def write_logits(setup: Record, state: Record, guide: Record, logits: Array) -> None:
    own, other, empty = load(state.own), load(state.other), empty_cells(setup, state)
    logits[:] = 0.0
    for place in range(len(RULE_WEIGHTS)):
        focus = square = load(setup.board)
        if place == AT_LAST_MOVE:
            focus, square = last_focus(setup, state, guide)
        elif place == SEVERAL_IN_ATARI:
            focus = load(state.atari) & (own & go_beside(setup, own) | other & go_beside(setup, other))
        for rule in range(SHAPE + 1):
            if RULE_WEIGHTS[place, rule]:
                moves = suggested(setup, state, guide, rule, focus, square)
                _add(setup, logits, moves, RULE_WEIGHTS[place, rule])
                if rule == ESCAPE and place == ANYWHERE:
                    _add(
                        setup, logits, go_beside(setup, own & load(state.atari)) & ~moves & empty, VAIN_ESCAPE
                    )

    near = bit(setup, go_last_action(setup, state, 0))
    for weight in NEARNESS:
        near |= go_groups_at(setup, state, near, own) | go_groups_at(setup, state, near, other)
        near |= go_beside(setup, near) & load(setup.board)
        _add(setup, logits, near & empty, weight)

    crowded = go_beside(setup, own | other) & empty
    open_cells = empty & ~(crowded | go_beside(setup, crowded))
    for line, weight in enumerate(OPEN_LINES):
        _add(setup, logits, open_cells & load(guide.lines[line]), weight)

    _add(setup, logits, go_eyes(setup, state), OWN_EYE)
    moves = go_placements(setup, state)
    while moves:
        cell = lowest(moves)
        moves ^= bit(setup, cell)
        logits[unsigned(cell)] += BLUNDER * is_blunder(setup, state, cell)
    logits[setup.size] = WINNING_PASS if state.passes and _is_ahead(setup, state) else PASS


@inline
def _is_ahead(setup: Record, state: Record) -> bool:
    own, other = go_areas(setup, state)
    return go_with_komi(setup, state.colour, count(own) - count(other)) > 0


@inline
def _add(setup: Record, logits: Array, cells: Bits, weight: float) -> None:
    while cells:
        logits[unsigned(lowest(cells))] += weight
        cells ^= bit(setup, lowest(cells))
