"""The minimax and alpha-beta planners: what they accept, and how they spend a budget."""

import math
import threading
from functools import cached_property
from time import perf_counter
from typing import ClassVar

from pydantic import Field

from framework import Environment, Need, Options, Planner, State, UsageError, stop_if_asked
from framework.compiled import CompiledEnvironment, Rules
from framework.needs import LISTED_ACTIONS, NO_CHANCE, PERFECT_INFORMATION, SIMULATION, TURNS

from .decision import SearchDecision, read_decision
from .memory import MAX_DEPTH, NO_DIVE, Memory, new_memory
from .search import advance
from .zero_sum import shared_gain

HASTE = 2.0**-46  # too little to change the order of two different values
FIRST_SLICE, SLICE_GROWTH, SLICE_SECONDS = 32, 32, 0.02
CAUTION = 8  # a slice may be this many times slower than the search so far, and still end in time
PLAIN_PYTHON_ITERATIONS, PLAIN_PYTHON_SLICE = 50_000, 8
NODES_A_SECOND = 10_000_000  # only sizes the table
TABLE_BITS = range(10, 23)  # 32 kB to 128 MB


class SearchOptions(Options):
    iterations: int | None = Field(ge=1, le=10**15)
    seconds: float | None = Field(gt=0)
    depth: int | None = Field(ge=1, le=MAX_DEPTH)


class AlphaBetaOptions(SearchOptions):
    solve: bool = False


class _Kept(threading.local):
    """A thread's memory, kept from move to move for as long as the environment stays."""

    rules: Rules | None = None  # made anew when a fact of the environment changes
    memory: Memory


class Minimax(Planner):
    """Tries every line to a depth."""

    options: SearchOptions
    needs = (
        Need("one or two players", lambda env: env.players <= 2),
        TURNS,
        NO_CHANCE,
        PERFECT_INFORMATION,
        SIMULATION,
        LISTED_ACTIONS,
    )
    deterministic = True  # under `seconds` too, as far as the seed goes: its games need random openings
    prunes: ClassVar[bool] = False
    default_iterations: ClassVar[int] = 2_000_000  # enough to solve tic-tac-toe

    @cached_property
    def _kept(self) -> _Kept:
        return _Kept()

    @property
    def _solves(self) -> bool:
        return False

    def check(self, env: Environment) -> None:
        super().check(env)
        if outcomes := shared_gain(env):
            raise UsageError(
                f"{self.name} does not fit {env.name}: it needs one player's gain to be the other's loss, "
                f"but games end with returns {outcomes[0]} and {outcomes[1]}. Try uct."
            )

    def decide(self, env: Environment, state: State, player: int, seed: int) -> SearchDecision:
        memory = self._prepare(env, state, player)
        _spend(env, memory, self._node_budget(env), self.options.seconds or math.inf)
        return read_decision(env, state, player, memory)

    def _node_budget(self, env: Environment) -> float:
        if self.options.iterations or self.options.seconds or self.options.depth or self._solves:
            return self.options.iterations or math.inf
        return self.default_iterations if isinstance(env, CompiledEnvironment) else PLAIN_PYTHON_ITERATIONS

    def _table_bits(self, env: Environment) -> int:
        if not (self.prunes and env.keyed):
            return 0
        by_time = (self.options.seconds or math.inf) * NODES_A_SECOND
        nodes = min(self._node_budget(env), by_time)
        return next((bits for bits in TABLE_BITS if 2**bits >= nodes / 4), TABLE_BITS[-1])

    def _prepare(self, env: Environment, state: State, player: int) -> Memory:
        if self._kept.rules is not env.rules:
            self._kept.memory, self._kept.rules = new_memory(env, self._table_bits(env)), env.rules
        memory = self._kept.memory
        env.rules.store(state.position, memory.states[0])
        last_depth = self.options.depth or MAX_DEPTH
        # Shallower passes give alpha-beta its move order, but minimax only an answer when its budget ends.
        deepens = self.prunes or self.options.seconds or math.isfinite(self._node_budget(env))
        search = memory.search[0]
        search["serial"] += 1
        start = {
            "prunes": self.prunes,
            "solves": self._solves,
            "haste": 0.0 if self._solves else HASTE,
            "keyed": self.prunes and env.keyed,
            "win_lose_draw": env.win_lose_draw,
            "player": player,
            "moves_left": env.move_limit - state.moves,
            "last_depth": last_depth,
            "depth": 1 if deepens else last_depth,
            "dive_until": NO_DIVE,
            "ply": -1,
            "deepest_ply": 0,
            "nodes": 0,
            # Under a clock, the table must not stop to grow just before the deadline.
            "table_size": len(memory.table)
            if self.options.seconds
            else min(len(memory.table), 2 ** TABLE_BITS[0]),
            "value": math.nan,
            "finished_depth": 0,
            "solved": False,
        }
        for name, value in start.items():
            search[name] = value
        return memory


class AlphaBeta(Minimax):
    """Minimax's value, without the lines that cannot change it."""

    options: AlphaBetaOptions
    prunes = True
    default_iterations = 1_000_000

    @property
    def _solves(self) -> bool:
        return self.options.solve


def _spend(env: Environment, memory: Memory, nodes: float, seconds: float) -> None:
    """Advances the search in slices, each sized by the speed so far, until it or its budget ends."""

    def is_complete_by(node_limit: int) -> bool:
        with env.rules as rules:
            return advance(rules, memory, node_limit)

    is_complete_by(0)  # any compiling happens here, before the clock starts
    started = perf_counter()
    limit = int(min(1 if math.isfinite(seconds) else FIRST_SLICE, nodes))
    most = math.inf if env.rules.flat or seconds == math.inf else PLAIN_PYTHON_SLICE
    while not is_complete_by(limit) and limit < nodes:
        stop_if_asked()
        elapsed = perf_counter() - started
        if elapsed >= seconds:
            return
        next_slice = min(SLICE_SECONDS, (seconds - elapsed) / CAUTION)
        more = limit * next_slice / max(elapsed, next_slice / SLICE_GROWTH)
        limit = int(min(limit + 1 + min(more, most), nodes))
