"""What the two-player Markov games share."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from framework import Action, Options, State
from framework.compiled import CompiledEnvironment, Pointer, Record, inline, layout, new_record

COMPASS = ("north", "south", "east", "west")
ROW_STEP, COLUMN_STEP = (-1, 1, 0, 0, 0), (0, 0, 1, -1, 0)  # the fifth action stands still


class MarkovGame(CompiledEnvironment):
    players = 2
    simultaneous = True
    keyed = fixed_start = True
    action_names: Sequence[str]

    def action_name(self, state: State, action: Action) -> str:
        return self.action_names[action]


class DiscountedOptions(Options):
    discount: float = Field(gt=0, le=1)
    move_limit: int = Field(ge=1, le=1_000_000)


class DiscountedGame(MarkovGame):
    """A game of many moves, with chance, in which every action is always legal."""

    options: DiscountedOptions
    chance = True

    def __init__(self, options: DiscountedOptions) -> None:
        super().__init__(options)
        self.discount, self.move_limit = options.discount, options.move_limit
        self.actions = len(self.action_names)
        self.setup = new_record(layout(actions=(np.int64, 2)), actions=self.actions)


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    for action in range(setup.actions[mover]):
        actions[action] = action
    return setup.actions[mover]


@inline
def toss(setup: Record, state: Record, actions: Pointer, probabilities: Pointer) -> int:
    """A fair coin, showing 0 or 1."""
    for side in range(2):
        actions[side], probabilities[side] = side, 0.5
    return 2


@inline
def split(joint: int, actions: int) -> tuple[int, int]:
    """Each player's action."""
    return joint % actions, joint // actions
