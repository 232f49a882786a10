"""Littman's soccer (1994). A, player 0, scores on the left; B scores on the right."""

import numpy as np

from framework import CHANCE, EVERYONE, NOBODY, State
from framework.compiled import Functions, Pointer, Record, inline, layout

from .game import COLUMN_STEP, COMPASS, ROW_STEP, DiscountedGame, legal, split, toss

ACTIONS = (*COMPASS, "stand")
ROWS, COLUMNS = 4, 5
START_ROWS, START_COLUMNS = (1, 2), (3, 1)
GOAL_ROWS, GOAL_COLUMNS = (1, 2), (-1, COLUMNS)  # the columns by scorer
KICK_OFF, CHOOSING, ORDERING, SCORED = range(4)  # a coin gives the ball, and then says who moves first

STATE = layout(phase=np.int8, holder=np.int8, rows=(np.int8, 2), columns=(np.int8, 2), moves=(np.int8, 2))


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    state.rows[0], state.rows[1] = START_ROWS
    state.columns[0], state.columns[1] = START_COLUMNS


@inline
def player(setup: Record, state: Record) -> int:
    return (CHANCE, EVERYONE, CHANCE, NOBODY)[state.phase]


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    if state.phase == KICK_OFF:
        state.holder, state.phase = action, CHOOSING
    elif state.phase == CHOOSING:
        state.moves[0], state.moves[1] = split(action, len(ACTIONS))
        state.phase = ORDERING
    else:
        state.phase = CHOOSING
        for mover in (action, 1 - action):
            if state.phase != SCORED:
                _move(state, mover, rewards)


@inline
def _move(state: Record, mover: int, rewards: Pointer) -> None:
    other, move = 1 - mover, state.moves[mover]
    row, column = state.rows[mover] + ROW_STEP[move], state.columns[mover] + COLUMN_STEP[move]
    scores = state.holder == mover and row in GOAL_ROWS and column == GOAL_COLUMNS[mover]
    if row == state.rows[other] and column == state.columns[other]:
        state.holder = other
    elif scores or (0 <= row < ROWS and 0 <= column < COLUMNS):
        state.rows[mover], state.columns[mover] = row, column
    if scores:
        state.phase = SCORED
        rewards[mover] += 1.0
        rewards[other] -= 1.0


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    number = state.holder
    for mover in range(2):
        number = (number * ROWS + state.rows[mover]) * (COLUMNS + 2) + state.columns[mover] + 1
    return number


class Soccer(DiscountedGame):
    action_names = ACTIONS
    state_layout = STATE
    functions = Functions(reset, player, legal, apply, outcomes=toss, key=key)

    def render(self, state: State) -> str:
        """The player with the ball is the capital letter."""
        fields = self.view(state.position)
        pitch = [[edge, *"." * COLUMNS, edge] for edge in (" |"[row in GOAL_ROWS] for row in range(ROWS))]
        for mover, name in enumerate("ab"):
            pitch[fields["rows"][mover]][fields["columns"][mover] + 1] = (
                name.upper() if fields["holder"] == mover else name
            )
        return "\n".join(map(" ".join, pitch))
