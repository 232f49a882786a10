"""The factory: two robots share one dispenser of bars, and get in each other's way when both reach for it."""

import numpy as np

from framework import CHANCE, EVERYONE, State
from framework.compiled import Functions, Pointer, Record, inline, layout

from .game import DiscountedGame, legal, split, toss

ACTIONS = ("pick", "deliver", "wait")
PICK, DELIVER, WAIT = range(len(ACTIONS))
EFFORT, PRICE = 1.0, 4.0
DISPENSER, NO_ONE = 2, -1  # the robots are holders 0 and 1

STATE = layout(holds=(np.int8, 3), hopeful=np.int8)  # the hopeful holder gets a bar if the coin shows 1


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    state.holds[DISPENSER], state.hopeful = True, NO_ONE


@inline
def player(setup: Record, state: Record) -> int:
    return EVERYONE if state.hopeful == NO_ONE else CHANCE


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    if state.hopeful != NO_ONE:
        if action == 1:
            state.holds[DISPENSER] = False
            state.holds[state.hopeful] = True
        state.hopeful = NO_ONE
        return
    choices = split(action, len(ACTIONS))
    for robot in range(2):
        if choices[robot] != WAIT:
            rewards[robot] -= EFFORT
        if choices[robot] == DELIVER and state.holds[robot]:
            rewards[robot] += PRICE
            state.holds[robot] = False
        if choices[robot] == PICK and choices[1 - robot] != PICK and not state.holds[robot]:
            state.hopeful = robot
    if not state.holds[DISPENSER]:
        state.hopeful = DISPENSER


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return 4 * state.holds[0] + 2 * state.holds[1] + state.holds[DISPENSER]


class BarFactory(DiscountedGame):
    action_names = ACTIONS
    state_layout = STATE
    functions = Functions(reset, player, legal, apply, outcomes=toss, key=key)

    def render(self, state: State) -> str:
        holders = zip(("robot 0", "robot 1", "dispenser"), self.view(state.position)["holds"], strict=True)
        return "\n".join(f"{name:<10}[{'===' if holds else '   '}]" for name, holds in holders)
