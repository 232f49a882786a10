"""The planners: each is the one search with a root policy and a rule for the final choice."""

import math
from abc import abstractmethod
from copy import copy
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from framework import Decision, Environment, Options, Planner, State, UsageError
from framework.compiled import Array, Batch
from framework.needs import LISTED_ACTIONS, NO_CHANCE, PERFECT_INFORMATION, SIMULATION, TURNS, Need

from . import root
from .grave import Amaf, new_amaf
from .noise import needs_a_key
from .reuse import Memory
from .scale import WIN_OR_LOSE, scale_of
from .search import Search
from .tree import NODES_PER_ITERATION, NOTE, Tree, new_path, new_tree, node_bytes, tally_layout
from .walk import new_walk

DEFAULT_ITERATIONS = 1000
KEPT_NODES = 1_500_000  # a larger tree frees its memory after the move, which takes milliseconds
RECOMMENDATIONS = {
    "most_visited": root.MOST_VISITED,
    "best_mean": root.BEST_MEAN,
    "lower_bound": root.LOWER_BOUND,
}
REUSE_ROOM = 4  # a tree that is carried over has room for this many moves' iterations
DUEL = Need("two players who win, lose or draw", lambda env: env.players == 2 and env.win_lose_draw)
OPTION_NEEDS = {
    "solver": (DUEL, NO_CHANCE, Need("no discount", lambda env: env.discount == 1)),
    "reuse": (NO_CHANCE,),
}

Exploration = Annotated[float, Field(ge=0, le=1e30)]


class BudgetOptions(Options):
    iterations: int | None = Field(ge=1, le=10**15)
    seconds: float | None = Field(gt=0)
    megabytes: int = Field(ge=1, le=200_000)  # nodes are numbered in 32 bits
    # The YAML's default is null. A config stored without this option was searched as if it stated this range.
    return_range: tuple[float, float] | None = WIN_OR_LOSE

    @field_validator("return_range", mode="before")
    @classmethod
    def _is_a_rising_pair(cls, ends: object) -> object:
        match ends:
            case None:
                return ends
            case [int() | float() as low, int() | float() as high] if low < high:
                return ends
        raise ValueError("Give the lowest and the highest return, as in [-1,1]")

    @model_validator(mode="before")
    @classmethod
    def _has_a_budget(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A default in the YAML would cap every search that asks for seconds."""
        if values.get("iterations") is None and values.get("seconds") is None:
            return {**values, "iterations": DEFAULT_ITERATIONS}
        return values


class SearchOptions(BudgetOptions):
    exploration: Exploration
    solver: bool | None  # these two are on by None wherever the environment allows it
    reuse: bool | None


class AnytimeOptions(SearchOptions):
    recommend: Literal["most_visited", "best_mean", "lower_bound"]


class GraveOptions(AnytimeOptions):
    reference: int = Field(ge=1, le=10**15)
    bias: float = Field(ge=0, le=1e6)
    heuristic_share: float = Field(ge=0, le=1)


class TreeSearch(Planner):
    options: BudgetOptions
    needs = (TURNS, PERFECT_INFORMATION, SIMULATION, LISTED_ACTIONS)
    policy: ClassVar[int]
    recommendation: int

    @cached_property
    def _idle(self) -> list[Search]:
        """Building a search takes longer than a small one runs."""
        return []

    def check(self, env: Environment) -> None:
        super().check(env)
        if needs_a_key(env):
            raise UsageError(
                f"{self.name} does not fit {env.name}: it plans for each outcome of a noisy move, and cannot "
                "find two that are alike. Set `keyed = True`, and write a `key` that is equal for positions "
                "that call for the same play. A constant key makes plans that ignore the noise."
            )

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
        planner = copy(self)
        planner.options = self.options.model_copy(update=changes)
        return planner

    @abstractmethod
    def _new_search(self, env: Environment, iterations: int | None) -> Search: ...

    def _new_tree(
        self,
        env: Environment,
        wanted: float,
        exploration: float,
        share: float,
        beside: int,
        tables: float = 0,
    ) -> Tree:
        """Room for the `wanted` nodes and GRAVE's `tables`, within a `share` of the planner's memory.

        A tree policy keeps so many bytes `beside` each node.
        """
        scale, room = scale_of(env, self.options.return_range), share * self.options.megabytes * 10**6
        table_bytes = env.players * env.actions * tally_layout(scale).itemsize
        tables = math.ceil(min(tables, room / 2 / table_bytes))
        capacity = int(min(wanted, (room - tables * table_bytes) / (node_bytes(scale) + beside)))
        for_root = 1 + env.actions  # its moves always fit, also beside those that it inherits
        try:
            return new_tree(env, max(capacity + for_root, 3 * for_root), exploration, scale, tables)
        except MemoryError:
            raise UsageError(
                f"The system refused {self.name} room for its tree. Lower megabytes={self.options.megabytes}."
            ) from None


class PlayoutSearch(TreeSearch):
    """UCT below the root, and a random playout at each leaf."""

    options: SearchOptions

    @cached_property
    def _memory(self) -> Memory:
        return Memory()

    def check(self, env: Environment) -> None:
        super().check(env)
        for option, needs in OPTION_NEEDS.items():
            if getattr(self.options, option) and not self._uses(option, env):
                unmet = " and ".join(need.phrase for need in needs if not need.is_met(env))
                raise UsageError(
                    f"{self.name} with {option}=true does not fit {env.name}: it needs {unmet}. "
                    f"Set {option}=false."
                )

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        if not self._uses("reuse", env):
            return super().decide(env, state, player, seed)
        iterations, seconds = self.options.iterations, self.options.seconds
        new_search = partial(self._new_search, env, iterations and REUSE_ROOM * iterations, 0.5 / env.players)
        return self._memory.decide(new_search, env, state, seed, iterations, seconds)

    def act(self, batch: Batch, player: int) -> Array:
        """Episodes that run side by side get fresh trees, so that none depends on its neighbours."""
        if self._uses("reuse", batch.env):
            return self._with({"reuse": False}).act(batch, player)
        return super().act(batch, player)

    def _uses(self, option: str, env: Environment) -> bool:
        is_wanted = getattr(self.options, option) is not False
        return is_wanted and all(need.is_met(env) for need in OPTION_NEEDS[option])

    def _new_search(self, env: Environment, iterations: int | None, share: float = 1) -> Search:
        most, path = iterations or math.inf, new_path()
        amaf = self._new_amaf(env, path)
        beside, tables = (NOTE.itemsize, most) if amaf else (0, 0)
        tree = self._new_tree(
            env, NODES_PER_ITERATION * most, self.options.exploration, share, beside, tables
        )
        tree.header["solves"] = self._uses("solver", env)
        arms = root.new_arms(env.actions, self.policy, self.recommendation)
        return Search(env, tree, new_walk(env), arms, path, amaf)

    def _new_amaf(self, env: Environment, path: Array) -> Amaf | None:
        return None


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


class Grave(AnytimeSearch):
    """Means blended with all-moves-as-first means, at the root as everywhere else (Cazenave 2015)."""

    options: GraveOptions
    policy = root.UCB

    def _new_amaf(self, env: Environment, path: Array) -> Amaf:
        with env.rules as rules:
            guesses = bool(rules["heuristic"]) and DUEL.is_met(env)
        options = self.options
        share = options.heuristic_share if guesses else 0.0
        scale = scale_of(env, options.return_range)
        return new_amaf(
            env, path, scale, reference=options.reference, bias=options.bias, heuristic_share=share
        )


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
