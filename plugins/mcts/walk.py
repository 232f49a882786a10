"""One simulated episode from the root: its state and its rewards."""

import math
from typing import NamedTuple

import numpy as np

from framework import CHANCE, NOBODY, Environment, State
from framework.compiled import (
    Array,
    Record,
    call,
    inline,
    layout,
    mix,
    new_record,
    new_stream,
    signed,
    unsigned,
)

NEGLIGIBLE = 1e-6  # a walk ends once the discount has shrunk rewards to this
RECORDED = 1024  # the first moves of a generic playout

WALK = layout(
    mover=np.int64,  # at the leaf; NOBODY once the walk is over
    root_moves=np.int64,  # made before the root
    horizon=np.int64,  # moves that a walk may make
    moves_left=np.int64,
    weight=np.float64,  # what a reward is now worth at the root
    recorded=np.int64,  # moves of the last playout
    chance=np.bool_,
    noisy=np.bool_,
    has_playout=np.bool_,
    plays_fast=np.bool_,
)


class Walk(NamedTuple):
    at: Record
    rng: Record
    root: Array
    state: Array
    spare: Array
    rewards: Array  # per player; each counts `at.weight` at the root
    banked: Array  # per player: earlier rewards, already discounted
    listed: Array  # scratch space for the rules, as are the probabilities
    probabilities: Array
    logits: Array  # by action, of the priors at the leaf; zeros unless a part writes them
    played: Array  # the moves of the last playout, and who made them
    movers: Array


def new_walk(env: Environment) -> Walk:
    with env.rules as rules:
        has_playout = bool(rules["playout"])
    recorded = env.move_limit if has_playout else RECORDED
    root, state, spare = env.rules.new_states(3)
    return Walk(
        at=new_record(WALK, chance=env.chance, noisy=env.noisy, has_playout=has_playout),
        rng=new_stream(0),
        root=root,
        state=state,
        spare=spare,
        rewards=np.zeros(env.players),
        banked=np.zeros(env.players),
        listed=np.zeros(env.actions, np.int32),
        probabilities=np.zeros(env.actions),
        logits=np.zeros(env.actions, np.float32),
        played=np.empty(recorded, np.int32),
        movers=np.empty(recorded, np.int32),
    )


def set_root(walk: Walk, env: Environment, state: State, seed: int) -> None:
    env.rules.store(state.position, walk.root)
    prepare(walk, env, state.moves, seed % 2**64)


def prepare(walk: Walk, env: Environment, moves: int | Array, seed: int | Array) -> None:
    """Sets all but the root state, for one walk or for a stack of them."""
    horizon = env.move_limit - moves
    if env.discount < 1:
        horizon = np.minimum(horizon, math.ceil(math.log(NEGLIGIBLE, max(env.discount, NEGLIGIBLE))))
    walk.at["horizon"], walk.at["root_moves"] = horizon, moves
    # A fast playout sums its rewards as they are.
    walk.at["plays_fast"] = walk.at["has_playout"] if env.discount == 1 else False
    walk.rng["state"] = seed


@inline
def restart(rules: Record, walk: Walk) -> None:
    call.copy(rules, walk.state, walk.root)
    walk.at.moves_left, walk.at.weight = walk.at.horizon, 1.0
    for player in range(rules.players):
        walk.rewards[player] = walk.banked[player] = 0.0


@inline
def earned(walk: Walk, player: int) -> float:
    """The player's return since the root, discounted."""
    return walk.banked[unsigned(player)] + walk.at.weight * walk.rewards[unsigned(player)]


@inline
def is_open(walk: Walk) -> bool:
    return walk.at.mover != NOBODY and walk.at.moves_left > 0


@inline
def play(rules: Record, walk: Walk, action: int) -> int:
    """Makes a move and lets chance answer. Returns a hash of what chance did."""
    at, state, luck = walk.at, walk.state, 0
    call.apply(rules, state, action, walk.rewards, walk.rng)
    while at.chance and call.player(rules, state) == CHANCE:
        outcome = call.sample_outcome(rules, state, walk.rng, walk.listed, walk.probabilities)
        call.apply(rules, state, outcome, walk.rewards, walk.rng)
        luck = _absorb(luck, outcome)
    at.moves_left -= 1
    if rules.discount != 1:
        for player in range(rules.players):
            walk.banked[player] += at.weight * walk.rewards[player]
            walk.rewards[player] = 0.0
        at.weight *= rules.discount
    return luck


@inline
def identify(rules: Record, walk: Walk, mover: int, luck: int) -> int:
    """A label that tells the outcomes of one move apart. Equal labels offer the same mover the same moves."""
    if walk.at.noisy:
        luck = _absorb(luck, mover)
        if rules.key:
            luck = _absorb(luck, call.key(rules, walk.state, mover))
        else:
            for byte in walk.state:
                luck = _absorb(luck, byte)
        for index in range(call.legal(rules, walk.state, mover, walk.listed)):
            luck = _absorb(luck, walk.listed[index])
    return luck


@inline
def _absorb(digest: int, number: int) -> int:
    return signed(mix(digest + number + 1))
