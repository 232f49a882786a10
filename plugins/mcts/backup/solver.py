"""Proofs (Winands, Björnsson and Saito 2008), for two players who win, lose or draw without chance.

A node's `proof` is for the player who made its move, and the root's for the player to move. A win in n moves
is WON - n and a loss its negative, so the higher proof is the better: a quicker win, or a slower loss.
A proven node's entries in `tree.means` and `tree.scores` are minus infinity, so that it is never selected.
"""

import math
from typing import Any

from framework import NOBODY, Need
from framework.compiled import Record, inline, signed, unsigned
from framework.needs import NO_CHANCE

from ..needs import DUEL
from ..tree import CAN_DRAW, NONE, OPEN, ROOT, Tree, children, is_proven, mean
from ..walk import Walk, earned
from . import Sampling, credit

DRAWN = 2  # CAN_DRAW is still open, but its mover has a proven draw to fall back on
DISTANT_WIN, WON = 3, 127  # wins that are further away all count as distant


class Solver(Sampling):
    needs = (DUEL, NO_CHANCE, Need("no discount", lambda env: env.discount == 1))

    @inline
    def back_up(self: Any, tree: Tree, walk: Walk, parts: Any) -> None:
        """Only the rules' own end proves anything: the move limit does not."""
        player = tree.path[tree.header.depth - 1].player
        value, proof = earned(walk, player), OPEN
        if walk.at.mover == NOBODY:
            proof = DRAWN if value == 0 else WON if value > 0 else -WON
        for level in range(tree.header.depth - 1, -1, -1):
            step = tree.path[unsigned(level)]
            node, parent = tree.nodes[unsigned(step.node)], tree.nodes[unsigned(step.parent)]
            if step.player != player:
                player, value, proof = step.player, -value, proof if proof == DRAWN else -proof
            credit(tree, parts, level, value)
            if proof != OPEN:
                node.proof, tree.means[step.node], tree.scores[step.node] = proof, -math.inf, -math.inf
                _review(tree, parent)
                proof = signed(parent.proof) if is_proven(parent) else OPEN
            if proof != OPEN:
                value = proven_value(proof)
            elif parent.proof == CAN_DRAW and tree.means[unsigned(step.node)] < 0:
                value = (
                    0.0  # the move was sampled for the sake of a proof, but its player would take the draw
                )

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        _review(tree, tree.nodes[ROOT])

    @inline
    def final_choice(self: Any, tree: Tree, favourite: int) -> tuple[int, float]:
        root, nodes = tree.nodes[ROOT], tree.nodes
        value = mean(nodes[favourite]) if favourite != NONE and nodes[favourite].visits else 0.0
        if not (is_proven(root) or (root.proof == CAN_DRAW and (favourite == NONE or value < 0))):
            # If all that was tried loses, an untried move is the only hope.
            return favourite if favourite != NONE else signed(root.first + root.tried), value
        best, best_rank = NONE, (-WON, 0)
        for child in children(root):
            rank = (signed(nodes[child].proof), nodes[child].visits)  # of equal losses, the hardest to prove
            if is_proven(nodes[child]) and rank > best_rank:
                best, best_rank = child, rank
        return best, proven_value(best_rank[0])


@inline
def _review(tree: Tree, node: Record) -> None:
    """Sets what the node's children prove, for the player who moves there."""
    best, is_settled = -WON, node.is_complete and node.tried == node.slots
    for child in children(node):
        if is_proven(tree.nodes[child]):
            best = max(best, tree.nodes[child].proof)
        else:
            is_settled = False
    if best > DRAWN:
        node.proof = max(best - 1, DISTANT_WIN)
    elif best == DRAWN:
        node.proof = DRAWN if is_settled else CAN_DRAW
    else:
        node.proof = min(best + 1, -DISTANT_WIN) if is_settled else OPEN


@inline
def proven_value(proof: int) -> float:
    return 0.0 if proof == DRAWN else 1.0 if proof > 0 else -1.0
