"""The grid game with two barriers (Hu and Wellman 1998), as Bowling and Veloso used it."""

import numpy as np

from framework import CHANCE, EVERYONE, NOBODY, State
from framework.compiled import Functions, Pointer, Record, inline, layout

from .game import COLUMN_STEP, COMPASS, ROW_STEP, DiscountedGame, legal, split, toss

SIDE, STARTS, GOAL, PRIZE = 3, (6, 8), 1, 100.0  # cells count row by row from the top left
NORTH = COMPASS.index("north")

STATE = layout(cells=(np.int8, 2), targets=(np.int8, 2), at_barrier=(np.int8, 2))


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    state.cells[0], state.cells[1] = STARTS


@inline
def player(setup: Record, state: Record) -> int:
    if state.at_barrier[0] or state.at_barrier[1]:
        return CHANCE
    return NOBODY if state.cells[0] == GOAL or state.cells[1] == GOAL else EVERYONE


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    if player(setup, state) == CHANCE:  # a coin for each who tries a barrier
        mover = 0 if state.at_barrier[0] else 1
        state.at_barrier[mover] = False
        if action == 0:
            state.targets[mover] = state.cells[mover]
    else:
        for mover, move in enumerate(split(action, len(COMPASS))):
            cell = state.cells[mover]
            row, column = cell // SIDE + ROW_STEP[move], cell % SIDE + COLUMN_STEP[move]
            state.targets[mover] = row * SIDE + column if 0 <= row < SIDE and 0 <= column < SIDE else cell
            state.at_barrier[mover] = move == NORTH and cell in STARTS
    do_collide = state.targets[0] == state.targets[1] != GOAL
    if player(setup, state) != CHANCE and not do_collide:
        for mover in range(2):
            state.cells[mover] = state.targets[mover]
            if state.cells[mover] == GOAL:
                rewards[mover] += PRIZE


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return state.cells[0] * SIDE**2 + state.cells[1]


class GridGame(DiscountedGame):
    action_names = COMPASS
    state_layout = STATE
    functions = Functions(reset, player, legal, apply, outcomes=toss, key=key)

    def render(self, state: State) -> str:
        cells = self.view(state.position)["cells"].tolist()
        symbols = [
            "".join(name for name, own in zip("AB", cells, strict=True) if own == cell) or ".G"[cell == GOAL]
            for cell in range(SIDE**2)
        ]
        return "\n".join(" ".join(symbols[first : first + SIDE]) for first in range(0, SIDE**2, SIDE))
