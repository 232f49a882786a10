"""The tree. It holds no states: each iteration replays its moves from the root.

A node's children lie side by side in a block, in random order, the tried ones first. A full block moves
to one of twice the size, so memory follows the iterations and not the number of legal moves.

Where a move can have several outcomes, its node's children are those outcomes, and theirs are moves again.
"""

from typing import Any, NamedTuple

import numpy as np

from framework.compiled import Array, Record, below, call, inline, layout, new_record, signed, unsigned

from .argmax import LANES, highest
from .walk import Walk

ROOT, NONE = 0, -1
FIRST_BLOCK = 4
MAX_OUTCOMES = 256  # of one move; a further one gets a playout but no node
NODES_PER_ITERATION = 16  # more than the blocks ever take, on average

NODE = layout(
    label=np.int64,  # the action that leads here, or the identity of an outcome
    visits=np.int64,
    total=np.float64,  # of the returns from this move on, for the player who made it
    first=np.uint32,  # the block of children
    slots=np.uint32,
    tried=np.uint32,
    mover=np.int16,
    is_complete=np.bool_,  # whether the block has a slot for every legal move
)
NODE_BYTES = NODE.itemsize + 8  # with its mean and spread
HEADER = layout(size=np.int64, exploration=np.float32)


@inline
def _width(visits: Any) -> Any:
    return np.sqrt(2.0 * np.log(visits))


WIDTHS = _width(np.arange(1, 2**13)).astype(
    np.float32
)  # a logarithm takes as long as the rest of a selection


class Tree(NamedTuple):
    header: Record
    nodes: Array
    # Apart from the nodes and in single precision, so that selection runs on vector instructions.
    means: Array
    spreads: Array  # 1 / sqrt(visits)
    taken: Array  # by action; all False between calls


def new_tree(capacity: int, actions: int, exploration: float) -> Tree:
    """The system backs these arrays with memory only as far as they are filled."""
    means, spreads = np.zeros((2, capacity + LANES), np.float32)
    header = new_record(HEADER, exploration=exploration)
    return Tree(header, np.empty(capacity, NODE), means, spreads, np.zeros(actions, np.bool_))


@inline
def plant(rules: Record, tree: Tree, walk: Walk, mover: int) -> None:
    """Starts afresh, with a slot for each of the root's moves."""
    tree.header.size = 1
    _open(tree, ROOT)
    root = tree.nodes[ROOT]
    root.mover = mover
    _widen(rules, tree, walk, root, rules.actions)


@inline
def untried_child(rules: Record, tree: Tree, walk: Walk, node: Record) -> int:
    """Adds one of the node's untried moves, chosen uniformly. NONE if none is left, or no room."""
    if node.tried == node.slots and not node.is_complete:
        _widen(rules, tree, walk, node, max(2 * node.slots, FIRST_BLOCK))
    return _add_child(tree, node)


@inline
def add_all_children(rules: Record, tree: Tree, walk: Walk, node: Record) -> None:
    """Adds every move at once, or none if there is no room. Their block never moves."""
    if not node.is_complete:
        _widen(rules, tree, walk, node, rules.actions)
    for _ in range(node.slots):
        _add_child(tree, node)


@inline
def outcome_child(tree: Tree, node: Record, label: int) -> int:
    """The move's child for this outcome, added if it is new. NONE if there is no room."""
    for child in range(node.first, node.first + node.tried):
        if tree.nodes[child].label == label:
            return signed(child)
    if node.tried == node.slots and node.slots < MAX_OUTCOMES:
        _move_block(tree, node, max(2 * node.slots, FIRST_BLOCK))
    added = _add_child(tree, node)
    if added != NONE:
        tree.nodes[added].label = label
    return added


@inline
def ucb_child(tree: Tree, node: Record) -> int:
    """The tried child of highest mean + c * sqrt(2 ln N / n)."""
    visits = node.visits
    width = WIDTHS[unsigned(visits - 1)] if visits <= len(WIDTHS) else np.float32(_width(visits))
    return highest(tree.means, tree.spreads, tree.header.exploration * width, node.first, node.tried)


@inline
def record(tree: Tree, index: int, value: float) -> None:
    """Counts a visit with its return."""
    node = tree.nodes[unsigned(index)]
    node.visits += 1
    node.total += value
    tree.means[unsigned(index)] = np.float32(node.total) / np.float32(node.visits)
    tree.spreads[unsigned(index)] = np.float32(1) / np.sqrt(np.float32(node.visits))


@inline
def write_policy(rules: Record, tree: Tree, walk: Walk, moves: Array, shares: Array) -> int:
    """Lists the root's moves in the rules' order, with their shares of the visits. Returns how many."""
    root, by_action = tree.nodes[ROOT], walk.probabilities
    for offset in range(root.slots):
        child = tree.nodes[root.first + offset]
        by_action[child.label] = child.visits / root.visits if offset < root.tried else 0.0
    count = call.legal(rules, walk.root, root.mover, moves)
    for index in range(count):
        shares[index] = by_action[moves[index]]
    return count


@inline
def _add_child(tree: Tree, node: Record) -> int:
    if node.tried == node.slots:
        return NONE
    child = signed(node.first + node.tried)
    node.tried += 1
    _open(tree, child)
    return child


@inline
def _open(tree: Tree, index: int) -> None:
    node = tree.nodes[unsigned(index)]
    node.visits, node.total, node.is_complete = 0, 0.0, False
    node.first = node.slots = node.tried = 0


@inline
def _widen(rules: Record, tree: Tree, walk: Walk, node: Record, wanted: int) -> None:
    """Moves the children to a larger block, and deals untried moves into its free slots."""
    if tree.header.size + min(2 * wanted, rules.actions) > len(tree.nodes):
        return
    nodes, listed, tried = tree.nodes, walk.listed, signed(node.tried)
    left = count = call.legal(rules, walk.state, node.mover, listed)
    if tried > 0:
        left = _drop_tried(tree, node, listed, count)
    node.is_complete = count <= 2 * wanted  # a last small step is not worth another move
    _move_block(tree, node, tried + left if node.is_complete else wanted)
    for child in range(node.first + tried, node.first + signed(node.slots)):
        pick = unsigned(below(walk.rng, left))
        left -= 1
        nodes[unsigned(child)].label, listed[pick] = listed[pick], listed[unsigned(left)]


@inline
def _drop_tried(tree: Tree, node: Record, listed: Array, count: int) -> int:
    for child in range(node.first, node.first + node.tried):
        tree.taken[unsigned(tree.nodes[child].label)] = True
    left = 0
    for index in range(count):
        action = unsigned(listed[index])
        listed[unsigned(left)] = action
        left += not tree.taken[action]
        tree.taken[action] = False
    return left


@inline
def _move_block(tree: Tree, node: Record, slots: int) -> None:
    first = tree.header.size
    if first + slots <= len(tree.nodes):
        for offset in range(node.tried):
            old, new = unsigned(node.first + offset), unsigned(first + offset)
            tree.nodes[new] = tree.nodes[old]
            tree.means[new], tree.spreads[new] = tree.means[old], tree.spreads[old]
        node.first, node.slots = first, slots
        tree.header.size += slots
