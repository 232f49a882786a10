"""An iteration of the search: select a leaf, evaluate it, back its value up.

`select` leaves the walk at the leaf. To evaluate the leaf is to add each player's remaining return to the
walk's rewards, as `play_out` does. All that `back_up` needs is kept in arrays, so the three can run apart.
"""

from collections.abc import Callable
from typing import Any

from framework import NOBODY
from framework.compiled import Array, Record, call, compiled, inline, unsigned

from .grave import Amaf, blend_path, credit_moves, evaluate, grave_child, open_tables
from .root import UCB, Arms, pull, recommend
from .scale import extend
from .solver import back_up_proofs, final_choice, is_proven
from .tree import (
    MAX_DEPTH,
    NONE,
    ROOT,
    Tree,
    iterations_made,
    outcome_child,
    plant,
    record,
    rescale,
    ucb_child,
    untried_child,
    write_policy,
)
from .walk import Walk, earned, identify, play, play_out, restart


@compiled
def iterate(
    rules: Record,
    tree: Tree,
    walk: Walk,
    arms: Arms,
    amaf: Amaf | None,
    path: Array,
    count: int,
    moves: Array,
    shares: Array,
) -> tuple[int, int, float, int, bool]:
    """Runs `count` iterations, or until the root is proven, and fills the fields of a `Verdict`.

    It is compiled once without `amaf` and once with, each time without the other's branches.
    """
    if count == 0:
        return 0, NONE, 0.0, 0, False
    if tree.header.size == 0:
        restart(rules, walk)
        plant(rules, tree, walk, call.player(rules, walk.root))
        if amaf is not None:
            open_tables(tree, amaf)
    for _ in range(count):
        if is_proven(tree.nodes[ROOT]):
            break
        if amaf is None:
            depth = select(rules, tree, walk, path, uct_child, arms)
            play_out(rules, walk)
        else:
            depth = select(rules, tree, walk, path, grave_child, amaf)
            evaluate(rules, walk, amaf)
            credit_moves(rules, tree, walk, amaf, depth)
        if tree.header.solves:
            back_up_proofs(tree, walk, path, depth)
            if is_proven(tree.nodes[path[0].node]):
                arms.schedule.survivors = 0  # halving starts again, over the moves that are still open
        else:
            back_up(rules, tree, walk, path, depth)
        if amaf is not None:
            blend_path(rules, tree, amaf, depth)
    listed = write_policy(rules, tree, walk, moves, shares)
    rescale(tree, 0, tree.nodes[ROOT].mover)
    chosen, value = final_choice(tree, recommend(tree, arms))
    return listed, tree.nodes[chosen].label, value, iterations_made(tree), is_proven(tree.nodes[ROOT])


@inline
def uct_child(rules: Record, tree: Tree, walk: Walk, arms: Arms, node: Record, depth: int) -> int:
    """An untried move if there is one, or else the choice of UCB1 or of the root's policy."""
    child = untried_child(rules, tree, walk, node)
    if child != NONE or not node.is_complete:  # no child, and moves left out: the tree is full
        return child
    if depth == 0 and arms.schedule.policy != UCB:
        return pull(tree, arms)
    return ucb_child(tree, node, tree.header.exploration)


@inline
def select(rules: Record, tree: Tree, walk: Walk, path: Array, choose: Callable[..., int], notes: Any) -> int:
    """Walks down to a new node, or to the end of the episode. Returns the number of steps put in `path`.

    `choose(rules, tree, walk, notes, node, depth)` is the tree policy. It gives a child, or NONE to stop.
    """
    restart(rules, walk)
    at, node, depth = walk.at, tree.nodes[ROOT], 0
    at.mover = node.mover
    while at.mover != NOBODY and at.moves_left > 0 and depth < MAX_DEPTH:
        rescale(tree, depth, at.mover)
        step = path[unsigned(depth)]
        step.player, step.earned, step.scale = at.mover, earned(walk, at.mover), 1 / at.weight
        child = choose(rules, tree, walk, notes, node, depth)
        if child == NONE:
            break
        step.node, step.outcome = child, NONE
        depth += 1
        node = tree.nodes[unsigned(child)]
        luck = play(rules, walk, node.label)

        if at.chance or at.noisy:
            at.mover = call.player(rules, walk.state)
            if at.mover != NOBODY:
                step.outcome = outcome_child(tree, node, identify(rules, walk, at.mover, luck))
            if step.outcome == NONE:
                break
            node = tree.nodes[step.outcome]
        if node.visits == 0:
            at.mover = node.mover = call.player(rules, walk.state)
            break
        at.mover = node.mover
    return depth


@inline
def back_up(rules: Record, tree: Tree, walk: Walk, path: Array, depth: int) -> None:
    """Credits each move with what its own player earned from then on."""
    tree.nodes[ROOT].visits += 1
    for level in range(depth):
        step = path[level]
        value = (earned(walk, step.player) - step.earned) * step.scale
        record(tree, step.node, value)
        if step.outcome != NONE:
            tree.nodes[step.outcome].visits += 1
        if len(tree.extents):
            extend(tree.extents, level, step.player, value)
    for player in range(rules.players if len(tree.extents) else 0):
        extend(tree.extents, 0, player, earned(walk, player))
