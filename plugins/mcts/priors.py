"""The tree policies that follow a prior: PUCT (Silver et al. 2017) and Gumbel (Danihelka et al. 2022).

A node gets all its children at once. Both policies value an unvisited move at the node's mixed value.
"""

import math
from typing import NamedTuple

import numpy as np

from framework.compiled import Array, Record, inline, layout, new_record, normal, signed, uniform

from .root import HALVING, Arms, new_arms, pull, recommend
from .tree import NONE, ROOT, Tree, rescale
from .walk import Walk

LEAST_PRIOR = 1e-30
GUIDE_BYTES = 12  # a node's prior and guess, at most
VISIT_OFFSET = 50  # Gumbel's c_visit
NOISE_SHARE, NOISE_CONCENTRATION = 0.25, 10  # AlphaZero's; each move's Dirichlet alpha is 10 / moves

SETTINGS = layout(
    explore=np.bool_,
    has_network=np.bool_,
    full=np.bool_,  # whether Gumbel's own rule replaces PUCT below the root
    considered=np.int64,  # the root moves that Gumbel samples
    value_scale=np.float64,  # Gumbel's c_scale
    least_spread=np.float64,  # values that differ by less are not stretched to fill that scale
)


class Guide(NamedTuple):
    """What these policies keep beside a tree."""

    arms: Arms
    settings: Record
    priors: Array  # by node
    guesses: Array  # a node's value before any search, at the index of its first child
    noise: Array  # by action
    scratch: Array  # by a child's place in its block


def new_guide(tree: Tree, policy: int, recommendation: int, **settings: float) -> Guide:
    priors, guesses = np.empty(len(tree.nodes), np.float32), np.empty(len(tree.nodes), tree.means.dtype)
    noise, scratch = np.empty((2, len(tree.taken)))
    arms = new_arms(len(tree.taken), policy, recommendation)
    return Guide(arms, new_record(SETTINGS, **settings), priors, guesses, noise, scratch)


@inline
def guided_child(rules: Record, tree: Tree, walk: Walk, guide: Guide, node: Record, depth: int) -> int:
    if node.tried == 0:
        return NONE
    if not guide.settings.has_network and node.visits - (depth > 0) < node.tried:
        return signed(node.first + node.visits - (depth > 0))  # nothing speaks for any move, so each is tried
    if guide.arms.schedule.policy != HALVING:
        return _puct_child(tree, guide, node)
    if depth > 0:
        return _gumbel_child(tree, guide, node) if guide.settings.full else _puct_child(tree, guide, node)
    if node.visits < node.tried:
        return signed(node.first + node.visits)
    _score_arms(tree, guide)
    return pull(tree, guide.arms)


@inline
def set_priors(tree: Tree, guide: Guide, node: Record, logits: Array, guess: float) -> None:
    """The softmax of the logits over the legal moves alone."""
    children = _children(node)
    top, total = -math.inf, 0.0
    for child in children:
        top = max(top, logits[tree.nodes[child].label])
    for child in children:
        guide.priors[child] = math.exp(logits[tree.nodes[child].label] - top)
        total += guide.priors[child]
    for child in children:
        guide.priors[child] = max(LEAST_PRIOR, guide.priors[child] / total)
    guide.guesses[node.first] = guess


@inline
def open_root(tree: Tree, guide: Guide, rng: Record) -> None:
    """Draws the noise of a search, once the root has its priors."""
    guide.arms.schedule.survivors = 0
    if guide.arms.schedule.policy == HALVING:
        _sample_arms(tree, guide, rng)
    elif guide.settings.explore:
        _add_dirichlet_noise(tree, guide, rng)


@inline
def conclude(tree: Tree, guide: Guide, policy: Array) -> int:
    """Writes each legal move's share of the training target. Returns the child to play."""
    root = tree.nodes[ROOT]
    rescale(tree, 0, root.mover)
    if guide.arms.schedule.policy == HALVING:
        _score_arms(tree, guide)
        _improve(tree, guide, root)
    else:
        for child in _children(root):
            guide.scratch[child - root.first] = tree.nodes[child].visits / root.visits
    for child in _children(root):
        policy[tree.nodes[child].label] = guide.scratch[child - root.first]
    return recommend(tree, guide.arms)


@inline
def _children(node: Record) -> range:
    return range(signed(node.first), signed(node.first + node.slots))


@inline
def _complete_values(tree: Tree, guide: Guide, node: Record) -> tuple[int, int]:
    """Puts each move's value in the scratch space. Returns the sum and the largest of their visits.

    The mixed value is the node's own guess, joined by the prior's mean of the visited moves.
    """
    visits, most, weight, total = 0, 0, 0.0, 0.0
    for child in _children(node):
        move = tree.nodes[child]
        if move.visits > 0:
            visits, most = visits + move.visits, max(most, move.visits)
            weight += guide.priors[child]
            total += guide.priors[child] * move.total / move.visits
    mixed = (guide.guesses[node.first] + (visits * total / weight if visits else 0.0)) / (visits + 1)
    for child in _children(node):
        move = tree.nodes[child]
        guide.scratch[child - node.first] = move.total / move.visits if move.visits else mixed
    return visits, most


