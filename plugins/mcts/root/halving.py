"""The halving family. An arm is an unproven child of the root, and each is first pulled once.

Arms are ranked by `tree.means`, where Gumbel search puts scores of its own.
"""

import math
from typing import Any

import numpy as np

from framework import Environment
from framework.compiled import Array, Record, inline, layout, new_record, signed, unsigned

from ..argmax import LANES, highest
from ..tree import NONE, ROOT, Tree, children, is_proven, iterations_made, mean, untried_child
from ..walk import Walk
from . import Recommending, RootPolicy

SCHEDULE = layout(
    round_end=np.float64,  # as a share of the budget
    arms=np.int64,
    survivors=np.int64,  # 0 until every arm has been pulled
    turn=np.int64,  # a rank: the next to pull in a rotation, or else the last pulled
    laps=np.int64,  # rotations made in this round
    quota=np.int64,  # rotations that make a round of Anytime Sequential Halving
)


class Halving(RootPolicy):
    """Pulls the survivors in rotation, and drops the worse half whenever `round_is_over`."""

    def tables(self, env: Environment) -> dict[str, Any]:
        return {
            "schedule": new_record(SCHEDULE),
            "ranked": np.zeros(env.actions, np.uint32),  # the arms, survivors first
            "urgency": np.zeros(env.actions + LANES, np.float32),  # by rank, for continuous halving
        }

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk) -> int:
        child = untried_child(rules, tree, walk, tree.nodes[ROOT])
        return self.next_arm(tree) if child == NONE else child

    @inline
    def learn(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        if tree.header.depth and is_proven(tree.nodes[tree.path[0].node]):
            self.start_again(tree)

    @inline
    def start_again(self: Any, tree: Tree) -> None:
        """Over the moves that are still open."""
        self.schedule.survivors = 0

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        self.schedule.survivors = 0

    @inline
    def next_arm(self: Any, tree: Tree) -> int:
        """The opening pulls count as the first rotation of the first round."""
        schedule, is_new = self.schedule, self.schedule.survivors == 0
        if is_new:
            schedule.arms = 0
            for child in children(tree.nodes[ROOT]):
                if tree.nodes[child].visits == 0:
                    return child
                self.ranked[schedule.arms] = child
                schedule.arms += not is_proven(tree.nodes[child])
            schedule.survivors, schedule.turn, schedule.laps, schedule.quota = schedule.arms, 0, 1, 1
            schedule.round_end = 1 / _rounds(schedule.survivors)
        self.prepare(tree, is_new)
        return self.pull(tree)

    @inline
    def prepare(self: Any, tree: Tree, is_new: bool) -> None:
        """Comes before each `pull`. The schedule `is_new` before its first."""

    @inline
    def pull(self: Any, tree: Tree) -> int:
        """One survivor starts a new pass, which only Anytime Sequential Halving comes to."""
        schedule = self.schedule
        if self.round_is_over(tree):
            _sort(tree.means, self.ranked, schedule.survivors)
            schedule.survivors, schedule.turn, schedule.laps = (schedule.survivors + 1) // 2, 0, 0
            schedule.quota *= 2
            if schedule.survivors == 1:
                schedule.survivors, schedule.quota = schedule.arms, 1
            spent = iterations_made(tree) / tree.header.budget
            schedule.round_end = spent + (1 - spent) / _rounds(schedule.survivors)
        arm = self.ranked[schedule.turn]
        schedule.turn += 1
        if schedule.turn == schedule.survivors:
            schedule.turn, schedule.laps = 0, schedule.laps + 1
        return signed(arm)


class SequentialHalving(Halving):
    """Rounds that share the budget equally (Karnin, Koren and Somekh 2013). It plays the best survivor."""

    @inline
    def round_is_over(self: Any, tree: Tree) -> bool:
        schedule = self.schedule
        return (
            schedule.survivors > 2 and iterations_made(tree) + 0.5 > schedule.round_end * tree.header.budget
        )

    @inline
    def recommend(self: Any, tree: Tree) -> int:
        return best_survivor(self, tree)


class AnytimeHalving(Halving, Recommending):
    """Pass after pass of the shortest Sequential Halving (Sagers, Winands and Soemers 2024)."""

    @inline
    def round_is_over(self: Any, tree: Tree) -> bool:
        return self.schedule.laps == self.schedule.quota


class ContinuousHalving(Halving, Recommending):
    """Halving without rounds: a move's visits fall off as 1 / rank."""

    @inline
    def prepare(self: Any, tree: Tree, is_new: bool) -> None:
        if is_new:
            _sort(tree.means, self.ranked, self.schedule.survivors)
            for rank in range(self.schedule.survivors):
                self.place(tree, self.ranked[rank], rank)

    @inline
    def pull(self: Any, tree: Tree) -> int:
        """Moves the last pulled arm to its new rank, then picks the least (visits + 1) * max(rank, 2)."""
        schedule, ranked, means = self.schedule, self.ranked, tree.means
        rank = schedule.turn
        arm = ranked[rank]
        while rank > 0 and means[ranked[rank - 1]] < means[arm]:
            self.place(tree, ranked[rank - 1], rank)
            rank -= 1
        while rank + 1 < schedule.survivors and means[ranked[rank + 1]] > means[arm]:
            self.place(tree, ranked[rank + 1], rank)
            rank += 1
        self.place(tree, arm, rank)
        schedule.turn = highest(self.urgency, self.urgency, 0.0, 0, schedule.survivors)
        return signed(ranked[schedule.turn])

    @inline
    def place(self: Any, tree: Tree, arm: int, rank: int) -> None:
        """Here ranks count from 0."""
        self.ranked[unsigned(rank)] = arm
        self.urgency[unsigned(rank)] = -(tree.nodes[arm].visits + 1) * max(rank + 1, 2)


@inline
def best_survivor(halving: Any, tree: Tree) -> int:
    root, survivors = tree.nodes[ROOT], halving.schedule.survivors
    best, best_rank = NONE, (-math.inf, -math.inf)
    for place in range(survivors or signed(root.tried)):
        arm = signed(halving.ranked[place] if survivors else root.first + place)
        child = tree.nodes[arm]
        rank = (float(tree.means[arm]), mean(child)) if child.visits else (-math.inf, -math.inf)
        if (best == NONE or rank > best_rank) and not is_proven(child):
            best, best_rank = arm, rank
    return best


@inline
def _rounds(survivors: int) -> int:
    return max(1, math.ceil(math.log2(survivors)))


@inline
def _sort(means: Array, ranked: Array, count: int) -> None:
    """Shell's sort, best mean first, since numpy's allocates. Ties keep the arms' random order."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for start in range(gap, count):
            arm, rank = ranked[start], start
            while rank >= gap and (means[arm], ranked[rank - gap]) > (means[ranked[rank - gap]], arm):
                ranked[rank] = ranked[rank - gap]
                rank -= gap
            ranked[rank] = arm
