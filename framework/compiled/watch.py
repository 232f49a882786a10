"""The record in which guards find an environment's limits and note a mistake, and what the mistake means."""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from numba import from_dtype, types

from ..base import mistakes
from ..base.errors import RulesError
from ..environment import Environment
from .failures import read_failure
from .jit import Array, Record, layout, new_record
from .rules import SIGNATURES
from .streams import STREAM

WATCH = layout(
    mistake=np.int64,  # 0 until there is one
    rule=np.int64,  # its place in SIGNATURES
    number=np.int64,  # what was wrong
    total=np.float64,  # of wrong odds
    chance_moves=np.int64,  # in a row
    scratch=np.intp,  # the address of room for a list of actions, in which a gap shows
    seen=np.intp,  # and that of a flag for each action
    players=np.int64,
    actions=np.int64,
    move_limit=np.int64,
    observation_size=np.int64,
    chance=np.bool_,
    simultaneous=np.bool_,
)
LENGTHS = {
    "legal": "It may list at most env.actions moves",
    "outcomes": "It may list at most env.actions outcomes",
    "apply": "There is one reward for each of env.players",
    "observe": "The observation is flat, with the size of env.observation_shape",
    "playout": "It may record at most env.move_limit moves, and pay each of env.players",
}


class Mistake(IntEnum):
    FAILURE = 1  # an exception, or a check of `bounds`; the number is its address
    MOVER = 2
    ENDLESS_CHANCE = 3
    COUNT = 4
    ID = 5
    REPEATED_ID = 6
    GAP = 7
    REWARD = 8
    ODDS = 9
    OBSERVATION = 10
    NOT_FINITE = 11


def room_layout(setup: np.dtype[np.void]) -> np.dtype[np.void]:
    """What a table's `setup` points to. Rules without guards see only the first field."""
    return layout(setup=setup, watch=WATCH)


def new_watch(env: Environment, scratch: Array) -> Record:
    facts = {
        name: getattr(env, name) for name in ("players", "actions", "move_limit", "chance", "simultaneous")
    }
    size = math.prod(env.observation_shape) if env.observation_shape else 0
    return new_record(
        WATCH, **facts, observation_size=size, scratch=scratch[0].ctypes.data, seen=scratch[1].ctypes.data
    )


def numba_type(name: str) -> Any:
    """The type for a name in SIGNATURES."""
    if name == "stream":
        return from_dtype(STREAM)
    return types.CPointer(getattr(types, name[1:])) if name.startswith("*") else getattr(types, name)


def explain(env: Environment, watch: Record, thorough: bool) -> RulesError:
    """The error for the mistake in a watch. Only thorough guards know its line."""
    rule, number = list(SIGNATURES)[watch["rule"]], int(watch["number"])
    places: list[mistakes.Place] = []
    if watch["mistake"] == Mistake.FAILURE:
        problem, sites = read_failure(number, LENGTHS.get(rule, ""))
        places = [(site.file, site.line) for site in sites]
    elif watch["mistake"] == Mistake.COUNT and number == 0:
        problem = mistakes.no_action(rule)
    else:
        problem = {
            Mistake.MOVER: mistakes.wrong_mover(env, number),
            Mistake.ENDLESS_CHANCE: mistakes.endless_chance(),
            Mistake.COUNT: f"gives the count {number}, where `actions` is {env.actions}",
            Mistake.ID: mistakes.wrong_ids(env, f"the id {number}"),
            Mistake.REPEATED_ID: mistakes.wrong_ids(env, f"the id {number} twice"),
            Mistake.GAP: f"counts entry {number} of its list, but has not written it",
            Mistake.REWARD: f"gives player {number} a reward that is not finite",
            Mistake.ODDS: mistakes.wrong_odds(f"their sum is {watch['total']}"),
            Mistake.OBSERVATION: f"leaves entry {number} unwritten or not finite. Write zeros too",
            Mistake.NOT_FINITE: "gives a number that is not finite",
        }[watch["mistake"]]
    if not thorough:
        problem += ". To check every call, run with checked=true, or call env.check_every_call()"
    return mistakes.broken(env, rule, problem, places if thorough else ())
