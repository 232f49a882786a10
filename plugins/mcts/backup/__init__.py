"""Backups: how the return of an iteration becomes the value of each move on its path."""

from typing import Any, ClassVar

import numpy as np

from framework import Environment
from framework.compiled import Record, inline, unsigned

from ..part import Part, Room
from ..scale import extend
from ..tree import NONE, Tree, children, rescale
from ..walk import Walk, earned


class Backup(Part):
    """Write `combine(tree, node)`, or for full control `revise`.

    `combine` gives the value of the position `node` for the player who moves there, from the values of its
    moves. At least one of them has been visited. `tree.scale` has the range of that player's returns.
    """

    kind = "backup"
    needs_one_of = ("combine", "revise")
    # The plain sum of a move's returns; and what `combine` adds to the sum of the returns from a position.
    fields: ClassVar[dict[str, Any]] = {"returns": np.float64, "lift": np.float64}

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        return {"rivalry": -1.0 if env.players == 2 and env.win_lose_draw else 0.0, "discount": env.discount}

    @inline
    def revise(self: Any, tree: Tree, level: int, move: Record, value: float) -> None:
        """Adds the return `value` to the `move` at `tree.path[level]`, whose visit has been counted.

        A move's `total` is its value times its visits. Here that value is its mean return, plus what
        `combine` makes the next position worth beyond the mean return from there. That gain is known for the
        player who moves next, and in a game of two rivals for both.
        """
        step = tree.path[unsigned(level)]
        move.returns += value
        move.total += value
        if level + 1 < tree.header.depth:
            after, visits, returns = tree.nodes[unsigned(tree.path[level + 1].parent)], 0, 0.0
            for child in children(after):
                visits += tree.nodes[unsigned(child)].visits
                returns += tree.nodes[unsigned(child)].returns
            rescale(tree, level + 1, after.mover)
            lift = visits * self.combine(tree, after) - returns
            move.total += (
                (1 if after.mover == step.player else self.rivalry) * self.discount * (lift - after.lift)
            )
            after.lift = lift

    @inline
    def level_at(self: Any, turn: int, depth: int) -> int:
        """The order in which a path of this `depth` is revised: from the leaf up."""
        return depth - 1 - turn


class Mean(Part):
    """A move is worth the mean of its returns."""

    kind = "backup"
    ignores = ("combine",)

    @inline
    def revise(self: Any, tree: Tree, level: int, move: Record, value: float) -> None:
        move.total += value

    @inline
    def level_at(self: Any, turn: int, depth: int) -> int:
        """Any order will do, and from the root down is the quicker."""
        return turn


class Sampling(Part):
    """Carries each iteration's returns up the path as they are. The solver takes its place."""

    kind = "propagation"

    @inline
    def back_up(self: Any, tree: Tree, walk: Walk, parts: Any) -> None:
        """Credits each move with what its own player earned from then on."""
        depth = tree.header.depth
        for turn in range(depth):
            level = parts.backup.level_at(turn, depth)
            step = tree.path[unsigned(level)]
            value = (earned(walk, step.player) - step.earned) * step.scale
            if len(tree.extents):
                extend(tree.extents, level, step.player, value)
            credit(tree, parts, level, value)
            if step.outcome != NONE:
                tree.nodes[step.outcome].visits += 1
        for player in range(len(walk.rewards) if len(tree.extents) else 0):
            extend(tree.extents, 0, player, earned(walk, player))

    @inline
    def final_choice(self: Any, tree: Tree, favourite: int) -> tuple[int, float]:
        """The root's child to play and its value, given the root policy's `favourite`."""
        return favourite, tree.nodes[favourite].total / tree.nodes[favourite].visits


@inline
def credit(tree: Tree, parts: Any, level: int, value: float) -> None:
    """Counts a visit of the move at this level of the path, with its return."""
    step, rounded = tree.path[unsigned(level)], tree.means.dtype.type
    index = unsigned(step.node)
    node = tree.nodes[index]
    parts.update(node, value)
    node.visits += 1
    parts.backup.revise(tree, level, node, value)
    tree.means[index] = rounded(node.total) / rounded(node.visits)
    parts.selection.rescore(tree, step, index)
