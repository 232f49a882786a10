"""Root policies: the bandit algorithms that share a budget among the root's moves, and pick one in the end.

An arm is an unproven child of the root. `pull` takes over once each arm has been tried, in random order.
Halving ranks the arms by `tree.means`, where Gumbel search puts scores of its own.
"""

import math
from typing import NamedTuple

import numpy as np

from framework.compiled import Array, Record, inline, layout, new_record, signed, unsigned

from .argmax import LANES, highest
from .solver import is_proven
from .tree import NONE, ROOT, Tree, iterations_made

UCB, HALVING, ANYTIME_HALVING, CONTINUOUS_HALVING = range(4)
MOST_VISITED, BEST_MEAN, LOWER_BOUND, BEST_SURVIVOR = range(4)
LOWER_BOUND_WIDTH = 2.0

SCHEDULE = layout(
    policy=np.int64,
    recommendation=np.int64,
    budget=np.float64,  # the iterations that HALVING shares out; under a clock, a forecast
    round_end=np.float64,  # as a share of the budget
    arms=np.int64,
    survivors=np.int64,  # 0 until every arm has been tried
    turn=np.int64,  # a rank: the next to pull in a rotation, or else the last pulled
    laps=np.int64,  # rotations made in this round
    quota=np.int64,  # rotations that make a round of ANYTIME_HALVING
)


class Arms(NamedTuple):
    schedule: Record
    ranked: Array  # the arms, survivors first
    urgency: Array  # by rank, for CONTINUOUS_HALVING


def new_arms(actions: int, policy: int, recommendation: int) -> Arms:
    schedule = new_record(SCHEDULE, policy=policy, recommendation=recommendation)
    return Arms(schedule, np.empty(actions, np.uint32), np.zeros(actions + LANES, np.float32))


@inline
def pull(tree: Tree, arms: Arms) -> int:
    """The arm for the next iteration, under any policy but UCB, which is the tree's own."""
    if arms.schedule.survivors == 0:
        _begin(tree, arms)
    if arms.schedule.policy == CONTINUOUS_HALVING:
        return _pull_by_rank(tree, arms)
    if _round_is_over(tree, arms.schedule):
        _next_round(tree, arms)
    return _pull_in_rotation(arms)


@inline
def recommend(tree: Tree, arms: Arms) -> int:
    """The arm to play now, or NONE if there is none. Ties go to the higher mean, then to chance."""
    root, rule, survivors = tree.nodes[ROOT], arms.schedule.recommendation, arms.schedule.survivors
    among_survivors = rule == BEST_SURVIVOR and survivors > 0
    best, best_score, best_mean = NONE, -math.inf, -math.inf
    for rank in range(survivors if among_survivors else signed(root.tried)):
        arm = signed(arms.ranked[rank] if among_survivors else root.first + rank)
        if is_proven(tree.nodes[arm]):
            continue
        visits = tree.nodes[arm].visits
        score = mean = tree.nodes[arm].total / visits
        if rule == MOST_VISITED:
            score = visits
        elif rule == BEST_SURVIVOR:
            score = tree.means[arm]
        elif rule == LOWER_BOUND:
            score -= LOWER_BOUND_WIDTH * tree.header.unit / math.sqrt(visits)
        if best == NONE or score > best_score or (score == best_score and mean > best_mean):
            best, best_score, best_mean = arm, score, mean
    return best


@inline
def _begin(tree: Tree, arms: Arms) -> None:
    """The opening pulls count as the first rotation of the first round."""
    root, schedule = tree.nodes[ROOT], arms.schedule
    schedule.arms = 0
    for child in range(root.first, root.first + root.tried):
        arms.ranked[schedule.arms] = child
        schedule.arms += not is_proven(tree.nodes[child])
    schedule.survivors, schedule.turn, schedule.laps, schedule.quota = schedule.arms, 0, 1, 1
    schedule.round_end = 1 / _rounds(schedule.survivors)
    if schedule.policy == CONTINUOUS_HALVING:
        _sort(tree, arms.ranked, schedule.survivors)
        for rank in range(schedule.survivors):
            _place(tree, arms, arms.ranked[rank], rank)


@inline
def _round_is_over(tree: Tree, schedule: Record) -> bool:
    if schedule.policy == ANYTIME_HALVING:
        return schedule.laps == schedule.quota
    return schedule.survivors > 2 and iterations_made(tree) + 0.5 > schedule.round_end * schedule.budget


@inline
def _next_round(tree: Tree, arms: Arms) -> None:
    """Keeps the better half. One survivor starts a new pass, which only ANYTIME_HALVING comes to."""
    schedule = arms.schedule
    _sort(tree, arms.ranked, schedule.survivors)
    schedule.survivors, schedule.turn, schedule.laps = (schedule.survivors + 1) // 2, 0, 0
    schedule.quota *= 2
    if schedule.survivors == 1:
        schedule.survivors, schedule.quota = schedule.arms, 1
    elif schedule.policy == HALVING:
        spent = iterations_made(tree) / schedule.budget
        schedule.round_end = spent + (1 - spent) / _rounds(schedule.survivors)


@inline
def _rounds(survivors: int) -> int:
    return max(1, math.ceil(math.log2(survivors)))


@inline
def _pull_in_rotation(arms: Arms) -> int:
    schedule = arms.schedule
    arm = arms.ranked[schedule.turn]
    schedule.turn += 1
    if schedule.turn == schedule.survivors:
        schedule.turn, schedule.laps = 0, schedule.laps + 1
    return signed(arm)


@inline
def _pull_by_rank(tree: Tree, arms: Arms) -> int:
    """Moves the last pulled arm to its new rank, then picks the least (visits + 1) * max(rank, 2)."""
    schedule, ranked, means = arms.schedule, arms.ranked, tree.means
    rank = schedule.turn
    arm = ranked[rank]
    while rank > 0 and means[ranked[rank - 1]] < means[arm]:
        _place(tree, arms, ranked[rank - 1], rank)
        rank -= 1
    while rank + 1 < schedule.survivors and means[ranked[rank + 1]] > means[arm]:
        _place(tree, arms, ranked[rank + 1], rank)
        rank += 1
    _place(tree, arms, arm, rank)
    schedule.turn = highest(arms.urgency, arms.urgency, 0.0, 0, schedule.survivors)
    return signed(ranked[schedule.turn])


@inline
def _place(tree: Tree, arms: Arms, arm: int, rank: int) -> None:
    """Here ranks count from 0."""
    arms.ranked[unsigned(rank)] = arm
    arms.urgency[unsigned(rank)] = -(tree.nodes[arm].visits + 1) * max(rank + 1, 2)


@inline
def _sort(tree: Tree, ranked: Array, count: int) -> None:
    """Shell's sort, best mean first, since numpy's allocates. Ties keep the arms' random order."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for start in range(gap, count):
            arm, rank = ranked[start], start
            while rank >= gap and _is_better(tree.means, arm, ranked[rank - gap]):
                ranked[rank] = ranked[rank - gap]
                rank -= gap
            ranked[rank] = arm


@inline
def _is_better(means: Array, arm: int, other: int) -> bool:
    return means[arm] > means[other] or (means[arm] == means[other] and arm < other)
