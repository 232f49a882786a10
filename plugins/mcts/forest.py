"""Many searches side by side, so that a network evaluates a leaf of each in one batch."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from framework import Environment, stop_if_asked
from framework.compiled import Array, Batch, Record, call, compiled, inline, layout, uniform

from .answers import Answers, is_known, key_of, new_answers, remember, slot_of
from .iteration import back_up, select
from .priors import Guide, conclude, guided_child, open_root, set_priors
from .root import HALVING
from .stacks import row, stack
from .tree import NONE, ROOT, Tree, add_all_children, new_path, plant
from .walk import Walk, earned, is_open, new_walk, play_out, prepare, restart

ILLEGAL = -1.0  # a move's share in a policy
SAMPLED_MOVES = 30  # an exploring PUCT draws the first moves of a game by their visits, as AlphaZero does

LEAF = layout(
    node=np.int64,  # NONE if it has no children, and so takes no priors
    depth=np.int64,
    row=np.int64,  # in the batch that it waits for, or NONE
    key=np.int64,  # of its observation
    ticket=np.float64,  # for a move drawn by its visits; one a search, so that slices change nothing
)
OUTCOME = layout(action=np.int64, value=np.float64)


class Network(Protocol):
    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        """From flat observations [batch, size] to logits [batch, actions] and the mover's values [batch]."""

    def check(self, env: Environment) -> None:
        """Raise a UsageError unless it can evaluate this environment."""


class Leaves(NamedTuple):
    """A row for each tree, but the three arrays of the batch are filled from the top."""

    at: Array
    paths: Array
    moves: Array  # made before the root
    earned: Array  # per player, on the way to the leaf
    observations: Array
    logits: Array
    values: Array
    outcomes: Array
    policies: Array


class Forest:
    """`playout_share` of a leaf's value comes from a random playout, and the rest from the network."""

    def __init__(
        self,
        env: Environment,
        size: int,
        tree: Tree,
        guide: Guide,
        network: Network | None,
        playout_share: float,
    ) -> None:
        self.env, self.network = env, network
        self.playout_share = float(playout_share) if network else 1.0
        self.trees, self.walks, self.guides = (
            stack(tree, size),
            stack(new_walk(env), size),
            stack(guide, size),
        )
        leaf = Leaves(
            at=np.zeros((), LEAF),
            paths=new_path(),
            moves=np.zeros((), np.int64),
            earned=np.zeros(env.players),
            observations=np.zeros(math.prod(env.observation_shape) if network else 0, np.float32),
            logits=np.zeros(env.actions, np.float32),
            values=np.zeros((), np.float32),
            outcomes=np.zeros((), OUTCOME),
            policies=np.zeros(env.actions),
        )
        self.leaves = stack(leaf, size)
        self.answers = new_answers(len(leaf.observations), env.actions)

    def forget(self) -> None:
        """Call it whenever the network has changed."""
        self.answers.era[0] += 1

    def search(self, batch: Batch, slots: Array, seeds: Array, iterations: int) -> tuple[Array, Array]:
        """Searches these slots of the batch. The OUTCOME and policy of each last until the next call."""
        count, moves, streams = len(slots), self.leaves.moves, self.walks.rng["state"]
        moves[:count], streams[:count] = batch.moves[slots], seeds
        prepare(self.walks, self.env, moves, streams)
        with self.env.rules as rules:
            _copy_roots(rules, self.walks.root, batch.states, slots)
        self.trees.header["size"] = 0
        self.guides.arms.schedule["budget"] = iterations
        self.grow(count, iterations)
        return self.leaves.outcomes[:count], self.leaves.policies[:count]

    def grow(self, count: int, visits: int, is_late: Callable[[], bool] = lambda: False) -> None:
        """Searches on in the first `count` trees, until each root has that many visits.

        `is_late` is asked after each batch, since a run of cached evaluations says nothing of the time that
        the next iterations take. Once it is true, the iterations under way are the last.
        """
        leaves, answers, bits = self.leaves, self.answers, self.leaves.observations.view(np.uint32)
        stacks = self.trees, self.walks, self.guides, leaves
        while True:
            with self.env.rules as rules:
                waiting = _advance(rules, *stacks, answers, bits, count, visits, self.playout_share)
            if not (waiting and self.network):
                return
            stop_if_asked()
            leaves.logits[:waiting], leaves.values[:waiting] = self.network.evaluate(
                leaves.observations[:waiting]
            )
            if is_late():
                visits = min(visits, int(self.trees.nodes["visits"][:count, ROOT].max()) + 1)


