"""Random episodes in the checked mode, which an author's rules must pass before they run unchecked."""

from time import thread_time

import numpy as np

from ..base.mistakes import broken, wrong_result
from ..environment import CHANCE, EVERYONE, NOBODY
from . import call
from .jit import Array, Record, compiled, inline, layout, new_record
from .rules import Rules
from .streams import below, new_stream

MOVES, SECONDS = 300_000, 1.0  # whichever is spent first
SLICE = 100  # moves
PLAYOUT_EVERY = 16  # moves
# Uniform moves seldom fill a column, or make the longest game. So some episodes mostly keep to a habit.
UNIFORM, FIRST, LAST, REPEAT = range(4)
HABITS = (UNIFORM, FIRST, UNIFORM, LAST, UNIFORM, REPEAT)
# Rows of rewards: of the episode, of a move, of both, and of a move that was no win, loss or draw.
SO_FAR, ALONE, ADDED, NO_RESULT = range(4)
PROGRESS = layout(
    episodes=np.int64, moves_left=np.int64, habit=np.int64, choice=np.int64, loses_rewards=np.bool_
)


def try_out(rules: Rules) -> None:
    """Calls every rule all along many episodes. With thorough guards, the first mistake is raised."""
    env, rng, progress = rules.env, new_stream(0), new_record(PROGRESS)
    state, spare = rules.new_states(2)
    lists = np.zeros(env.actions, np.int32), np.zeros(env.actions), np.zeros((4, env.players))
    seen = np.zeros(env.observation_shape or 0, np.float32).reshape(-1)
    with rules as table:
        played, deadline = np.empty((2, env.move_limit if table["playout"] else 0), np.int32), 0.0
    for _ in range(MOVES // SLICE):
        with rules as table:
            _play(table, progress, state, spare, rng, *lists, seen, played)
        if progress["loses_rewards"]:
            raise broken(env, "apply", "overwrites the rewards of earlier moves. Add to `rewards` with +=")
        if env.win_lose_draw and lists[2][NO_RESULT].any():
            raise broken(env, "apply", wrong_result(lists[2][NO_RESULT].tolist()))
        deadline = deadline or thread_time() + SECONDS  # the first slice may have compiled
        if thread_time() > deadline:
            return


@compiled
def _play(
    rules: Record,
    progress: Record,
    state: Array,
    spare: Array,
    rng: Record,
    listed: Array,
    odds: Array,
    rewards: Array,
    seen: Array,
    played: Array,
) -> None:
    for _ in range(SLICE):
        if progress.moves_left < 0 or progress.episodes == 0:
            progress.moves_left, progress.habit = rules.move_limit, HABITS[progress.episodes % len(HABITS)]
            progress.episodes += 1
            call.reset(rules, state, rng)
            rewards[SO_FAR] = 0.0
        mover = call.player(rules, state)
        if mover == CHANCE:
            _move(rules, progress, state, spare, _outcome(rules, state, rng, listed, odds), rewards, rng)
            continue
        _look(rules, state, mover, seen)
        if mover == NOBODY or progress.moves_left == 0:
            progress.moves_left = -1
            continue
        if rules.playout and mover != EVERYONE and below(rng, PLAYOUT_EVERY) == 0:
            call.copy(rules, spare, state)
            call.playout(rules, spare, rewards[ALONE], rng, played[0], played[1])
        joint, digit = 0, 1
        for player in range(rules.players):
            if mover in (player, EVERYONE):
                count = call.legal(rules, state, player, listed)
                for index in range(count if rules.move_priority and mover == player else 0):
                    call.move_priority(rules, state, listed[index])
                joint += digit * listed[_choice(progress, rng, count)]
                digit *= rules.actions
        _move(rules, progress, state, spare, joint, rewards, rng)
        progress.moves_left -= 1


@inline
def _move(
    rules: Record, progress: Record, state: Array, spare: Array, action: int, rewards: Array, rng: Record
) -> None:
    """Makes it twice: as a Batch does, with rewards of zero, and as a search does, with those so far."""
    for player in range(rules.players):
        rewards[ALONE, player], rewards[ADDED, player] = 0.0, rewards[SO_FAR, player]
    call.copy(rules, spare, state)
    luck = rng.state
    call.apply(rules, spare, action, rewards[ALONE], rng)
    rng.state = luck
    call.apply(rules, state, action, rewards[ADDED], rng)
    for player in range(rules.players):
        before, alone, added = rewards[SO_FAR, player], rewards[ALONE, player], rewards[ADDED, player]
        progress.loses_rewards |= abs(before) > 1e-6 and added == alone != before + alone
        rewards[SO_FAR, player] = added
    total, is_result = 0.0, call.player(rules, state) == NOBODY
    for reward in rewards[ALONE]:
        total, is_result = total + reward, is_result and abs(reward) in (0.0, 1.0)
    if rewards[ALONE].any() and not (is_result and total == 0):
        for player in range(rules.players):
            rewards[NO_RESULT, player] = rewards[ALONE, player]


@inline
def _look(rules: Record, state: Array, mover: int, seen: Array) -> None:
    for player in range(rules.players):
        if rules.key:
            call.key(rules, state, player)
        if len(seen):
            call.observe(rules, state, player, seen)
        if mover != NOBODY:
            call.heuristic(rules, state, player)


@inline
def _outcome(rules: Record, state: Array, rng: Record, listed: Array, odds: Array) -> int:
    """Rare outcomes get their turn too, but seldom enough to let a long run of CHANCE end."""
    index = below(rng, call.outcomes(rules, state, listed, odds))
    if odds[index] > 0 and below(rng, 4) == 0:
        return listed[index]
    return call.sample_outcome(rules, state, rng, listed, odds)


@inline
def _choice(progress: Record, rng: Record, count: int) -> int:
    if progress.habit == UNIFORM or below(rng, 16) == 0:
        progress.choice = below(rng, count)
    elif progress.habit != REPEAT:
        progress.choice = 0 if progress.habit == FIRST else count - 1
    return min(progress.choice, count - 1)