@inline
def _puct_child(tree: Tree, guide: Guide, node: Record) -> int:
    """The highest value + c * prior * sqrt(N + 1) / (n + 1)."""
    visits, _ = _complete_values(tree, guide, node)
    width = tree.header.exploration * math.sqrt(visits + 1)
    for child in _children(node):
        guide.scratch[child - node.first] += width * guide.priors[child] / (tree.nodes[child].visits + 1)
    return _best(guide, node)


@inline
def _gumbel_child(tree: Tree, guide: Guide, node: Record) -> int:
    """The move whose share of the visits lags furthest behind the improved policy."""
    visits = _improve(tree, guide, node)
    for child in _children(node):
        guide.scratch[child - node.first] -= tree.nodes[child].visits / (visits + 1)
    return _best(guide, node)


@inline
def _best(guide: Guide, node: Record) -> int:
    best = 0
    for place in range(1, signed(node.slots)):
        if guide.scratch[place] > guide.scratch[best]:
            best = place
    return signed(node.first) + best


@inline
def _weigh_values(tree: Tree, guide: Guide, node: Record) -> int:
    """Gumbel's sigma(q), less its maximum: the values on the scale of logits. Returns the sum of visits."""
    visits, most = _complete_values(tree, guide, node)
    low, high = math.inf, -math.inf
    for place in range(node.slots):
        low, high = min(low, guide.scratch[place]), max(high, guide.scratch[place])
    spread = max(high - low, guide.settings.least_spread * tree.header.unit)
    scale = (VISIT_OFFSET + most) * guide.settings.value_scale / spread
    for place in range(node.slots):
        guide.scratch[place] = scale * (guide.scratch[place] - high)
    return visits


@inline
def _improve(tree: Tree, guide: Guide, node: Record) -> int:
    """Puts softmax(logits + sigma(q)) in the scratch space. Returns the sum of visits."""
    visits, total = _weigh_values(tree, guide, node), 0.0
    for place in range(node.slots):
        guide.scratch[place] = guide.priors[node.first + place] * math.exp(guide.scratch[place])
        total += guide.scratch[place]
    for place in range(node.slots):
        guide.scratch[place] /= total
    return visits


@inline
def _sample_arms(tree: Tree, guide: Guide, rng: Record) -> None:
    """Gumbel top-k: the moves of highest logit + noise come first in the block, and are the only arms."""
    root, nodes, priors, noise = tree.nodes[ROOT], tree.nodes, guide.priors, guide.noise
    children = _children(root)
    for child in children:
        gumbel = -math.log(-math.log(max(uniform(rng), LEAST_PRIOR))) if guide.settings.explore else 0.0
        noise[nodes[child].label] = math.log(priors[child]) + gumbel
    root.tried = min(signed(root.slots), guide.settings.considered)
    for arm in range(children.start, children.start + signed(root.tried)):
        best = arm
        for child in range(arm + 1, children.stop):
            if noise[nodes[child].label] > noise[nodes[best].label]:
                best = child
        nodes[arm].label, nodes[best].label = nodes[best].label, nodes[arm].label
        priors[arm], priors[best] = priors[best], priors[arm]


@inline
def _score_arms(tree: Tree, guide: Guide) -> None:
    """Halving ranks by logit + noise + sigma(q), with the same noise throughout."""
    root = tree.nodes[ROOT]
    _weigh_values(tree, guide, root)
    for place in range(root.tried):
        arm = tree.nodes[root.first + place]
        score = guide.noise[arm.label] + guide.scratch[place]
        tree.means[root.first + place] = score if arm.visits else -math.inf


@inline
def _add_dirichlet_noise(tree: Tree, guide: Guide, rng: Record) -> None:
    root, total = tree.nodes[ROOT], 0.0
    for place in range(root.slots):
        guide.scratch[place] = _gamma(rng, NOISE_CONCENTRATION / root.slots)
        total += guide.scratch[place]
    for place in range(root.slots):
        prior = guide.priors[root.first + place]
        guide.priors[root.first + place] = prior + NOISE_SHARE * (guide.scratch[place] / total - prior)


@inline
def _gamma(rng: Record, shape: float) -> float:
    """A draw from the gamma distribution (Marsaglia and Tsang 2000), boosted to work below a shape of 1."""
    middle = shape + 2 / 3
    while True:
        deviation = normal(rng)
        cube = (1 + deviation / math.sqrt(9 * middle)) ** 3
        if cube > 0 and math.log(1 - uniform(rng)) < deviation**2 / 2 + middle * (1 - cube + math.log(cube)):
            return middle * cube * (1 - uniform(rng)) ** (1 / shape)
