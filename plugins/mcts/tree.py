"""The tree. It holds no states: each iteration replays its moves from the root.

A node's children lie side by side in a block, in random order, the tried ones first. A full block moves
to one of twice the size, so memory follows the iterations and not the number of legal moves.

Where a move can have several outcomes, its node's children are those outcomes, and theirs are moves again.
"""

from typing import Any, NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import Array, Record, below, call, inline, layout, new_record, signed, unsigned

from .argmax import LANES, highest
from .scale import EXTENT, Scale, forget_extents, learned_unit
from .walk import Walk

ROOT, NONE = 0, -1
OPEN = 0  # a node's proof, until the solver has one
MAX_DEPTH = 1024  # moves; the playout takes over from there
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
    proof=np.int8,
)
NOTE = layout(
    table=np.int32,  # a row of `tables`, or NONE
    share=np.float32,  # 1 / the legal moves; set once the node has a child
)

# A move on the way to the leaf.
STEP = layout(
    node=np.int64,
    outcome=np.int64,  # the node of what came of it, or NONE
    player=np.int64,
    earned=np.float64,  # by that player, before the move
    scale=np.float64,  # undoes the discount from the root to the move
)


@inline
def _width(visits: Any) -> Any:
    return np.sqrt(2.0 * np.log(visits))


# A logarithm takes as long as the rest of a selection.
WIDTHS = _width(np.arange(1, 2**13)).astype(np.float32)


class Tree(NamedTuple):
    header: Record
    nodes: Array
    # Apart from the nodes, so that selection runs on vector instructions.
    means: Array
    spreads: Array  # 1 / sqrt(visits)
    taken: Array  # by action; all False between calls
    extents: Array  # of the returns, by depth and player; empty if their range is known
    # Only GRAVE fills these two.
    tables: Array  # rows with a tally for each player and action
    notes: Array  # by node


def node_bytes(scale: Scale) -> int:
    """Of a node with its mean and spread."""
    return NODE.itemsize + 2 * np.dtype(scale.precision).itemsize


def tally_layout(scale: Scale) -> np.dtype[np.void]:
    return layout(total=scale.precision, count=scale.precision)


def new_tree(env: Environment, capacity: int, exploration: float, scale: Scale, tables: int = 0) -> Tree:
    """The system backs these arrays with memory only as far as they are filled."""
    header = layout(
        size=np.int64,
        tables=np.int64,  # in use
        credited=np.int64,  # iterations in GRAVE's tables, and how many different moves they had in all
        credits=np.int64,
        inherited=np.int64,  # the root's visits from earlier moves
        constant=np.float64,  # of exploration, for returns from -1 to 1
        unit=np.float64,  # of the returns at the node that is choosing
        exploration=scale.precision,  # the product of those two
        solves=np.bool_,
    )
    unit, depths = scale.unit or 1.0, 0 if scale.unit else min(MAX_DEPTH, env.move_limit)
    means, spreads = np.zeros((2, capacity + LANES), scale.precision)
    return Tree(
        header=new_record(header, constant=exploration, unit=unit, exploration=exploration * unit),
        nodes=np.empty(capacity, NODE),
        means=means,
        spreads=spreads,
        taken=np.zeros(env.actions, np.bool_),
        extents=np.empty((depths, env.players), EXTENT),
        tables=np.empty((tables, env.players * env.actions), tally_layout(scale)),
        notes=np.empty(capacity if tables else 0, NOTE),
    )


def new_path() -> Array:
    return np.empty(MAX_DEPTH, STEP)


@inline
def node_at(path: Array, depth: int) -> int:
    """The node that the first `depth` steps lead to."""
    if depth == 0:
        return ROOT
    step = path[unsigned(depth - 1)]
    return step.node if step.outcome == NONE else step.outcome


@inline
def iterations_made(tree: Tree) -> int:
    return tree.nodes[ROOT].visits - tree.header.inherited


@inline
def plant(rules: Record, tree: Tree, walk: Walk, mover: int) -> None:
    """Starts afresh, with a slot for each of the root's moves."""
    tree.header.size, tree.header.inherited = 1, 0
    forget_extents(tree.extents)
    _open(tree, ROOT)
    root = tree.nodes[ROOT]
    root.mover = mover
    complete(rules, tree, walk, root)


