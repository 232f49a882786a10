"""The exact model of an environment: every state that play can reach, listed from its rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from framework import CHANCE, EVERYONE, NOBODY, Environment, State, UsageError, stop_if_asked
from framework.compiled import Array, Record, call, compiled, inline, layout, new_record, new_stream
from framework.needs import KEYS, LISTED_ACTIONS, LISTED_CHANCE, PERFECT_INFORMATION, SIMULATION

from .state_count import has_more_states_than
from .table import Table, find, has_room, new_table

NEEDS = (KEYS, LISTED_ACTIONS, LISTED_CHANCE, PERFECT_INFORMATION, SIMULATION)
ROOMS = (2**13, 2**17, 2**21)  # states; a listing that outgrows one starts again with the next
MAX_STATE_BYTES = 2**30  # of all states together
LINKS_PER_STATE = 8
SLICE = 2**12  # states
NEGLIGIBLE = 1e-18  # ends chance that may repeat for ever, such as a die that is thrown again on a six
TOLERANCE, MAX_SWEEPS = 1e-13, 40_000
FINE_SWEEPS_PER_STATE = 4  # time for a value to cross the world, though chance holds it back
FAINT = 1e-6  # the weight below which a far reward needs all the digits that it can get
IDLE = -1  # the action of a player who does not move

LINK = layout(choice=np.intp, target=np.intp, probability=np.float64)
COUNTS = layout(expanded=np.int64, choices=np.int64, links=np.int64)


class Listing(NamedTuple):
    """A choice is a state with an action for each who moves there. Links lead from choices to states."""

    table: Table  # a row per state
    counts: Record
    states: Array
    movers: Array  # by state
    origins: Array  # by choice: its state, each player's action, each player's expected reward
    actions: Array
    rewards: Array
    links: Array


class Scratch(NamedTuple):
    stack: Array  # states that chance has led to, and their probabilities
    odds: Array
    parent: Array
    legal: Array  # per player
    legal_counts: Array
    listed: Array
    shares: Array
    rewards: Array
    rng: Record


@dataclass(frozen=True)
class Model:
    """States are numbered from 0, terminal ones left out. A state's choices are neighbours."""

    env: Environment
    table: Table
    states: Array
    movers: Array
    origins: Array
    actions: Array
    rewards: Array  # like the links, these count the start as choice 0
    links: Array

    def state(self, number: int) -> State:
        position = self.env.rules.fetch(self.states[number])
        return State(position, int(self.movers[number]), (0.0,) * self.env.players, 0, 0)

    def choice_values(self, values: Array, player: int) -> Array:
        """What each choice is worth to the player, given its value of each state."""
        return (self.rewards[:, player] + self.env.discount * self._expected(values))[1:]

    def start_value(self, values: Array, player: int) -> float:
        return float(self.rewards[0, player]) + self.start_mean(values)

    def start_mean(self, numbers: Array) -> float:
        """The mean of a number for each state, over the states in which play may start."""
        return float(self._expected(numbers)[0])

    def centred(self) -> tuple["Model", Array]:
        """A model in which the usual move pays 0, and by how much each player's values are lower in it.

        Beside the worth of a step's cost for ever, that of a far goal would be lost in rounding.
        """
        if self.env.discount ** len(self.states) > FAINT:
            return self, np.zeros(self.env.players)
        usual = np.median(self.rewards[1:], axis=0)
        offsets = usual / (1 - self.env.discount)
        ending = 1 - self._expected(np.ones(len(self.states)))
        ending[ending < TOLERANCE] = 0
        unusual = np.where(np.isclose(self.rewards, usual, TOLERANCE, 0), 0, self.rewards - usual)
        return replace(self, rewards=unusual - self.env.discount * np.outer(ending, offsets)), offsets

    def fixed_point(
        self, sweep: Callable[[Array], Array], shape: tuple[int, ...] = (), each_to_its_size: bool = False
    ) -> Array:
        """Sweeps the states' values, from zero, until none moves by more than a sliver of the largest.

        With `each_to_its_size` it then gives the small ones time to settle, since they too decide a choice.
        """
        values = np.zeros((*shape, len(self.states)))
        spare = each_to_its_size * FINE_SWEEPS_PER_STATE * len(self.states)
        for left in reversed(range(MAX_SWEEPS)):
            earlier, values = values, sweep(values)
            changes, slivers = np.abs(values - earlier), TOLERANCE * np.abs(values)
            if changes.max() <= slivers.max():
                if not (spare and left) or (changes <= slivers).all():
                    return values
                spare -= 1
            stop_if_asked()
        raise self.endless(f"have not settled after {MAX_SWEEPS:,} sweeps")

    def endless(self, symptom: str) -> UsageError:
        return UsageError(
            f"The values of {self.env.name} {symptom}, as happens when play can go on for ever. "
            f"Lower its discount, which is {self.env.discount:g}."
        )

    def _expected(self, values: Array) -> Array:
        weighted = self.links["probability"] * values[self.links["target"]]
        return np.bincount(self.links["choice"], weighted, len(self.rewards))


def build_model(env: Environment) -> Model:
    _check_start(env)
    found = _list_in_growing_room(env)
    states, choices, links = found.counts.item()
    if not states:
        raise UsageError(f"{env.name} is over before anyone moves, so there is nothing to solve.")
    return Model(
        env,
        found.table,
        found.states[:states],
        found.movers[:states],
        found.origins[1:choices],
        found.actions[1:choices],
        found.rewards[:choices],
        found.links[:links],
    )


