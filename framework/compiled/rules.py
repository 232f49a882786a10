"""The compiled rules interface: a table of function pointers that any compiled loop can call."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numba
import numpy as np

from ..base.errors import RulesError, UsageError
from ..environment import Environment, Position
from .jit import Array, Record, layout, new_record

Rule = Callable[..., Any]


class Functions(NamedTuple):
    """An environment's rules. Each is `@inline` and takes `(setup, state, ...)`.

    `setup` is a record of options, tables and scratch space, of which each thread has its own copy.
    `state` is a record too, changed in place. Output arguments are pointers.
    """

    reset: Rule
    """(setup, state, rng): fills a zeroed state with a start."""
    player: Rule
    """(setup, state) -> a player, CHANCE, EVERYONE, or NOBODY as soon as the game is decided."""
    legal: Rule
    """(setup, state, player, actions) -> count: writes the player's action ids."""
    apply: Rule
    """(setup, state, action, rewards, rng): moves, and adds to each player's reward.

    When EVERYONE moves, `action` has one digit per player in base `env.actions`, player 0's the lowest.
    """
    outcomes: Rule | None = None
    """(setup, state, actions, probabilities) -> count: writes what CHANCE may do."""
    key: Rule | None = None
    """(setup, state, player) -> the identity of what the player observes, in 64 bits."""
    observe: Rule | None = None
    """(setup, state, player, out): writes the whole flat observation."""
    heuristic: Rule | None = None
    """(setup, state, player) -> a guess at the player's remaining return, for depth-limited search."""
    playout: Rule | None = None
    """(setup, state, rewards, rng, actions, movers) -> count: a faster uniform playout to the end.

    It adds to the rewards and records at most `env.move_limit` moves. The state is of no use afterwards.
    """
    move_priority: Rule | None = None
    """(setup, state, action) -> how promising a legal move is. Alpha-beta tries the highest first."""


# What each pointer returns, and takes after (setup, state). A name with a star is an array of that type.
SIGNATURES = {
    "reset": ("void", ("stream",)),
    "player": ("int64", ()),
    "legal": ("int64", ("int64", "*int32")),
    "apply": ("void", ("int64", "*float64", "stream")),
    "outcomes": ("int64", ("*int32", "*float64")),
    "key": ("int64", ("int64",)),
    "observe": ("void", ("int64", "*float32")),
    "heuristic": ("float64", ("int64",)),
    "playout": ("int64", ("*float64", "stream", "*int32", "*int32")),
    "move_priority": ("float64", ("int64",)),
    # Only rules in plain Python have these two. Flat states are copied as bytes.
    "copy": ("void", ("*uint8",)),
    "is_cut": ("int64", ()),
}

# A function's field holds its address, or 0 if the environment has none.
TABLE = layout(
    **dict.fromkeys(SIGNATURES, np.intp),
    setup=np.intp,
    players=np.int64,
    actions=np.int64,
    move_limit=np.int64,
    discount=np.float64,
    state_bytes=np.int64,
    observation_size=np.int64,
)


class Rules(ABC):
    """An environment as compiled loops see it.

    `with env.rules as rules:` gives the calling thread's table, for the functions of `call`. Leaving the
    block raises a mistake that the rules made inside it.
    """

    flat = True  # whether a state's bytes are all of it, so that a checkpoint can hold it

    def __init__(self, env: Environment, state_bytes: int) -> None:
        if numba.config.DISABLE_JIT:
            raise UsageError(
                "Playout's loops cannot run without numba's compiler. Unset NUMBA_DISABLE_JIT. "
                "To find a mistake in compiled rules, run with checked=true, or call env.check_every_call()."
            )
        _check_facts(env)
        self.env = env
        self.playout_room = min(env.move_limit, env._playout_room)  # moves that a playout may record
        self.state_bytes = -(-state_bytes // 8) * 8  # so that every row of states is aligned

    def new_states(self, count: int) -> Array:
        """Room for flat states, one per row. Copy one to another with `call.copy`."""
        return np.zeros((count, self.state_bytes), np.uint8)

    def hand_over(self) -> None:  # noqa: B027
        """Called when a fact has changed, and the environment has dropped these rules."""

    @abstractmethod
    def store(self, position: Position, state: Array) -> None:
        """Put a position into a flat state."""

    @abstractmethod
    def fetch(self, state: Array) -> Position:
        """The position in a flat state."""

    @abstractmethod
    def __enter__(self) -> Record: ...

    @abstractmethod
    def __exit__(self, *failure: object) -> None: ...

    def _new_table(self, **addresses: int) -> Record:
        facts = {name: getattr(self.env, name) for name in ("players", "actions", "move_limit", "discount")}
        size = math.prod(self.env.observation_shape or [0])
        return new_record(TABLE, **facts, **addresses, state_bytes=self.state_bytes, observation_size=size)


def _check_facts(env: Environment) -> None:
    """Loops size their arrays by these."""
    for fact, least in (("players", 1), ("actions", 0), ("move_limit", 1)):
        if not (isinstance(value := getattr(env, fact), Integral) and least <= int(value) < 2**63):
            raise RulesError(f"{env.name}: `{fact}` is {value!r}. It must be a whole number from {least} up.")
    if not 0 <= env.discount <= 1:
        raise RulesError(f"{env.name}: its discount, {env.discount}, is not from 0 to 1.")
