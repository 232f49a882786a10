"""The rules that follow a prior: PUCT (Silver et al. 2017), and Gumbel's own (Danihelka et al. 2022).

A node gets all its children at once. Both rules value an unvisited move at the node's mixed value.
"""

import math
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from framework import Environment, Options
from framework.compiled import Array, Record, inline, layout, new_record, signed, unsigned

from ..part import Room
from ..tree import NONE, Tree, add_all_children, is_proven
from ..walk import Walk, earned
from . import TreePolicy

LEAST_PRIOR = 1e-30
VISIT_OFFSET = 50  # Gumbel's c_visit
LEAF = layout(is_new=np.bool_, earned=np.float64, weight=np.float64)  # as the walk reached it


class PuctRule(TreePolicy):
    """The highest value + c * prior * sqrt(N + 1) / (n + 1)."""

    adds_all_moves = True
    fields: ClassVar = {
        "prior": np.float32,
        "guess": np.float64,
    }  # of the move; the position's value before any search

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        return {"leaf": new_record(LEAF), "scratch": np.zeros(env.actions)}  # by a child's place in its block

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk, node: Record, depth: int) -> int:
        if node.tried == 0:
            return NONE
        if not tree.header.has_priors and node.visits - (depth > 0) < node.tried:
            return signed(node.first + node.visits - (depth > 0))  # nothing speaks for any, so each is tried
        self.score_all(tree, node)
        best, best_score = NONE, -math.inf
        for place in range(node.slots):
            child = signed(node.first + place)
            if (self.scratch[place] > best_score or best == NONE) and not is_proven(
                tree.nodes[unsigned(child)]
            ):
                best, best_score = child, self.scratch[place]
        return best

    @inline
    def score_all(self: Any, tree: Tree, node: Record) -> None:
        visits, _ = complete_values(tree, node, self.scratch)
        width = np.float32(tree.scale.constant) * tree.scale.unit * math.sqrt(visits + 1)
        for place in range(node.slots):
            child = tree.nodes[node.first + place]
            self.scratch[place] += width * child.prior / (child.visits + 1)

    @inline
    def expand(self: Any, rules: Record, tree: Tree, walk: Walk, leaf: Record) -> None:
        if leaf.tried == 0:
            add_all_children(rules, tree, walk, leaf)
            self.leaf.is_new, self.leaf.weight = leaf.tried > 0, walk.at.weight
            self.leaf.earned = earned(walk, walk.at.mover)

    @inline
    def learn(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        """Gives a new leaf its value, and its moves the softmax of their logits."""
        if not self.leaf.is_new:
            return
        leaf, self.leaf.is_new = tree.nodes[tree.header.leaf], False
        leaf.guess = (earned(walk, walk.at.mover) - self.leaf.earned) / self.leaf.weight
        moves, top, total = tree.nodes[leaf.first : leaf.first + leaf.slots], -math.inf, 0.0
        for move in moves:
            top = max(top, walk.logits[move.label])
        for move in moves:
            move.prior = math.exp(walk.logits[move.label] - top)
            total += move.prior
        for move in moves:
            move.prior = max(LEAST_PRIOR, move.prior / total)


class ImprovementOptions(Options):
    value_scale: float = Field(ge=0, le=1e6)  # Gumbel's c_scale
    least_spread: float = Field(ge=1e-8)  # values that differ by less are not stretched to fill that scale


class ImprovedPolicy(PuctRule):
    """The move whose share of the visits lags furthest behind the improved policy."""

    options: ImprovementOptions

    @inline
    def score_all(self: Any, tree: Tree, node: Record) -> None:
        visits = improve(self, tree, node)
        for place in range(node.slots):
            self.scratch[place] -= tree.nodes[node.first + place].visits / (visits + 1)


@inline
def complete_values(tree: Tree, node: Record, values: Array) -> tuple[int, int]:
    """Writes each move's value. Returns the sum and the largest of their visits.

    The mixed value is the node's own guess, joined by the prior's mean of the visited moves.
    """
    visits, most, weight, total = 0, 0, 0.0, 0.0
    for place in range(node.slots):
        move = tree.nodes[node.first + place]
        if move.visits > 0:
            visits, most = visits + move.visits, max(most, move.visits)
            weight += move.prior
            total += move.prior * move.total / move.visits
    mixed = (node.guess + (visits * total / weight if visits else 0.0)) / (visits + 1)
    for place in range(node.slots):
        move = tree.nodes[node.first + place]
        values[place] = move.total / move.visits if move.visits else mixed
    return visits, most


@inline
def weigh_values(part: Any, tree: Tree, node: Record) -> int:
    """Scores sigma(q), less its maximum: the values on the scale of logits. Returns the sum of visits."""
    scores, low, high = part.scratch, math.inf, -math.inf
    visits, most = complete_values(tree, node, scores)
    for place in range(node.slots):
        low, high = min(low, scores[place]), max(high, scores[place])
    scale = (VISIT_OFFSET + most) * part.value_scale / max(high - low, part.least_spread * tree.scale.unit)
    for place in range(node.slots):
        scores[place] = scale * (scores[place] - high)
    return visits


@inline
def improve(part: Any, tree: Tree, node: Record) -> int:
    """Scores softmax(logits + sigma(q)). Returns the sum of visits."""
    visits, scores, total = weigh_values(part, tree, node), part.scratch, 0.0
    for place in range(node.slots):
        scores[place] = tree.nodes[node.first + place].prior * math.exp(scores[place])
        total += scores[place]
    for place in range(node.slots):
        scores[place] /= total
    return visits
