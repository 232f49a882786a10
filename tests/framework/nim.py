"""A compiled Nim as text, so that tests can plant mistakes in it."""

import linecache

from framework import Options

SOURCE = """
import numpy as np
from framework import CHANCE, NOBODY
from framework.compiled import CompiledEnvironment, Functions, below, inline, layout, new_record

@inline
def reset(setup, state, rng):
    state.left = setup.counters

@inline
def player(setup, state):
    return state.turn if state.left > 0 else NOBODY

@inline
def legal(setup, state, mover, actions):
    count = min(3, state.left)
    for index in range(count):
        actions[index] = index
    return count

@inline
def tally(state, action):
    state.taken[state.turn, action] += 1

@inline
def apply(setup, state, action, rewards, rng):
    tally(state, action)
    state.left -= action + 1
    if state.left == 0:
        rewards[state.turn] += 1.0
        rewards[1 - state.turn] -= 1.0
    state.turn = 1 - state.turn

@inline
def key(setup, state, observer):
    return 2 * state.left + state.turn

class Nim(CompiledEnvironment):
    players, actions, move_limit = 2, 3, 100
    keyed = win_lose_draw = True
    functions = Functions(reset, player, legal, apply, key=key)
    state_layout = layout(left=np.int64, turn=np.int64, taken=(np.int8, (2, 3)))

    def __init__(self, options, counters=12):
        super().__init__(options)
        self.setup = new_record(layout(counters=np.int64), counters=counters)
"""


def nim(*edits, source=SOURCE, **options):
    """The game as if typed into a notebook's cell. Each edit is a pair of an old and a new text."""
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    file, scope = f"<nim {len(source)}>", {"__name__": "__main__"}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), scope)
    return scope["Nim"](Options(), **options)
