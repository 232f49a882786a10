"""The tree. It holds no states: each iteration replays its moves from the root.

A node's children lie side by side in a block, in random order, the tried ones first. A full block moves
to one of twice the size, so memory follows the iterations and not the number of legal moves.

Where a move can have several outcomes, its node's children are those outcomes, and theirs are moves again.
"""

from typing import NamedTuple

import numpy as np

from framework import Environment
from framework.compiled import Array, Record, below, call, inline, layout, new_record, signed, unsigned

from .argmax import LANES
from .scale import EXTENT, SCALE, Scale, forget_extents, learn_scale
from .stacks import zero_from
from .walk import Walk, restart

ROOT, NONE = 0, -1
OPEN, CAN_DRAW = 0, 1  # the proofs of a node that is still searched; the solver has the others
MAX_DEPTH = 1024  # moves; the playout takes over from there
FIRST_BLOCK = 4
LABEL_BYTES = 8  # the first field, which a free slot has already
MAX_OUTCOMES = 256  # of one move; a further one gets a playout but no node

NODE_FIELDS = {
    "label": np.int64,  # the action that leads here, or the identity of an outcome
    "visits": np.int64,
    "total": np.float64,  # of the returns from this move on, for the player who made it
    "first": np.uint32,  # the block of children
    "slots": np.uint32,
    "tried": np.uint32,
    "mover": np.int16,
    "is_complete": np.bool_,  # whether the block has a slot for every legal move
    "proof": np.int8,
}
HEADER = layout(
    size=np.int64,
    inherited=np.int64,  # the root's visits from earlier moves
    budget=np.float64,  # the iterations that this search will make; under a clock, a forecast
    depth=np.int64,  # of this iteration's path
    leaf=np.int64,  # the node at its end, or NONE if that has no room or is the end of a game of chance
    is_waiting=np.bool_,  # for the evaluation of that leaf
    root_is_evaluated=np.bool_,  # or has an iteration
    has_priors=np.bool_,  # whether any part gives them
)
# A move on the way to the leaf.
STEP = layout(
    parent=np.int64,
    node=np.int64,
    outcome=np.int64,  # the node of what came of it, or NONE
    player=np.int64,
    earned=np.float64,  # by that player, before the move
    scale=np.float64,  # undoes the discount from the root to the move
)


class Tree(NamedTuple):
    header: Record
    scale: Record  # of the returns, at the node in hand
    nodes: Array  # the last is scratch space
    # Apart from the nodes, so that selection runs on vector instructions.
    means: Array
    scores: Array  # the selection rule's own
    path: Array
    taken: Array  # by action; all False between calls
    extents: Array  # of the returns, by depth and player; empty if their range is known


def new_tree(
    env: Environment, node: np.dtype[np.void], capacity: int, scale: Scale, has_priors: bool
) -> Tree:
    """The system backs these arrays with memory only as far as they are filled."""
    means, scores = np.zeros((2, capacity + LANES), scale.precision)
    return Tree(
        header=new_record(HEADER, has_priors=has_priors),
        scale=new_record(SCALE, **scale.fields()),
        nodes=np.empty(capacity + 1, node),
        means=means,
        scores=scores,
        path=np.empty(MAX_DEPTH, STEP),
        taken=np.zeros(env.actions, np.bool_),
        extents=np.empty((0 if scale.known else min(MAX_DEPTH, env.move_limit), env.players), EXTENT),
    )


@inline
def children(node: Record) -> range:
    """The indices in `tree.nodes` of the node's children so far."""
    return range(signed(node.first), signed(node.first + node.tried))


@inline
def mean(node: Record) -> float:
    """The value of a visited move, for the player who makes it."""
    return node.total / node.visits


@inline
def is_proven(node: Record) -> bool:
    return node.proof < OPEN or node.proof > CAN_DRAW


@inline
def iterations_made(tree: Tree) -> int:
    return tree.nodes[ROOT].visits - tree.header.inherited


@inline
def rescale(tree: Tree, depth: int, player: int) -> None:
    """Sets `tree.scale` for a choice by this player, so many moves below the root."""
    if len(tree.extents):
        learn_scale(tree.scale, tree.extents, depth, player)


@inline
def plant(rules: Record, tree: Tree, walk: Walk) -> None:
    """Starts afresh, with a slot for each of the root's moves."""
    tree.header.size, tree.header.inherited = 1, 0
    zero_from(tree.nodes[ROOT], 0)
    forget_extents(tree.extents)
    open_root(rules, tree, walk)


@inline
def open_root(rules: Record, tree: Tree, walk: Walk) -> None:
    restart(rules, walk)
    tree.header.is_waiting = tree.header.root_is_evaluated = False
    tree.nodes[ROOT].mover = call.player(rules, walk.root)
    complete(rules, tree, walk, tree.nodes[ROOT])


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
    for child in children(node):
        if tree.nodes[child].label == label:
            return signed(child)
    if node.tried == node.slots and node.slots < MAX_OUTCOMES:
        _move_block(tree, node, max(2 * node.slots, FIRST_BLOCK))
    added = _add_child(tree, node)
    if added != NONE:
        tree.nodes[added].label = label
    return added


@inline
def _add_child(tree: Tree, node: Record) -> int:
    if node.tried == node.slots:
        return NONE
    child = signed(node.first + node.tried)
    node.tried += 1
    zero_from(tree.nodes[unsigned(child)], LABEL_BYTES)
    return child


@inline
def _widen(rules: Record, tree: Tree, walk: Walk, node: Record, wanted: int) -> None:
    """Moves the children to a larger block, and deals untried moves into its free slots."""
    if tree.header.size + min(2 * wanted, rules.actions) >= len(tree.nodes):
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
    for child in children(node):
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
    if first + slots < len(tree.nodes):
        for offset in range(node.tried):
            copy_node(tree, node.first + offset, tree, first + offset)
        node.first, node.slots = first, slots
        tree.header.size += slots


@inline
def copy_node(source: Tree, index: int, target: Tree, place: int) -> None:
    old, new = unsigned(index), unsigned(place)
    target.nodes[new] = source.nodes[old]
    target.means[new], target.scores[new] = source.means[old], source.scores[old]
