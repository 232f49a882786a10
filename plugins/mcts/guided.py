"""The planners that a network can guide. Without one they take uniform priors and random playouts."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from framework import Decision, Environment, State, UsageError, derive_seed, make_seat
from framework.compiled import Batch

from .batched import BatchedSearch
from .evaluation import Evaluation
from .evaluation.network import BatchedEvaluation, Network
from .options import GuidedOptions, GumbelOptions
from .part import Part
from .planners import TreeSearch
from .root import RootPolicy
from .root.priors import Exploring, GumbelRoot
from .search import Search
from .selection.puct import ImprovedPolicy, PuctRule

CONSIDERED = 16  # of a network's likeliest moves, as published
NO_SPREAD = 1e-8


class GuidedSearch(TreeSearch):
    options: GuidedOptions
    own_parts: ClassVar = {"selection": PuctRule, "root": Exploring}
    network: Network | None = None
    _is_frozen = False

    def __init__(self, options: GuidedOptions) -> None:
        super().__init__(options)
        if options.network:
            owner = make_seat(options.network, "network")
            if not (isinstance(search := getattr(owner, "search", None), GuidedSearch) and search.network):
                raise UsageError(f"{options.network} holds {owner.name}. Name a run of alphazero as network.")
            self._follow(search.network, is_frozen=True)

    def guided_by(self, network: Network, is_frozen: bool = False) -> Self:
        """The same planner with this `network`. If it `is_frozen`, its evaluations outlast a move."""
        planner = self._with({"network": None})
        planner._follow(network, is_frozen)
        return planner

    def own_part(self, kind: str, env: Environment) -> Part:
        if kind == "evaluation" and self.network:
            evaluation = self._configured(getattr(self.network, "leaf_evaluation", None) or BatchedEvaluation)
            evaluation.name, evaluation.network = f"{self.name} with a network", self.network
            return evaluation
        return super().own_part(kind, env)

    def evaluates_in_batches(self, env: Environment) -> bool:
        """Whether its leaves wait for Python, as they do for a network outside the compiled search."""
        evaluation = self.parts(env)["evaluation"]
        return isinstance(evaluation, Evaluation) and type(evaluation).serve is not Evaluation.serve

    def batched(
        self, env: Environment, size: int
    ) -> Callable[[Sequence[State], Sequence[int]], list[Decision]] | None:
        """A function that decides up to `size` states of `env` at once; None if each needs its own search."""
        options, iterations = self.options, self.options.iterations
        is_special = (
            options.seconds or self._uses("reuse", env) or type(self).decide is not GuidedSearch.decide
        )
        if is_special or not (iterations and self.evaluates_in_batches(env)):
            return None
        search = BatchedSearch(
            lambda trees: self._new_forest(env, trees, iterations, trees), size, iterations, options.megabytes
        )
        return lambda states, seeds: search(states, [*map(self._seed, seeds)])

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        return super().decide(env, state, player, self._seed(seed))

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        iterations = self.options.iterations
        if self.options.seconds or not (iterations and self.evaluates_in_batches(batch.env)):
            return super().act(batch, player)
        actions, slots = np.zeros(len(batch), np.int64), np.flatnonzero(batch.waiting_for(player))
        if len(slots):
            seeds = [
                self._seed(derive_seed(batch.state(slot).seed, "agent", player)) for slot in slots.tolist()
            ]
            forest = self.new_forest(batch.env, len(slots))
            actions[slots] = forest.search(batch, slots, np.array(seeds), iterations)[0]["action"]
        return actions

    def _seed(self, seed: int) -> int:
        return 0 if self.deterministic else seed  # so that even ties fall one way

    def _follow(self, network: Network, is_frozen: bool) -> None:
        options = self.options
        if options.evaluation:
            raise UsageError(f"The network would evaluate the leaves. Drop it, or {options.evaluation.name}.")
        self.network, self._is_frozen = network, is_frozen
        varies = options.explore or options.playout_share or options.seconds or options.reuse is not False
        self.deterministic = not (varies or options.selection or options.root)

    def _new_search(self, env: Environment, iterations: int | None, share: float = 1) -> Search:
        return Search(self._new_forest(env, 1, iterations, share), forgets=not self._is_frozen)


class Puct(GuidedSearch):
    """AlphaZero's search (Silver et al. 2017)."""

    def own_part(self, kind: str, env: Environment) -> Part:
        if kind == "root" and self.options.selection and not self.options.explore:
            return RootPolicy()  # which asks for no priors
        return super().own_part(kind, env)


class Gumbel(GuidedSearch):
    """Sequential Halving over moves sampled from the prior (Danihelka et al. 2022)."""

    options: GumbelOptions

    def own_part(self, kind: str, env: Environment) -> Part:
        options = self.options
        # A learned range counts the noise of single returns, which would flatten real differences.
        spread = options.least_spread or (1.0 if self.network or self._scale(env).known else NO_SPREAD)
        if kind == "root":
            considered = options.considered or (CONSIDERED if self.network else env.actions)
            return self._configured(GumbelRoot, least_spread=spread, considered=considered)
        if kind == "selection" and options.full:
            return self._configured(ImprovedPolicy, least_spread=spread)
        return super().own_part(kind, env)
