"""Implicit minimax backups (Lanctot, Winands, Pepels and Sturtevant 2014)."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from framework import Options
from framework.compiled import Record, call, inline, unsigned
from framework.needs import NO_CHANCE

from .. import DUEL, HEURISTIC, Backup, Tree, Walk, children


class ImplicitMinimaxOptions(Options):
    alpha: float = Field(0.4, ge=0, le=1)  # the minimax value's share


class ImplicitMinimax(Backup):
    """A move is worth a mix of its mean return and the minimax of the heuristic over its subtree."""

    options: ImplicitMinimaxOptions
    needs = (DUEL, NO_CHANCE, HEURISTIC)
    ignores = ("combine",)
    fields: ClassVar = {
        "minimax": np.float64,
        "is_open": np.bool_,
    }  # for the player who moves there, unless nobody does

    @inline
    def expand(self: Any, rules: Record, tree: Tree, walk: Walk, leaf: Record) -> None:
        if not leaf.is_open:
            leaf.minimax, leaf.is_open = call.heuristic(rules, walk.state, leaf.mover), True

    @inline
    def revise(self: Any, tree: Tree, level: int, move: Record, value: float) -> None:
        step = tree.path[unsigned(level)]
        move.returns += value
        if level + 1 < tree.header.depth:
            best, unvisited = -1.0, move.tried < move.slots or not move.is_complete
            for index in children(move):
                child = tree.nodes[unsigned(index)]
                best = max(best, self.minimax_for(child, move.mover)) if child.visits else best
                unvisited |= child.visits == 0
            # Until every move has been seen, the best so far is only a lower bound.
            move.minimax = max(best, move.minimax) if unvisited else best
        move.total = (1 - self.alpha) * move.returns + self.alpha * move.visits * self.minimax_for(
            move, step.player
        )

    @inline
    def minimax_for(self: Any, move: Record, player: int) -> float:
        """Of a visited move of that player."""
        if not move.is_open:
            return move.returns / move.visits
        return self.discount * (move.minimax if move.mover == player else -move.minimax)
