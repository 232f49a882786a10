"""Proofs (Winands, Björnsson and Saito 2008), for two players who win, lose or draw without chance.

A node's `proof` is for the player who made its move, and the root's for the player to move. A win in n moves
is WON - n and a loss its negative, so the higher proof is the better: a quicker win, or a slower loss.
A proven node's entry in `tree.means` is minus infinity, which keeps every tree policy away from it.
"""

import math

from framework import NOBODY
from framework.compiled import Array, Record, inline, signed, unsigned

from .tree import NONE, OPEN, ROOT, Tree, node_at, record
from .walk import Walk, earned

CAN_DRAW = 1  # still open, but its mover has a proven draw to fall back on
DRAWN = 2
DISTANT_WIN, WON = 3, 127  # wins that are further away all count as distant


@inline
def is_proven(node: Record) -> bool:
    return node.proof < OPEN or node.proof > CAN_DRAW


@inline
def back_up_proofs(tree: Tree, walk: Walk, path: Array, depth: int) -> None:
    """`back_up` for the solver. Only the rules' own end proves anything: the move limit does not."""
    tree.nodes[ROOT].visits += 1
    player = path[depth - 1].player
    value, proof = earned(walk, player), OPEN
    if walk.at.mover == NOBODY:
        proof = DRAWN if value == 0 else WON if value > 0 else -WON
    for level in range(depth - 1, -1, -1):
        step, parent = path[unsigned(level)], tree.nodes[unsigned(node_at(path, level))]
        if step.player != player:
            player, value, proof = step.player, -value, proof if proof == DRAWN else -proof
        record(tree, step.node, value)
        if proof != OPEN:
            tree.nodes[step.node].proof, tree.means[step.node] = proof, -math.inf
            review(tree, parent)
            proof = signed(parent.proof) if is_proven(parent) else OPEN
        if proof != OPEN:
            value = _result(proof)
        elif parent.proof == CAN_DRAW and tree.means[unsigned(step.node)] < 0:
            value = 0.0  # the move was sampled for the sake of a proof, but its player would take the draw


@inline
def review(tree: Tree, node: Record) -> None:
    """Sets what the node's children prove, for the player who moves there."""
    best, is_settled = -WON, node.is_complete and node.tried == node.slots
    for child in range(node.first, node.first + node.tried):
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
def final_choice(tree: Tree, favourite: int) -> tuple[int, float]:
    """The root's child to play and its value, given the `favourite` of the open ones, or NONE."""
    root, nodes = tree.nodes[ROOT], tree.nodes
    mean = nodes[favourite].total / nodes[favourite].visits if favourite != NONE else 0.0
    if not (is_proven(root) or (root.proof == CAN_DRAW and (favourite == NONE or mean < 0))):
        # If all that was tried loses, an untried move is the only hope.
        return favourite if favourite != NONE else signed(root.first + root.tried), mean
    best, best_rank = NONE, (-WON, 0)
    for child in range(signed(root.first), signed(root.first + root.tried)):
        rank = (signed(nodes[child].proof), nodes[child].visits)  # of equal losses, the hardest to prove
        if is_proven(nodes[child]) and rank > best_rank:
            best, best_rank = child, rank
    return best, _result(best_rank[0])


@inline
def _result(proof: int) -> float:
    return 0.0 if proof == DRAWN else 1.0 if proof > 0 else -1.0
