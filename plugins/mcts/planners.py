"""The planners: each is the one search, with its own choice of parts."""

import math
from copy import copy
from functools import cached_property, partial
from typing import Any, ClassVar, Self, TypeVar

from framework import Decision, Environment, Planner, State, UsageError
from framework.compiled import Array, Batch, Rules
from framework.needs import LISTED_ACTIONS, NO_CHANCE, PERFECT_INFORMATION, SIMULATION, TURNS

from .backup import Mean, Sampling
from .backup.solver import Solver
from .evaluation import Evaluation, HeuristicMix
from .forest import Forest
from .noise import needs_a_key
from .options import AnytimeOptions, GraveOptions, SearchOptions
from .part import Part, Room, node_fields
from .playout import Random
from .reuse import GameMemory, Memory, games_that_fit
from .root import Recommending, RootPolicy, halving
from .scale import WIN_OR_LOSE, Scale
from .search import Search
from .selection.grave import GraveRule
from .selection.ucb1 import Ucb1
from .trial import try_new_parts

KEPT_NODES = 1_500_000  # a larger tree frees its memory after the move, which takes milliseconds
NODES_PER_ITERATION = 16  # more than the blocks ever take, on average, where moves are added one by one
REUSE_ROOM = 4  # a tree that is carried over has room for this many moves' iterations
OPTION_NEEDS = {"solver": Solver.needs, "reuse": (NO_CHANCE,)}
USUAL_PARTS = {
    "selection": Ucb1,
    "root": RootPolicy,
    "playout": Random,
    "backup": Mean,
    "evaluation": Evaluation,
}

P = TypeVar("P", bound=Part)


