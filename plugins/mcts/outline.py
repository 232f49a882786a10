"""The outline of a tree: the few nodes that a decision keeps, since the next search overwrites the rest.

It holds the root's moves, every node with a hundredth of the visits, and the main line of each such move.
Copying them takes a few microseconds. They become `Move` objects only when someone asks.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from framework import Environment, Move
from framework.compiled import Array, Record, compiled, inline, layout, machine_code, signed, unsigned

from .backup.solver import WON, proven_value
from .tree import NODE_FIELDS, NONE, OPEN, ROOT, Tree, children, is_proven

LEAST_SHARE = 0.01  # of the root's visits
MOST_NODES = 4096  # besides the root's moves
MAX_DEPTH = 100  # levels below the root
NODE = layout(**NODE_FIELDS)  # how every node starts, whatever fields its parts add
# The entries lie level by level. Among siblings below the root's moves, the best comes first.
ENTRY = layout(
    label=np.int64,
    visits=np.int64,
    total=np.float64,
    prior=np.float32,
    node=np.uint32,  # its index in the tree
    parent=np.int32,  # an index of the outline
    depth=np.int16,
    proof=np.int8,
    follows_line=np.bool_,
)


class Outliner:
    def __init__(self, tree: Tree, env: Environment) -> None:
        nodes, self._has_outcomes = tree.nodes, env.chance or env.noisy
        has_priors = tree.header["has_priors"] and "prior" in (nodes.dtype.names or ())
        entries = np.zeros(1 + env.actions + MOST_NODES, ENTRY)
        # One type for all trees, so that a new combination of parts does not compile this again.
        alike = np.ndarray(len(nodes), NODE, nodes, strides=nodes.strides)
        self._arrays = alike, nodes["prior"] if has_priors else None, entries
        self._write = machine_code(_write_outline, (*self._arrays, NONE))
        self._bytes = entries.view(np.uint8).data

    def take(self, action: int) -> Callable[[], list[Move]]:
        """A function that gives the root's moves as they are now. The line of `action` is always followed."""
        size = self._write(*self._arrays, action) * ENTRY.itemsize
        return partial(_moves, bytes(self._bytes[:size]), self._has_outcomes)


def _moves(outline: bytes, has_outcomes: bool) -> list[Move]:
    """If the tree `has_outcomes`, every second level holds those of chance."""
    entries = np.frombuffer(outline, ENTRY).tolist()
    below: list[list[Move]] = [[] for _ in entries]
    for index in range(len(entries) - 1, ROOT, -1):
        action, visits, total, prior, _, parent, depth, proof, _ = entries[index]
        replies = (*below[index][:1], *sorted(below[index][1:], key=lambda move: -move.visits))
        exact = None if proof == OPEN else proven_value(proof)
        if has_outcomes and depth % 2 == 0:
            move = Move(None, "outcome", visits, replies=replies)
        else:
            value = total / visits if visits and exact is None else exact
            move = Move(action, "", visits, value, prior or None, exact, replies=replies)
        below[parent].insert(0, move)
    return below[ROOT]


@compiled
def _write_outline(nodes: Array, priors: Array | None, entries: Array, action: int) -> int:
    """Fills the `entries`, breadth first. Returns how many they are."""
    least, count, scanned = max(1, signed(LEAST_SHARE * nodes[ROOT].visits)), 1, 1
    for child in children(nodes[ROOT]):
        _note(nodes, priors, entries, count, child, ROOT)
        entries[count].follows_line = entries[count].visits >= least or entries[count].label == action
        count += 1
    while scanned < count:
        own = entries[scanned]
        if own.depth < MAX_DEPTH and (own.follows_line or own.visits >= least):
            best = _best_child(nodes, nodes[own.node])
            if best != NONE and count < len(entries) and (own.follows_line or nodes[best].visits >= least):
                _note(nodes, priors, entries, count, best, scanned)
                entries[count].follows_line = own.follows_line
                count += 1
            for child in children(nodes[own.node]):
                if nodes[unsigned(child)].visits >= least and child != best and count < len(entries):
                    _note(nodes, priors, entries, count, child, scanned)
                    count += 1
        scanned += 1
    return count


@inline
def _note(nodes: Array, priors: Array | None, entries: Array, place: int, index: int, parent: int) -> None:
    node, entry = nodes[unsigned(index)], entries[unsigned(place)]
    entry.label, entry.visits, entry.total = node.label, node.visits, node.total
    entry.node, entry.parent, entry.depth = index, parent, entries[parent].depth + 1
    entry.proof, entry.follows_line = node.proof if is_proven(node) else OPEN, False
    if priors is not None:
        entry.prior = priors[unsigned(index)]


@inline
def _best_child(nodes: Array, node: Record) -> int:
    """Below a proven move, the child with the best proof. Elsewhere, the most visited open child."""
    best, best_rank = NONE, (-WON, 0)
    for index in children(node):
        child = nodes[unsigned(index)]
        proof = signed(child.proof) if is_proven(child) else 0
        rank = (proof if is_proven(child) == is_proven(node) else -WON, child.visits)
        if child.visits > 0 and rank > best_rank:
            best, best_rank = index, rank
    return best
