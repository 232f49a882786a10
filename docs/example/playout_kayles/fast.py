import numpy as np

from framework import NOBODY
from framework.compiled import CompiledEnvironment, Functions, Pointer, Record, inline, layout, new_record

from . import game

hit = inline(game.hit)


@inline
def reset(setup: Record, state: Record, rng: Record) -> None:
    state.standing = (1 << setup.pins) - 1


@inline
def player(setup: Record, state: Record) -> int:
    return state.turn if state.standing else NOBODY


@inline
def legal(setup: Record, state: Record, mover: int, actions: Pointer) -> int:
    count = 0
    for action in range(2 * setup.pins):
        if state.standing & hit(action) == hit(action):
            actions[count] = action
            count += 1
    return count


@inline
def apply(setup: Record, state: Record, action: int, rewards: Pointer, rng: Record) -> None:
    state.standing ^= hit(action)
    if not state.standing:
        rewards[state.turn] += 1.0
        rewards[1 - state.turn] -= 1.0
    state.turn = 1 - state.turn


@inline
def key(setup: Record, state: Record, observer: int) -> int:
    return state.standing


class FastKayles(CompiledEnvironment, game.Kayles):
    """The rules come from `functions`; the options, the facts and the drawing are inherited."""

    functions = Functions(reset, player, legal, apply, key=key)
    state_layout = layout(standing=np.int64, turn=np.int8)

    def __init__(self, options: game.KaylesOptions) -> None:
        super().__init__(options)
        self.setup = new_record(layout(pins=np.int64), pins=options.pins)
