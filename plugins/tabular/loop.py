"""The compiled loop of all learners that fill a table from experience.

Each player learns alone. Its transitions lead from one of its own decisions to the next, so that turns in
any order, simultaneous moves and chance all look like one player's world.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from framework import EVERYONE, NOBODY
from framework.compiled import Array, Record, call, compiled, inline, layout

from .policies import GREEDY, NEXT_MOVE, STORED, best_value, sample, weigh
from .schedules import rate
from .table import ABSENT, Table, find, has_room, span

# Why the loop returned, if not with the number of a fixed player whose move it needs.
DONE, FULL = -1, -2

CLOCK = layout(
    steps=np.int64,
    episodes=np.int64,
    moves=np.int64,  # of this episode
    mover=np.int64,  # NOBODY between episodes
)
SEAT = layout(
    row=np.int64,  # where the player has to move now
    first_row=np.int64,  # where it moved first
    last_row=np.int64,  # its last move, which waits for an update; ABSENT if none does
    last_entry=np.int64,
    reward=np.float64,  # discounted, since that move
    discount=np.float64,
    episode_return=np.float64,
    total_return=np.float64,  # of the finished episodes
    given=np.int64,  # the index within the row of a fixed player's move, if Python has drawn it
)

Improve = Callable[[Table, int, Record, int], None]


class Session(NamedTuple):
    """All that the loop keeps besides the table. The last three are scratch space."""

    methods: Array  # per player
    first_policies: Array  # per player, a weight for each action
    clock: Record
    seats: Array
    rng: Record
    state: Array
    rewards: Array
    listed: Array
    shares: Array


@inline
def experience(
    rules: Record, table: Table, session: Session, steps: int, episodes: int, improve: Improve
) -> int:
    """Plays and learns up to these counts. `improve` follows the update of a player with a stored policy."""
    clock = session.clock
    while clock.steps < steps and clock.episodes < episodes:
        if not has_room(table, rules.players, rules.players * rules.actions):
            return FULL
        if clock.mover == NOBODY:
            _begin_episode(rules, session)
        if clock.mover != NOBODY:
            asked = _find_rows(rules, table, session)
            if asked != DONE:
                return asked
            joint = _decide(rules, table, session, improve)
            if _is_cut(rules, session):  # those who would move have just learned from this state's value
                _end_episode(session)
                continue
            call.apply(rules, session.state, joint, session.rewards, session.rng)
            _collect(rules, session)
            clock.moves += 1
        if clock.mover == NOBODY:
            for player in range(rules.players):
                _update(table, session, player, session.methods[player].end_value, improve)
            _end_episode(session)
        clock.steps += 1
    return DONE


@inline
def _update(table: Table, session: Session, player: int, next_value: float, improve: Improve) -> None:
    """Q(s, a) += rate * (r + discount * next value - Q(s, a)), for the player's last move."""
    seat, method, steps = session.seats[player], session.methods[player], session.clock.steps
    if seat.last_row == ABSENT:
        return
    entry = table.entries[seat.last_entry]
    error = seat.reward + seat.discount * next_value - entry.value
    entry.value += rate(method.learning_rate, steps, entry.visits) * error
    entry.visits += 1
    table.rows[seat.last_row].visits += 1
    if method.move == STORED:
        improve(table, seat.last_row, method, steps)