@inline
def complete(rules: Record, tree: Tree, walk: Walk, node: Record) -> None:
    """Gives every move a slot, if there is room. The block then never moves."""
    if not node.is_complete:
        _widen(rules, tree, walk, node, rules.actions)


@inline
def untried_child(rules: Record, tree: Tree, walk: Walk, node: Record) -> int:
    """Adds one of the node's untried moves, chosen uniformly. NONE if none is left, or no room."""
    if node.tried == node.slots and not node.is_complete:
        _widen(rules, tree, walk, node, max(2 * node.slots, FIRST_BLOCK))
    return _add_child(tree, node)


@inline
def add_all_children(rules: Record, tree: Tree, walk: Walk, node: Record) -> None:
    """Adds every move at once, or none if there is no room."""
    complete(rules, tree, walk, node)
    for _ in range(node.slots):
        _add_child(tree, node)


@inline
def add_move(tree: Tree, node: Record, action: int, legal_moves: int) -> int:
    """Adds this untried move. NONE if there is no room."""
    if node.tried == node.slots:
        _move_block(tree, node, min(max(2 * node.slots, FIRST_BLOCK), legal_moves))
        node.is_complete = node.slots == legal_moves
    added = _add_child(tree, node)
    if added != NONE:
        for spare in range(added + 1, signed(node.first + node.slots)):
            if tree.nodes[spare].label == action:  # the root's free slots keep its untried moves
                tree.nodes[spare].label = tree.nodes[added].label
        tree.nodes[added].label = action
    return added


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
def rescale(tree: Tree, depth: int, player: int) -> None:
    """Sets the unit and the exploration for a choice by this player, so many moves below the root."""
    if len(tree.extents):
        tree.header.unit = learned_unit(tree.extents, depth, player)
        tree.header.exploration = tree.header.constant * tree.header.unit


@inline
def ucb_child(tree: Tree, node: Record, exploration: float) -> int:
    """The tried child of highest mean + exploration * sqrt(2 ln N / n)."""
    return highest(tree.means, tree.spreads, exploration * width(node.visits), node.first, node.tried)


@inline
def width(visits: int) -> Any:
    """sqrt(2 ln N)."""
    return WIDTHS[unsigned(visits - 1)] if visits <= len(WIDTHS) else np.float32(_width(visits))


@inline
def record(tree: Tree, index: int, value: float) -> None:
    """Counts a visit with its return."""
    node, rounded = tree.nodes[unsigned(index)], tree.means.dtype.type
    node.visits += 1
    node.total += value
    tree.means[unsigned(index)] = rounded(node.total) / rounded(node.visits)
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
    node.visits, node.total, node.is_complete, node.proof = 0, 0.0, False, OPEN
    node.first = node.slots = node.tried = 0
    if len(tree.notes):
        tree.notes[unsigned(index)].table = NONE


@inline
def _widen(rules: Record, tree: Tree, walk: Walk, node: Record, wanted: int) -> None:
    """Moves the children to a larger block, and deals untried moves into its free slots."""
    if tree.header.size + min(2 * wanted, rules.actions) > len(tree.nodes):
        return
    nodes, listed, tried = tree.nodes, walk.listed, signed(node.tried)
    left = count = call.legal(rules, walk.state, node.mover, listed)
    if tried > 0:
        left = drop_tried(tree, node, listed, count)
    node.is_complete = count <= 2 * wanted  # a last small step is not worth another move
    _move_block(tree, node, tried + left if node.is_complete else wanted)
    for child in range(node.first + tried, node.first + signed(node.slots)):
        pick = unsigned(below(walk.rng, left))
        left -= 1
        nodes[unsigned(child)].label, listed[pick] = listed[pick], listed[unsigned(left)]


@inline
def drop_tried(tree: Tree, node: Record, listed: Array, count: int) -> int:
    """Keeps the untried ones of the `count` listed moves, and returns how many they are."""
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
            copy_node(tree, node.first + offset, tree, first + offset)
        node.first, node.slots = first, slots
        tree.header.size += slots


@inline
def copy_node(source: Tree, index: int, target: Tree, place: int) -> None:
    old, new = unsigned(index), unsigned(place)
    target.nodes[new] = source.nodes[old]
    target.means[new], target.spreads[new] = source.means[old], source.spreads[old]
    if len(source.notes):
        target.notes[new] = source.notes[old]