class TreeSearch(Planner):
    options: SearchOptions
    needs = (TURNS, PERFECT_INFORMATION, SIMULATION, LISTED_ACTIONS)
    own_parts: ClassVar[dict[str, type[Part]]] = {}  # by kind, where they are not the usual ones

    def parts(self, env: Environment) -> dict[str, Part]:
        """By kind, the parts with which it searches `env`."""
        chosen = {kind: getattr(self.options, kind) or self.own_part(kind, env) for kind in USUAL_PARTS}
        chosen = {kind: part.beside(chosen) for kind, part in chosen.items()}
        return chosen | {"propagation": Solver() if self._uses("solver", env) else Sampling()}

    def own_part(self, kind: str, env: Environment) -> Part:
        """The part of this `kind` for `env`, where the options name none."""
        return self._configured((USUAL_PARTS | self.own_parts)[kind])

    def check(self, env: Environment) -> None:
        super().check(env)
        if env.rules in self._fitting:
            return
        if needs_a_key(env):
            raise UsageError(
                f"{self.name} does not fit {env.name}: it plans for each outcome of a noisy move, and cannot "
                "find two that are alike. Set `keyed = True`, and write a `key` that is equal for positions "
                "that call for the same play. A constant key makes plans that ignore the noise."
            )
        for option, needs in OPTION_NEEDS.items():
            if getattr(self.options, option) and not self._uses(option, env):
                unmet = " and ".join(need.phrase for need in needs if not need.is_met(env))
                raise UsageError(
                    f"{self.name} with {option}=true does not fit {env.name}: it needs {unmet}. "
                    f"Set {option}=false."
                )
        parts = self.parts(env)
        node_fields(parts)
        for part in parts.values():
            part.check(env)
            part.check_beside(parts)
        self._fitting[:] = [env.rules]

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        iterations, seconds = self.options.iterations, self.options.seconds
        if self._uses("reuse", env):
            new_search = partial(
                self._new_search, env, iterations and REUSE_ROOM * iterations, 0.5 / env.players
            )
            return self._memory.decide(new_search, env, state, seed, iterations, seconds)
        try:
            search = self._idle.pop()
        except IndexError:
            search = None
        if search is None or search.rules is not env.rules:
            search = self._new_search(env, iterations)
        search.restart(state, seed)
        decision = search.run(iterations, seconds)
        if search.tree.header["size"] <= KEPT_NODES:
            self._idle.append(search)
        return decision

    def act(self, batch: Batch, player: int) -> Array:
        """Episodes that run side by side get fresh trees, so that none depends on its neighbours."""
        if self._uses("reuse", batch.env):
            return self._with({"reuse": False}).act(batch, player)
        return super().act(batch, player)

    def for_games(self, env: Environment, count: int) -> list[Self]:
        """A planner for each of `count` games of `env` that are under way together, or for as many as fit."""
        if not self._uses("reuse", env):
            return [self] * count
        fitting = games_that_fit(self.options.iterations, self.options.seconds, self.options.megabytes)
        planners = [self._with({}) for _ in range(min(count, fitting))]
        for planner in planners:
            planner._memory = GameMemory()
        return planners

    def with_budget(self, share: float) -> Self:
        """The same planner with a share of its iterations and seconds."""
        iterations, seconds = self.options.iterations, self.options.seconds
        iterations = iterations and max(1, round(share * iterations))
        return self._with({"iterations": iterations, "seconds": seconds and share * seconds})

    def with_iterations(self, iterations: int) -> Self:
        return self._with({"iterations": iterations, "seconds": None})

    def new_forest(self, env: Environment, size: int) -> Forest:
        """Room for `size` searches of `env` at once, which share the planner's memory."""
        return self._new_forest(env, size, self.options.iterations, 1)

    @cached_property
    def _idle(self) -> list[Search]:
        """Building a search takes longer than a small one runs."""
        return []

    @cached_property
    def _fitting(self) -> list[Rules]:
        """Of the environment that was last checked. Its rules are made anew when one of its facts changes."""
        return []

    @cached_property
    def _memory(self) -> GameMemory:
        return Memory()

    def _configured(self, part: type[P], **more: Any) -> P:
        """With those of the planner's options that the part has."""
        wanted = part.schema().model_fields
        return part(**{name: value for name, value in self.options if name in wanted} | more)

    def _uses(self, option: str, env: Environment) -> bool:
        is_wanted = getattr(self.options, option) is not False
        return is_wanted and all(need.is_met(env) for need in OPTION_NEEDS[option])

    def _with(self, changes: dict[str, Any]) -> Self:
        planner = copy(self)
        planner.options = self.options.model_copy(update=changes)
        return planner

    def _scale(self, env: Environment) -> Scale:
        return Scale(
            self.options.return_range or (WIN_OR_LOSE if env.win_lose_draw else None),
            self.options.exploration,
        )

    def _new_search(self, env: Environment, iterations: int | None, share: float = 1) -> Search:
        return Search(self._new_forest(env, 1, iterations, share))

    def _new_forest(self, env: Environment, size: int, iterations: int | None, share: float) -> Forest:
        try_new_parts(self, env)
        parts, scale, most = self.parts(env), self._scale(env), iterations or math.inf
        room = Room(size, most, share * self.options.megabytes * 10**6 / size, scale)
        adds_all = getattr(parts["selection"], "adds_all_moves", False)
        try:
            return Forest(
                env, parts, room, (2 + env.actions) * (1 + most) if adds_all else NODES_PER_ITERATION * most
            )
        except MemoryError:
            raise UsageError(
                f"The system refused {self.name} room for its tree. Lower megabytes={self.options.megabytes}."
            ) from None


class AnytimeSearch(TreeSearch):
    """A search that need not know its budget."""

    def start(self, env: Environment, state: State, seed: int = 0) -> Search:
        """A search to run, stop and ask by hand. It has made one iteration, so it has a decision already."""
        self.check(env)
        if env.is_over(state):
            raise UsageError("The episode is over, so there is nothing to search.")
        search = self._new_search(env, None)
        search.is_watched = True
        search.restart(state, seed)
        search.run(iterations=1)
        return search


class Uct(AnytimeSearch):
    options: AnytimeOptions
    own_parts: ClassVar = {"root": Recommending}


class Grave(AnytimeSearch):
    options: GraveOptions
    own_parts: ClassVar = {"root": Recommending, "selection": GraveRule, "evaluation": HeuristicMix}


class SequentialHalving(TreeSearch):
    own_parts: ClassVar = {"root": halving.SequentialHalving}


class AnytimeHalving(Uct):
    own_parts: ClassVar = {"root": halving.AnytimeHalving}


class ContinuousHalving(Uct):
    own_parts: ClassVar = {"root": halving.ContinuousHalving}
