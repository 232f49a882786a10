"""The one loop of the search: select a leaf, evaluate it, back its value up.

All that differs between searches is in `parts` and `evaluation`. The loop runs over many trees, and a tree
can wait at its leaf, so that a network evaluates a leaf of each in one batch.
"""

from typing import Any

from framework import NOBODY
from framework.compiled import Array, Record, call, compiled, inline, layout, unsigned

from .root import BY_SELECTION
from .stacks import row
from .tree import MAX_DEPTH, NONE, ROOT, Tree, is_proven, iterations_made, outcome_child, plant, rescale
from .walk import Walk, earned, identify, is_open, play, restart

ILLEGAL = -1.0  # a move's share in a policy
OUTCOME = layout(action=int, value=float)


@inline
def grow_trees(
    rules: Record,
    trees: Tree,
    walks: Walk,
    stacked_parts: Any,
    evaluation: Any,
    outcomes: Array,
    policies: Array,
    count: int,
    iterations: int,
) -> tuple[int, int, bool]:
    """Grows each of the first `count` trees until it has that many iterations, is proven, or must wait.

    Returns how many wait, the iterations of the first tree, and whether that is proven.
    """
    waiting = 0
    for index in range(count):
        tree, walk, parts = row(trees, index), row(walks, index), row(stacked_parts, index)
        header, root = tree.header, tree.nodes[ROOT]
        if header.size == 0:
            plant(rules, tree, walk)
            parts.start(rules, tree, walk)
        elif iterations_made(tree) >= iterations:
            continue
        while iterations_made(tree) < iterations and not is_proven(root):
            if not header.is_waiting:
                select(rules, tree, walk, parts)
                if is_open(walk):
                    if header.leaf != NONE:
                        parts.expand(rules, tree, walk, tree.nodes[unsigned(header.leaf)])
                    header.is_waiting = evaluation.request(rules, walk, index, waiting)
                    if header.is_waiting:
                        break
            header.is_waiting, walk.at.recorded = False, 0
            if is_open(walk):
                evaluation.evaluate(rules, walk, index, parts.playout)
            if header.depth > 0:  # the root itself is evaluated only for its priors
                root.visits += 1
                parts.propagation.back_up(tree, walk, parts)
            elif root.tried == 0 or header.root_is_evaluated:
                raise ValueError("chooses no move at the root")
            header.root_is_evaluated = True
            parts.learn(rules, tree, walk)
        waiting += header.is_waiting
        if not header.is_waiting:
            rescale(tree, 0, root.mover)
            chosen, outcomes[index].value = parts.propagation.final_choice(tree, parts.root.recommend(tree))
            outcomes[index].action, policies[index] = tree.nodes[chosen].label, ILLEGAL
            parts.root.write_policy(tree, chosen, policies[index])
    first = trees.nodes[0, ROOT]
    return waiting, first.visits - trees.header[0].inherited, is_proven(first)


advance = compiled(
    grow_trees, forceinline=False
)  # a second copy in its wrapper would only take time to compile


@inline
def select(rules: Record, tree: Tree, walk: Walk, parts: Any) -> None:
    """Walks down to a new node, or to the end of the episode, and notes the way in `tree.path`."""
    restart(rules, walk)
    at, leaf, depth = walk.at, ROOT, 0
    at.mover = tree.nodes[ROOT].mover
    while is_open(walk) and depth < MAX_DEPTH:
        node, step = tree.nodes[unsigned(leaf)], tree.path[unsigned(depth)]
        step.parent, step.player = leaf, at.mover
        step.earned, step.scale = earned(walk, at.mover), 1 / at.weight
        rescale(tree, depth, at.mover)
        child = parts.root.choose(rules, tree, walk) if depth == 0 else BY_SELECTION
        if child == BY_SELECTION:
            child = parts.selection.choose(rules, tree, walk, node, depth)
        if child == NONE:
            break
        step.node, step.outcome, leaf, depth = child, NONE, child, depth + 1
        luck = play(rules, walk, tree.nodes[unsigned(child)].label)

        if at.chance or at.noisy:
            at.mover = call.player(rules, walk.state)
            if at.mover != NOBODY:
                step.outcome = outcome_child(tree, tree.nodes[child], identify(rules, walk, at.mover, luck))
            leaf = step.outcome
            if leaf == NONE:
                break
        node = tree.nodes[unsigned(leaf)]
        if node.visits == 0:
            at.mover = node.mover = call.player(rules, walk.state)
            break
        at.mover = node.mover
    tree.header.depth, tree.header.leaf = depth, leaf
