"""Root policies: the bandit algorithms that share a budget among the root's moves, and then pick one."""

import math
from typing import Any, Literal

from framework import Environment, Options
from framework.compiled import Array, Record, inline, unsigned

from ..part import Part, Room
from ..tree import NONE, ROOT, Tree, children, is_proven, mean
from ..walk import Walk

BY_SELECTION = -2  # in place of a child: the selection rule chooses, as it does below the root
LOWER_BOUND_WIDTH = 2.0

Recommendation = Literal["most_visited", "best_mean", "lower_bound"]


class RootPolicy(Part):
    """As it stands, it lets the selection rule choose, and plays the most visited move."""

    kind = "root"

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk) -> int:
        """The index of the root's child that the next iteration takes, or BY_SELECTION."""
        return BY_SELECTION

    @inline
    def merit(self: Any, tree: Tree, child: Record) -> float:
        """How much the root's visited move `child` deserves to be played."""
        return child.visits

    @inline
    def recommend(self: Any, tree: Tree) -> int:
        """The unproven child of highest `merit`, or NONE. Ties go to the higher mean, then to chance."""
        best, best_rank = NONE, (-math.inf, -math.inf)
        for index in children(tree.nodes[ROOT]):
            child = tree.nodes[unsigned(index)]
            rank = (float(self.merit(tree, child)), mean(child)) if child.visits else (-math.inf, -math.inf)
            if (best == NONE or rank > best_rank) and not is_proven(child):
                best, best_rank = index, rank
        return best

    @inline
    def write_policy(self: Any, tree: Tree, chosen: int, policy: Array) -> None:
        """Sets `policy[action]` for each legal action, here to its share of visits. `chosen` is played."""
        write_visits(tree, policy)


class RecommendingOptions(Options):
    recommend: Recommendation


class Recommending(RootPolicy):
    """Plays the move that its option `recommend` names."""

    options: RecommendingOptions

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        rule = self.options.recommend
        return {"by_visits": rule == "most_visited", "caution": LOWER_BOUND_WIDTH * (rule == "lower_bound")}

    @inline
    def merit(self: Any, tree: Tree, child: Record) -> float:
        bound = mean(child) - self.caution * tree.scale.unit / math.sqrt(child.visits)
        return child.visits if self.by_visits else bound


@inline
def write_visits(tree: Tree, policy: Array) -> None:
    root = tree.nodes[ROOT]
    for place in range(root.slots):
        child = tree.nodes[root.first + place]
        policy[child.label] = child.visits / root.visits if place < root.tried else 0.0
