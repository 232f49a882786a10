"""Selection rules: which move an iteration takes at a node of the tree."""

import math
from typing import Any, ClassVar

import numpy as np

from framework import Environment
from framework.compiled import Record, inline, unsigned

from ..argmax import highest
from ..part import Part, Room, gathered
from ..tree import NONE, Tree, children, is_proven, untried_child
from ..walk import Walk


class TreePolicy(Part):
    """A selection rule with full control. Write `choose`, or `best`."""

    kind = "selection"
    needs_one_of: ClassVar[tuple[str, ...]] = ("choose", "best")
    ignores: ClassVar[tuple[str, ...]] = ("score",)
    adds_all_moves = False  # of a node at once, so that a tree needs more room

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk, node: Record, depth: int) -> int:
        """The index of a child of `node`, which lies `depth` moves below the root, or NONE to stop here.

        This takes an untried move if there is one. Otherwise `best(tree, node)` gives an unproven child.
        """
        child = untried_child(rules, tree, walk, node)
        if child != NONE or not node.is_complete:  # no child, and moves left out: the tree is full
            return child
        return self.best(tree, node)

    @inline
    def rescore(self: Any, tree: Tree, step: Record, index: int) -> None:
        """The node `index`, at this `step` of the path, has a new value. `tree.scores` is the rule's own."""


class Selection(TreePolicy):
    """The move of highest `score(tree, parent, child)`, once each has been tried. Ties fall by chance.

    Scoring every move at every visit would take most of a search's time. So a move is scored when it has
    been visited, and all of them when the parent's visits have grown by the share `lag`. In between,
    `score` sees `parent.visits` as it was. There is no lag if the rule has tables or the scale is learned.
    """

    needs_one_of = ("score",)
    ignores = ()
    fields: ClassVar[dict[str, Any]] = {"scored_at": np.int64}  # the visits when all moves were last scored
    lag = 1 / 8

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        is_steady = room.scale.known and not gathered(self, "tables", env)
        return {"lag": float(getattr(self.options, "lag", self.lag) if is_steady else 0)}

    @inline
    def best(self: Any, tree: Tree, node: Record) -> int:
        if node.visits - node.scored_at >= self.lag * node.scored_at:
            node.scored_at = node.visits
            for index in children(node):
                tree.scores[unsigned(index)] = self.score(tree, node, tree.nodes[unsigned(index)])
            for index in children(node):  # apart, so that the loop above can run on vector instructions
                if is_proven(tree.nodes[unsigned(index)]):
                    tree.scores[unsigned(index)] = -math.inf
        return highest(tree.scores, tree.scores, 1.0, node.first, node.tried)

    @inline
    def rescore(self: Any, tree: Tree, step: Record, index: int) -> None:
        parent = tree.nodes[unsigned(step.parent)]
        if self.lag and parent.scored_at:
            visits, parent.visits = parent.visits, parent.scored_at
            tree.scores[index] = self.score(tree, parent, tree.nodes[index])
            parent.visits = visits
