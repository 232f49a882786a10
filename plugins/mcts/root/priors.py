"""Root policies with a prior: AlphaZero's (Silver et al. 2017) and Gumbel's (Danihelka et al. 2022)."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from framework import Environment, Options, UsageError
from framework.compiled import Array, Record, inline, layout, new_record, normal, signed, uniform

from ..part import Part, Room, node_fields
from ..selection.puct import LEAST_PRIOR, ImprovementOptions, improve, weigh_values
from ..tree import NONE, ROOT, Tree, children, is_proven
from ..walk import Walk
from . import BY_SELECTION, RootPolicy, write_visits
from .halving import SequentialHalving, best_survivor

NOISE_SHARE, NOISE_CONCENTRATION = 0.25, 10  # AlphaZero's; each move's Dirichlet alpha is 10 / moves
SAMPLED_MOVES = 30  # an exploring PUCT draws the first moves of a game by their visits, as AlphaZero does
# The ticket draws a move by its visits. It is drawn once a search, so that slices change nothing.
DRAW = layout(is_made=np.bool_, ticket=np.float64, is_by_visits=np.bool_)


class ExploringOptions(Options):
    explore: bool


class Exploring(RootPolicy):
    """AlphaZero's root. If it explores, it adds noise to the prior, and draws a game's early moves."""

    options: ExploringOptions

    def check_beside(self, parts: Mapping[str, Part]) -> None:
        if "prior" not in node_fields(parts):
            raise UsageError(
                f"This search needs priors at its root, and the selection rule {parts['selection'].name} "
                "keeps none. Choose selection=puct or a subclass of it, or another planner."
            )

    def workspace(self, env: Environment, room: Room) -> dict[str, Any]:
        return {"draw": new_record(DRAW), "scratch": np.zeros(env.actions), "noise": np.zeros(env.actions)}

    @inline
    def start(self: Any, rules: Record, tree: Tree, walk: Walk) -> None:
        self.draw.is_made = self.draw.is_by_visits = False

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        self.start(rules, tree, way)

    @inline
    def choose(self: Any, rules: Record, tree: Tree, walk: Walk) -> int:
        if tree.nodes[ROOT].tried == 0:
            return NONE  # the root is evaluated first, which gives it its priors
        if not self.draw.is_made:
            self.add_noise(tree, walk.rng)
            self.draw.is_made, self.draw.ticket = True, uniform(walk.rng)
            self.draw.is_by_visits = self.explore and walk.at.root_moves < SAMPLED_MOVES
        return self.choose_with_noise(tree)

    @inline
    def choose_with_noise(self: Any, tree: Tree) -> int:
        return BY_SELECTION

    @inline
    def add_noise(self: Any, tree: Tree, rng: Record) -> None:
        root, total = tree.nodes[ROOT], 0.0
        for place in range(signed(root.slots) if self.explore else 0):
            self.noise[place] = _gamma(rng, NOISE_CONCENTRATION / root.slots)
            total += self.noise[place]
        for place in range(signed(root.slots) if self.explore else 0):
            child = tree.nodes[root.first + place]
            child.prior += NOISE_SHARE * (self.noise[place] / total - child.prior)

    @inline
    def recommend(self: Any, tree: Tree) -> int:
        """A drawn move that has been proven to lose gives way to the most visited."""
        child, ticket = signed(tree.nodes[ROOT].first) - 1, self.draw.ticket * tree.nodes[ROOT].visits
        while self.draw.is_by_visits and ticket >= 0:
            child += 1
            ticket -= tree.nodes[child].visits
        return child if self.draw.is_by_visits and not is_proven(tree.nodes[child]) else _by_merit(self, tree)

    @inline
    def write_policy(self: Any, tree: Tree, chosen: int, policy: Array) -> None:
        """A search that has proven its root stops early, so its shares would mislead a learner."""
        self.write_target(tree, policy)
        for place in range(signed(tree.nodes[ROOT].slots) if is_proven(tree.nodes[ROOT]) else 0):
            child = signed(tree.nodes[ROOT].first) + place
            policy[tree.nodes[child].label] = child == chosen

    @inline
    def write_target(self: Any, tree: Tree, policy: Array) -> None:
        write_visits(tree, policy)


_by_merit = RootPolicy.recommend


class GumbelRootOptions(ExploringOptions, ImprovementOptions):
    considered: int = Field(ge=1, le=10**9)  # the moves that it samples


class GumbelRoot(Exploring, SequentialHalving):
    """Sequential Halving on logit + noise + sigma(q), over moves sampled from the prior."""

    options: GumbelRootOptions

    @inline
    def carry(self: Any, old: Any, rules: Record, old_tree: Tree, way: Walk, tree: Tree) -> None:
        self.draw.is_made, self.schedule.survivors = False, 0

    @inline
    def add_noise(self: Any, tree: Tree, rng: Record) -> None:
        """Gumbel top-k: the moves of highest logit + noise come first in the block, and are the only arms."""
        root, proven = tree.nodes[ROOT], 0
        for child in tree.nodes[root.first : root.first + root.slots]:
            gumbel = -math.log(-math.log(max(uniform(rng), LEAST_PRIOR))) if self.explore else 0.0
            self.noise[child.label] = math.inf if is_proven(child) else math.log(child.prior) + gumbel
            proven += is_proven(child)  # under reuse; the solver must still see them
        root.tried = 0
        for _ in range(min(signed(root.slots), self.considered + proven)):
            self.add_arm(tree)

    @inline
    def add_arm(self: Any, tree: Tree) -> None:
        root, nodes = tree.nodes[ROOT], tree.nodes
        arm = best = signed(root.first + root.tried)
        for child in range(arm + 1, signed(root.first + root.slots)):
            if self.noise[nodes[child].label] > self.noise[nodes[best].label]:
                best = child
        nodes[-1] = nodes[arm]  # the last node is never in use
        nodes[arm] = nodes[best]
        nodes[best] = nodes[-1]
        root.tried += 1

    @inline
    def choose_with_noise(self: Any, tree: Tree) -> int:
        return self.next_arm(tree)

    @inline
    def start_again(self: Any, tree: Tree) -> None:
        """If the solver has ruled out every arm, the next move becomes one."""
        self.schedule.survivors = 0
        if best_survivor(self, tree) == NONE and tree.nodes[ROOT].tried < tree.nodes[ROOT].slots:
            self.add_arm(tree)

    @inline
    def prepare(self: Any, tree: Tree, is_new: bool) -> None:
        if self.round_is_over(tree):  # only then are the arms ranked
            self.score_arms(tree)

    @inline
    def score_arms(self: Any, tree: Tree) -> None:
        """With the same noise throughout."""
        root = tree.nodes[ROOT]
        weigh_values(self, tree, root)
        for arm in children(root):
            tree.means[arm] = self.noise[tree.nodes[arm].label] + self.scratch[arm - signed(root.first)]

    @inline
    def recommend(self: Any, tree: Tree) -> int:
        self.score_arms(tree)
        return best_survivor(self, tree)

    @inline
    def write_target(self: Any, tree: Tree, policy: Array) -> None:
        root = tree.nodes[ROOT]
        improve(self, tree, root)
        for place in range(root.slots):
            policy[tree.nodes[root.first + place].label] = self.scratch[place]


@inline
def _gamma(rng: Record, shape: float) -> float:
    """A draw from the gamma distribution (Marsaglia and Tsang 2000), boosted to work below a shape of 1."""
    middle = shape + 2 / 3
    while True:
        deviation = normal(rng)
        cube = (1 + deviation / math.sqrt(9 * middle)) ** 3
        if cube > 0 and math.log(1 - uniform(rng)) < deviation**2 / 2 + middle * (1 - cube + math.log(cube)):
            return middle * cube * (1 - uniform(rng)) ** (1 / shape)