def _list_in_growing_room(env: Environment) -> Listing:
    limit = min(ROOMS[-1], MAX_STATE_BYTES // env.rules.state_bytes)
    for room in sorted({min(room, limit) for room in ROOMS}):
        if (found := _list(env, room)) is not None:
            return found
        if room == ROOMS[0] < limit and has_more_states_than(limit, env):
            break
    raise UsageError(
        f"{env.name} is too large to solve exactly: the limit is {limit:,} states and "
        f"{limit * LINKS_PER_STATE:,} transitions. Choose a smaller one."
    )


def _check_start(env: Environment) -> None:
    starts = [env.reset(seed) for seed in range(32)]
    if len({env.key(start, max(mover, 0)) for start in starts if (mover := env.mover(start)) != CHANCE}) > 1:
        raise UsageError(
            f"{env.name} draws its starts in reset, so they cannot be listed. Let CHANCE choose among them."
        )


def _list(env: Environment, room: int) -> Listing | None:
    links, players = room * LINKS_PER_STATE, env.players
    found = Listing(
        new_table(room, links + env.actions),
        new_record(COUNTS),
        states=env.rules.new_states(room),
        movers=np.zeros(room, np.int32),
        origins=np.zeros(links, np.intp),
        actions=np.zeros((links, players), np.int32),
        rewards=np.zeros((links, players)),
        links=np.zeros(links, LINK),
    )
    scratch = Scratch(
        stack=env.rules.new_states(room),
        odds=np.zeros(room),
        parent=env.rules.new_states(1)[0],
        legal=np.zeros((players, env.actions), np.int32),
        legal_counts=np.zeros(players, np.int64),
        listed=np.zeros(env.actions, np.int32),
        shares=np.zeros(env.actions),
        rewards=np.zeros(players),
        rng=new_stream(0),
    )
    while not found.counts["choices"] or found.counts["expanded"] < found.table.used["rows"]:
        with env.rules as rules:
            if not _expand_some(rules, found, scratch):
                return None
        stop_if_asked()
    return found


@compiled
def _expand_some(rules: Record, found: Listing, scratch: Scratch) -> bool:
    """Lists the choices of the next states, breadth first. Like its helpers, it returns whether they fit."""
    counts = found.counts
    if counts.choices == 0:
        call.reset(rules, scratch.stack[0], scratch.rng)
        return _follow_chance(rules, found, scratch)
    for _ in range(SLICE):
        if counts.expanded < found.table.used.rows:
            if not _expand(rules, found, scratch, counts.expanded):
                return False
            counts.expanded += 1
    return True


@inline
def _expand(rules: Record, found: Listing, scratch: Scratch, number: int) -> bool:
    state, combinations = found.states[number], 1
    for player in range(rules.players):
        scratch.legal[player, 0], scratch.legal_counts[player] = IDLE, 1
        if found.movers[number] in (player, EVERYONE):
            scratch.legal_counts[player] = call.legal(rules, state, player, scratch.legal[player])
        combinations *= scratch.legal_counts[player]
    if found.counts.choices + combinations > len(found.origins):
        return False
    for combination in range(combinations):
        choice, joint, digit = found.counts.choices, 0, 1
        found.origins[choice] = number
        for player in range(rules.players):
            combination, index = divmod(combination, scratch.legal_counts[player])
            action = found.actions[choice, player] = scratch.legal[player, index]
            if action != IDLE:
                joint += digit * action
                digit *= rules.actions
        call.copy(rules, scratch.stack[0], state)
        call.apply(rules, scratch.stack[0], joint, found.rewards[choice], scratch.rng)
        if not _follow_chance(rules, found, scratch):
            return False
    return True


@inline
def _follow_chance(rules: Record, found: Listing, scratch: Scratch) -> bool:
    """Completes the next choice, whose result is at the foot of the stack, with what chance does then."""
    choice, height = found.counts.choices, 1
    scratch.odds[0] = 1.0
    while height:
        height -= 1
        state, probability = scratch.stack[height], scratch.odds[height]
        mover = call.player(rules, state)
        if mover == CHANCE:
            count = call.outcomes(rules, state, scratch.listed, scratch.shares)
            if height + count > len(scratch.stack):
                return False
            call.copy(rules, scratch.parent, state)
            for index in range(count):
                scratch.odds[height] = probability * scratch.shares[index]
                if scratch.odds[height] > NEGLIGIBLE:
                    scratch.rewards[:] = 0.0
                    call.copy(rules, scratch.stack[height], scratch.parent)
                    call.apply(
                        rules, scratch.stack[height], scratch.listed[index], scratch.rewards, scratch.rng
                    )
                    for player in range(rules.players):
                        found.rewards[choice, player] += scratch.odds[height] * scratch.rewards[player]
                    height += 1
        elif mover != NOBODY:
            if found.counts.links == len(found.links) or not has_room(found.table, 1, rules.actions):
                return False
            link = found.links[found.counts.links]
            link.choice, link.probability = choice, probability
            link.target = _number(rules, found, state, mover, scratch.listed)
            found.counts.links += 1
    found.counts.choices += 1
    return True


@inline
def _number(rules: Record, found: Listing, state: Array, mover: int, listed: Array) -> int:
    known = found.table.used.rows
    number = find(rules, found.table, state, max(mover, 0), listed, True)
    if number == known:
        call.copy(rules, found.states[number], state)
        found.movers[number] = mover
    return number
