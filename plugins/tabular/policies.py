"""How a player learns, and the policies that turn a row's values into probabilities."""

import math

import numpy as np

from framework.compiled import Array, Record, inline, layout, uniform

from .schedules import SCHEDULE, rate
from .table import Table, span

# `stored` is the policy in the table, with epsilon's exploration; `next_move` is SARSA's target.
POLICIES = ("greedy", "epsilon_greedy", "softmax", "random", "stored", "next_move")
GREEDY, EPSILON_GREEDY, SOFTMAX, RANDOM, STORED, NEXT_MOVE = range(len(POLICIES))

METHOD = layout(
    learns=np.bool_,  # if not, the player is a fixed opponent
    move=np.int64,
    target=np.int64,
    play=np.int64,
    initial_value=np.float64,
    baseline=np.float64,  # taken off every reward
    end_value=np.float64,  # of a terminal state: 0, unless the baseline has shifted all values
    discount=np.float64,
    learning_rate=SCHEDULE,
    epsilon=SCHEDULE,
    temperature=SCHEDULE,
    delta_win=SCHEDULE,  # step sizes of a stored policy
    delta_lose=SCHEDULE,
)


@inline
def best_value(entries: Array) -> tuple[float, int]:
    """The largest value, and how many entries have it."""
    best, ties = -math.inf, 0
    for index in range(len(entries)):
        best = max(best, entries[index].value)
    for index in range(len(entries)):
        ties += entries[index].value == best
    return best, ties


@inline
def weigh(table: Table, row: int, policy: int, method: Record, steps: int, shares: Array) -> None:
    """Writes the probability of each of the row's entries. Equally good ones share alike."""
    entries, visits = table.entries[span(table, row)], table.rows[row].visits
    if policy == SOFTMAX:
        _softmax(entries, rate(method.temperature, steps, visits), shares)
        return
    epsilon = 0.0 if policy == GREEDY else 1.0 if policy == RANDOM else rate(method.epsilon, steps, visits)
    floor = epsilon / len(entries)
    if policy == STORED:
        for index in range(len(entries)):
            shares[index] = floor + (1.0 - epsilon) * entries[index].policy
    else:
        best, ties = best_value(entries)
        for index in range(len(entries)):
            shares[index] = floor + (1.0 - epsilon) / ties * (entries[index].value == best)


@inline
def _softmax(entries: Array, temperature: float, shares: Array) -> None:
    best, total = best_value(entries)[0], 0.0
    for index in range(len(entries)):
        gap = entries[index].value - best
        shares[index] = math.exp(gap / temperature) if gap else 1.0  # a temperature of 0 is greedy
        total += shares[index]
    for index in range(len(entries)):
        shares[index] /= total


@inline
def sample(shares: Array, count: int, rng: Record) -> int:
    ticket, index = uniform(rng), 0
    for earlier in range(count - 1):
        ticket -= shares[earlier]
        index += ticket >= 0
    return index