@compiled
def _copy_roots(rules: Record, roots: Array, states: Array, slots: Array) -> None:
    for index in range(len(slots)):
        call.copy(rules, roots[index], states[slots[index]])


@compiled
def _advance(
    rules: Record,
    trees: Tree,
    walks: Walk,
    guides: Guide,
    leaves: Leaves,
    answers: Answers,
    bits: Array,  # of the batch's observations
    count: int,
    visits: int,
    playout_share: float,
) -> int:
    """Takes in the network's answers, and goes on to each tree's next question. Returns their number."""
    waiting, has_network = 0, leaves.observations.shape[1] > 0
    for index in range(count):
        tree, walk, guide = row(trees, index), row(walks, index), row(guides, index)
        leaf, path = leaves.at[index], leaves.paths[index]
        if tree.header.size == 0:
            restart(rules, walk)
            plant(rules, tree, walk, call.player(rules, walk.root))
            leaf.row = NONE
        elif leaf.row == NONE and tree.nodes[ROOT].visits >= visits:
            continue
        while tree.nodes[ROOT].visits < visits:
            if leaf.row == NONE:
                _find_leaf(rules, tree, walk, guide, path, leaf)
                if has_network and is_open(walk):
                    call.observe(rules, walk.state, walk.at.mover, leaves.observations[waiting])
                    leaf.key = key_of(answers, bits[waiting])
                    if not is_known(answers, leaf.key):
                        leaf.row, waiting = waiting, waiting + 1
                        break
            else:
                remember(answers, leaf.key, leaves.logits[leaf.row], leaves.values[leaf.row])
            _evaluate(rules, tree, walk, guide, leaves, answers, index, playout_share)
            if leaf.depth == 0:
                open_root(tree, guide, walk.rng)
                leaf.ticket = uniform(walk.rng)
            else:
                back_up(rules, tree, walk, path, leaf.depth)
            leaf.row = NONE
        if leaf.row == NONE:
            _decide(tree, guide, leaves, index)
    return waiting


@inline
def _find_leaf(rules: Record, tree: Tree, walk: Walk, guide: Guide, path: Array, leaf: Record) -> None:
    leaf.depth, leaf.node = select(rules, tree, walk, path, guided_child, guide), NONE
    if not is_open(walk):
        return
    node = ROOT
    if leaf.depth > 0:
        last = path[leaf.depth - 1]
        node = last.outcome if walk.at.chance or walk.at.noisy else last.node
    if node != NONE and tree.nodes[node].tried == 0:
        add_all_children(rules, tree, walk, tree.nodes[node])
        leaf.node = node if tree.nodes[node].tried > 0 else NONE


@inline
def _evaluate(
    rules: Record,
    tree: Tree,
    walk: Walk,
    guide: Guide,
    leaves: Leaves,
    answers: Answers,
    index: int,
    playout_share: float,
) -> None:
    """Adds the leaf's value to the walk, and gives the leaf its priors. What the mover gains, others lose."""
    if not is_open(walk):
        return
    leaf, before = leaves.at[index], leaves.earned[index]
    mover, weight, slot = walk.at.mover, walk.at.weight, slot_of(answers, leaf.key)
    for player in range(rules.players):
        before[player] = earned(walk, player)
    if playout_share > 0:
        play_out(rules, walk)
    for player in range(rules.players):
        guessed = weight * answers.outputs[slot, -1] * (1 if player == mover else -1)
        played = earned(walk, player) - before[player]
        walk.banked[player] = before[player] + guessed + playout_share * (played - guessed)
        walk.rewards[player] = 0.0
    if leaf.node != NONE:
        guess = (walk.banked[mover] - before[mover]) / weight
        set_priors(tree, guide, tree.nodes[leaf.node], answers.outputs[slot], guess)


@inline
def _decide(tree: Tree, guide: Guide, leaves: Leaves, index: int) -> None:
    leaves.policies[index] = ILLEGAL
    child, root = conclude(tree, guide, leaves.policies[index]), tree.nodes[ROOT]
    if (
        guide.settings.explore
        and guide.arms.schedule.policy != HALVING
        and leaves.moves[index] < SAMPLED_MOVES
    ):
        child, ticket = root.first - 1, leaves.at[index].ticket * root.visits
        while ticket >= 0:
            child += 1
            ticket -= tree.nodes[child].visits
    move, outcome = tree.nodes[child], leaves.outcomes[index]
    outcome.action, outcome.value = move.label, move.total / move.visits
