"""The planners that a network can guide. Without one they take uniform priors and random playouts."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from framework import Decision, Environment, FullPath, State, UsageError, derive_seed, make_seat
from framework.compiled import Batch

from . import root
from .forest import ILLEGAL, Forest, Network
from .planners import DUEL, BudgetOptions, Exploration, TreeSearch
from .priors import GUIDE_BYTES, new_guide
from .search import Search, Verdict
from .stacks import row
from .tree import ROOT

CONSIDERED = 16  # of a network's likeliest moves, as published
NO_SPREAD = 1e-8


class GuidedOptions(BudgetOptions):
    network: FullPath | None
    playout_share: float = Field(ge=0, le=1)
    exploration: Exploration
    explore: bool


class GumbelOptions(GuidedOptions):
    considered: int | None = Field(ge=1, le=10**6)
    value_scale: float = Field(ge=0, le=1e6)
    least_spread: float | None = Field(ge=NO_SPREAD)
    full: bool


class GuidedSearch(TreeSearch):
    options: GuidedOptions

    def __init__(self, options: GuidedOptions) -> None:
        super().__init__(options)
        self.network: Network | None = None
        self._is_frozen = False
        if options.network:
            owner = make_seat(options.network, "network")
            if not (isinstance(search := getattr(owner, "search", None), GuidedSearch) and search.network):
                raise UsageError(f"{options.network} holds {owner.name}. Name a run of alphazero as network.")
            self._follow(search.network, is_frozen=True)

    def guided_by(self, network: Network, is_frozen: bool = False) -> Self:
        """The same planner with this network. The answers of a frozen one are kept from move to move."""
        planner = self._with({"network": None})
        planner._follow(network, is_frozen)
        return planner

    def check(self, env: Environment) -> None:
        super().check(env)
        if self.network:
            if not (env.observation_shape and (env.players == 1 or DUEL.is_met(env))):
                raise UsageError(
                    f"{self.name} with a network does not fit {env.name}: it needs numeric observations, "
                    "and one player or two who win, lose or draw."
                )
            self.network.check(env)

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        return super().decide(env, state, player, self._seed(seed))

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        iterations = self.options.iterations
        if not (self.network and iterations) or self.options.seconds:
            return super().act(batch, player)
        actions, slots = np.zeros(len(batch), np.int64), np.flatnonzero(batch.waiting_for(player))
        if len(slots):
            seeds = [
                self._seed(derive_seed(batch.state(slot).seed, "agent", player)) for slot in slots.tolist()
            ]
            outcomes, _ = self.new_forest(batch.env, len(slots)).search(
                batch, slots, np.array(seeds), iterations
            )
            actions[slots] = outcomes["action"]
        return actions

    def new_forest(self, env: Environment, size: int) -> Forest:
        """Room for `size` searches at once, which share the planner's memory."""
        options = self.options
        wanted = (2 + env.actions) * (1 + (options.iterations or math.inf))
        tree = self._new_tree(env, wanted, options.exploration, 1 / size, beside=GUIDE_BYTES)
        settings = options.model_dump(
            include={"explore", "full", "considered", "least_spread", "value_scale"}
        )
        settings["considered"] = settings.get("considered") or (CONSIDERED if self.network else env.actions)
        # A learned range counts the noise of single returns, which would flatten real differences.
        usual_spread = NO_SPREAD if len(tree.extents) and not self.network else 1.0
        settings["least_spread"] = settings.get("least_spread") or usual_spread
        guide = new_guide(tree, self.policy, self.recommendation, has_network=bool(self.network), **settings)
        return Forest(env, size, tree, guide, self.network, options.playout_share)

    def _seed(self, seed: int) -> int:
        return 0 if self.deterministic else seed  # so that even ties fall one way

    def _follow(self, network: Network, is_frozen: bool) -> None:
        options = self.options
        self.network, self._is_frozen = network, is_frozen
        self.deterministic = not (options.explore or options.playout_share or options.seconds)

    def _new_search(self, env: Environment, iterations: int | None) -> Search:
        return LoneTree(self.new_forest(env, 1), self._is_frozen)


class Puct(GuidedSearch):
    """AlphaZero's search (Silver et al. 2017)."""

    policy = root.UCB
    recommendation = root.MOST_VISITED


class Gumbel(GuidedSearch):
    """Sequential Halving over moves sampled from the prior (Danihelka et al. 2022)."""

    options: GumbelOptions
    policy = root.HALVING
    recommendation = root.BEST_SURVIVOR


class LoneTree(Search):
    """A forest of one tree, with the slices and the clock of any search."""

    def __init__(self, forest: Forest, keeps_answers: bool) -> None:
        self._forest, self._keeps_answers = forest, keeps_answers
        tree, walk, guide = row(forest.trees, 0), row(forest.walks, 0), row(forest.guides, 0)
        super().__init__(forest.env, tree, walk, guide.arms, forest.leaves.paths[0])

    def restart(self, state: State, seed: int) -> None:
        super().restart(state, seed)
        self._forest.leaves.moves[0] = state.moves
        if not self._keeps_answers:
            self._forest.forget()

    def _iterate(self, count: int) -> Verdict:
        self._forest.grow(min(count, 1), count and self._verdict.iterations + count, self._is_late)
        policy, (action, value) = self._forest.leaves.policies[0], self._forest.leaves.outcomes[0].item()
        moves = np.flatnonzero(policy != ILLEGAL)
        return Verdict(moves, policy[moves], len(moves), action, value, int(self.tree.nodes[ROOT]["visits"]))
