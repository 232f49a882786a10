"""The planners: each is the one search with a root policy and a rule for the final choice."""

import math
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from framework import Decision, Environment, Options, Planner, State, UsageError
from framework.needs import LISTED_ACTIONS, PERFECT_INFORMATION, SIMULATION, TURNS

from . import root
from .iteration import new_path
from .search import Search
from .tree import NODE_BYTES, NODES_PER_ITERATION, Tree, new_tree
from .walk import new_walk

DEFAULT_ITERATIONS = 1000
KEPT_NODES = 1_500_000  # a larger tree frees its memory after the move, which takes milliseconds
RECOMMENDATIONS = {
    "most_visited": root.MOST_VISITED,
    "best_mean": root.BEST_MEAN,
    "lower_bound": root.LOWER_BOUND,
}

Exploration = Annotated[float, Field(ge=0, le=1e30)]


class BudgetOptions(Options):
    iterations: int | None = Field(ge=1, le=10**15)
    seconds: float | None = Field(gt=0)
    megabytes: int = Field(ge=1, le=200_000)  # nodes are numbered in 32 bits

    @model_validator(mode="before")
    @classmethod
    def _has_a_budget(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A default in the YAML would cap every search that asks for seconds."""
        if values.get("iterations") is None and values.get("seconds") is None:
            return {**values, "iterations": DEFAULT_ITERATIONS}
        return values


class SearchOptions(BudgetOptions):
    exploration: Exploration


class AnytimeOptions(SearchOptions):
    recommend: Literal["most_visited", "best_mean", "lower_bound"]


class TreeSearch(Planner):
    options: BudgetOptions
    needs = (TURNS, PERFECT_INFORMATION, SIMULATION, LISTED_ACTIONS)
    policy: ClassVar[int]
    recommendation: int

    def __init__(self, options: BudgetOptions) -> None:
        super().__init__(options)
        self._idle: list[Search] = []  # building a search takes longer than a small one runs

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        try:
            search = self._idle.pop()
        except IndexError:
            search = None
        if search is None or search.env is not env:
            search = self._new_search(env, self.options.iterations)
        search.restart(state, seed)
        decision = search.run(self.options.iterations, self.options.seconds)
        if search.tree.header["size"] <= KEPT_NODES:
            self._idle.append(search)
        return decision

    def with_budget(self, share: float) -> Self:
        """The same planner with a share of its iterations and seconds."""
        iterations, seconds = self.options.iterations, self.options.seconds
        budget = {
            "iterations": iterations and max(1, round(share * iterations)),
            "seconds": seconds and share * seconds,
        }
        return self._with(budget)

    def with_iterations(self, iterations: int) -> Self:
        return self._with({"iterations": iterations, "seconds": None})

    def _with(self, changes: dict[str, Any]) -> Self:
        planner = object.__new__(type(self))
        vars(planner).update(vars(self), options=self.options.model_copy(update=changes), _idle=[])
        return planner

    @abstractmethod
    def _new_search(self, env: Environment, iterations: int | None) -> Search: ...

    def _new_tree(self, env: Environment, wanted: float, exploration: float, share: float = 1) -> Tree:
        """Room for the `wanted` nodes, within a `share` of the planner's memory."""
        capacity = int(min(wanted, share * self.options.megabytes * 10**6 / NODE_BYTES))
        try:
            return new_tree(
                capacity + 1 + env.actions, env.actions, exploration
            )  # the root's moves always fit
        except MemoryError:
            raise UsageError(
                f"The system refused {self.name} room for its tree. Lower megabytes={self.options.megabytes}."
            ) from None


class PlayoutSearch(TreeSearch):
    """UCT below the root, and a random playout at each leaf."""

    options: SearchOptions

    def _new_search(self, env: Environment, iterations: int | None) -> Search:
        tree = self._new_tree(env, NODES_PER_ITERATION * (iterations or math.inf), self.options.exploration)
        arms = root.new_arms(env.actions, self.policy, self.recommendation)
        return Search(env, tree, new_walk(env), arms, new_path())


class AnytimeSearch(PlayoutSearch):
    """A search that need not know its budget."""

    options: AnytimeOptions

    def __init__(self, options: AnytimeOptions) -> None:
        super().__init__(options)
        self.recommendation = RECOMMENDATIONS[options.recommend]

    def start(self, env: Environment, state: State, seed: int = 0) -> Search:
        """A search to run, stop and ask by hand. It has made one iteration, so it has a decision already."""
        self.check(env)
        if env.is_over(state):
            raise UsageError("The episode is over, so there is nothing to search.")
        search = self._new_search(env, None)
        search.restart(state, seed)
        search.run(iterations=1)
        return search


class Uct(AnytimeSearch):
    """UCB1 at the root as everywhere else (Kocsis and Szepesvári 2006)."""

    policy = root.UCB


class SequentialHalving(PlayoutSearch):
    """Rounds that share the budget equally, each dropping the worse half (Karnin, Koren and Somekh 2013)."""

    policy = root.HALVING
    recommendation = root.BEST_SURVIVOR


class AnytimeHalving(AnytimeSearch):
    """Pass after pass of the shortest Sequential Halving (Sagers, Winands and Soemers 2024)."""

    policy = root.ANYTIME_HALVING


class ContinuousHalving(AnytimeSearch):
    """Halving without rounds: a move's visits fall off as 1 / rank."""

    policy = root.CONTINUOUS_HALVING