@inline
def _decide(rules: Record, table: Table, session: Session, improve: Improve) -> int:
    """Lets everyone who has to move learn from where they stand, and choose. Returns the joint action."""
    joint, digit = 0, 1
    for player in _movers(rules, session):
        seat, method = session.seats[player], session.methods[player]
        entries = table.entries[span(table, seat.row)]
        if method.target != NEXT_MOVE:
            _update(table, session, player, _expected_value(table, session, player), improve)
        index, seat.given = seat.given, ABSENT
        if index == ABSENT:
            weigh(table, seat.row, method.move, method, session.clock.steps, session.shares)
            index = sample(session.shares, len(entries), session.rng)
        value = entries[index].value
        if method.target == NEXT_MOVE:
            _update(table, session, player, value, improve)
        # A greedy target stands for greedy play by all, so a turn spent exploring teaches the others nothing.
        takes_turns = rules.players > 1 and session.clock.mover != EVERYONE
        if (
            takes_turns
            and method.target == GREEDY
            and method.move != STORED
            and value < best_value(entries)[0]
        ):
            _forget_last_moves(session)
        if method.learns:
            seat.last_row, seat.last_entry = seat.row, table.rows[seat.row].first + index
            seat.reward, seat.discount = 0.0, 1.0
        joint += digit * entries[index].action
        digit *= rules.actions
    return joint


@inline
def _expected_value(table: Table, session: Session, player: int) -> float:
    row, method = session.seats[player].row, session.methods[player]
    entries = table.entries[span(table, row)]
    if method.target == GREEDY:
        return best_value(entries)[0]
    weigh(table, row, method.target, method, session.clock.steps, session.shares)
    total = 0.0
    for index in range(len(entries)):
        total += session.shares[index] * entries[index].value
    return total


@inline
def _find_rows(rules: Record, table: Table, session: Session) -> int:
    """Returns a fixed player whose policy here is unknown, or DONE. Doing it twice does no harm."""
    for player in _movers(rules, session):
        seat, known = session.seats[player], table.used.rows
        seat.row = find(rules, table, session.state, player, session.listed, True)
        if seat.row == known:
            _fill(
                table.entries[span(table, seat.row)], session.methods[player], session.first_policies[player]
            )
            if seat.first_row == ABSENT:
                seat.first_row = seat.row
        is_unknown = not (session.methods[player].learns or table.rows[seat.row].is_given)
        if is_unknown and seat.given == ABSENT and not _is_cut(rules, session):
            return player
    return DONE


@inline
def _fill(entries: Array, method: Record, weights: Array) -> None:
    total = 0.0
    for entry in entries:
        total += weights[entry.action]
    for entry in entries:
        entry.value = method.initial_value
        entry.policy = weights[entry.action] / total if total else 1.0 / len(entries)


@inline
def _movers(rules: Record, session: Session) -> range:
    mover = session.clock.mover
    return range(max(mover, 0), rules.players if mover == EVERYONE else mover + 1)


@inline
def _collect(rules: Record, session: Session) -> None:
    """Lets chance move, and hands out the rewards of the step."""
    rewards = session.rewards
    session.clock.mover = call.settle(
        rules, session.state, rewards, session.rng, session.listed, session.shares
    )
    for player in range(rules.players):
        seat, method = session.seats[player], session.methods[player]
        seat.reward += seat.discount * (rewards[player] - method.baseline)
        seat.discount *= method.discount
        seat.episode_return += rewards[player]
        rewards[player] = 0.0


@inline
def _is_cut(rules: Record, session: Session) -> bool:
    moves = session.clock.moves
    return moves >= rules.move_limit or (moves > 0 and call.is_cut(rules, session.state))


@inline
def _begin_episode(rules: Record, session: Session) -> None:
    _forget_last_moves(session)
    for seat in session.seats:
        seat.episode_return = 0.0
    session.clock.moves = 0
    call.reset(rules, session.state, session.rng)
    _collect(rules, session)


@inline
def _end_episode(session: Session) -> None:
    session.clock.mover = NOBODY
    session.clock.episodes += 1
    for seat in session.seats:
        seat.total_return += seat.episode_return


@inline
def _forget_last_moves(session: Session) -> None:
    for seat in session.seats:
        seat.last_row = ABSENT


@inline
def _keep_policy(table: Table, row: int, method: Record, steps: int) -> None:
    pass


@compiled
def learn_values(rules: Record, table: Table, session: Session, steps: int, episodes: int) -> int:
    return experience(rules, table, session, steps, episodes, _keep_policy)
