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
from ..tree import NONE, Tree, add_all_children, is_proven, mean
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
        return {
            "leaf": new_record(LEAF),
            "scratch": np.zeros(env.actions),  # a number for each of a node's moves
            "visited": np.zeros(env.actions, np.uint32),
        }

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk, node: Record, depth: int) -> int:
        if node.tried == 0:
            return NONE
        if not tree.header.has_priors and node.visits - (depth > 0) < node.tried:
            return signed(node.first + node.visits - (depth > 0))  # nothing speaks for any, so each is tried
        return self.best(tree, node)

    @inline
    def best(self: Any, tree: Tree, node: Record) -> int:
        """Most moves have no visit, and of those only the one of highest prior can be the best."""
        best, top_prior, count = NONE, np.float32(-1), 0
        for child in range(signed(node.first), signed(node.first + node.slots)):
            move = tree.nodes[unsigned(child)]
            self.visited[unsigned(count)] = child
            count += move.visits > 0
            prior = np.float32(-1) if move.visits > 0 else move.prior
            if prior > top_prior:
                best, top_prior = child, prior
        visits, weight, total = 0, 0.0, 0.0
        for index in range(count):
            move = tree.nodes[self.visited[index]]
            self.scratch[index] = value = mean(move)
            visits, weight, total = visits + move.visits, weight + move.prior, total + move.prior * value
        width = np.float32(tree.scale.constant) * tree.scale.unit * math.sqrt(visits + 1)
        best_score = (
            -math.inf if best == NONE else mixed_value(node, visits, weight, total) + width * top_prior
        )
        for index in range(count):
            move = tree.nodes[self.visited[index]]
            score = self.scratch[index] + width * move.prior / (move.visits + 1)
            if score > best_score and not is_proven(move):
                best, best_score = signed(self.visited[index]), score
        return best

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
        moves, top, total = tree.nodes[leaf.first : leaf.first + leaf.slots], np.float32(-math.inf), 0.0
        for move in moves:
            top = max(top, walk.logits[move.label])
        for move in moves:
            move.prior = math.exp(walk.logits[move.label] - top)
            total += move.prior
        for move in moves:
            move.prior = max(LEAST_PRIOR, move.prior * (1 / total))


class ImprovementOptions(Options):
    value_scale: float = Field(ge=0, le=1e6)  # Gumbel's c_scale
    least_spread: float = Field(ge=1e-8)  # values that differ by less are not stretched to fill that scale


class ImprovedPolicy(PuctRule):
    """The move whose share of the visits lags furthest behind the improved policy."""

    options: ImprovementOptions

    @inline
    def best(self: Any, tree: Tree, node: Record) -> int:
        visits, best, best_score = improve(self, tree, node), NONE, -math.inf
        for place in range(node.slots):
            move = tree.nodes[node.first + place]
            score = self.scratch[place] - move.visits / (visits + 1)
            if score > best_score and not is_proven(move):
                best, best_score = signed(node.first + place), score
        return best


@inline
def mixed_value(node: Record, visits: int, weight: float, total: float) -> float:
    """The node's own guess, joined by the prior's mean of its visited moves, which is `total / weight`."""
    return (node.guess + (visits * total / weight if visits else 0.0)) / (visits + 1)


@inline
def complete_values(tree: Tree, node: Record, values: Array) -> tuple[int, int]:
    """Writes each move's value. Returns the sum and the largest of their visits."""
    visits, most, weight, total = 0, 0, 0.0, 0.0
    for place in range(node.slots):
        move = tree.nodes[node.first + place]
        if move.visits > 0:
            visits, most = visits + move.visits, max(most, move.visits)
            weight += move.prior
            total += move.prior * move.total / move.visits
    mixed = mixed_value(node, visits, weight, total)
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
