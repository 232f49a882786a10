"""Environments whose rules are compiled."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from hashlib import sha256
from types import FunctionType
from typing import Any

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from ..environment import CHANCE, EVERYONE, NOBODY, Action, Environment, Position, State, illegal
from ..errors import UsageError, suggest
from . import call
from .jit import Array, Record, compiled, inline
from .rules import SIGNATURES, Functions, Rules
from .streams import STREAM

REFUSED = -100  # in place of a mover


class CompiledEnvironment(Environment):
    """A subclass gives `functions`, `state_layout` and `setup`. A position is the state's bytes, stamped."""

    functions: Functions
    state_layout: np.dtype[np.void]
    setup: Record
    tail_length: int | None = None  # rows in use of the layout's last field; the rest is never stored

    @cached_property
    def rules(self) -> "CompiledRules":
        return CompiledRules(self)

    def view(self, position: Position) -> Record:
        """A copy of a position's named fields, for drawing and measuring."""
        padded = bytearray(self.rules.unstamped(position)).ljust(self.state_layout.itemsize, b"\0")
        return np.frombuffer(padded, self.state_layout, count=1)[0]

    def position_of(self, fields: Record) -> Position:
        """The inverse of `view`."""
        size = self.rules.state_bytes
        return self.rules.fetch(np.frombuffer(fields.tobytes()[:size].ljust(size, b"\0"), np.uint8))

    def reset(self, seed: int) -> Position:
        own = self.rules.workspace.about_to_change(seed)
        return own.fetch(_reset(own.table, own.state, own.streams))

    def mover(self, position: Position) -> int:
        own = self.rules.workspace.holding(position)
        return call.player(own.table, own.state) if own.mover is None else own.mover

    def legal(self, position: Position, player: int) -> Sequence[int]:
        own = self.rules.workspace.holding(position)
        return own.actions[: call.legal(own.table, own.state, player, own.actions)].tolist()

    def apply(self, position: Position, action: Action, seed: int) -> tuple[Position, Sequence[float]]:
        is_joint = isinstance(action, tuple | list)
        moves, joint = action if is_joint else (action,), 0
        for move in reversed(moves):
            if not (isinstance(move, int | np.integer) and 0 <= int(move) < self.actions):
                raise illegal(action)
            joint = joint * self.actions + int(move)
        if is_joint and len(moves) != self.players:
            raise illegal(action)
        own = self.rules.workspace.holding(position).about_to_change(seed)
        mover = _apply(own.table, own.state, joint, is_joint, own.rewards, own.streams, own.actions, own.odds)
        if mover == REFUSED:
            raise illegal(action)
        return own.fetch(mover), own.rewards.tolist()

    def outcomes(self, position: Position) -> Mapping[int, float]:
        own = self._workspace_for("outcomes", position)
        count = call.outcomes(own.table, own.state, own.actions, own.odds)
        return dict(zip(own.actions[:count].tolist(), own.odds[:count].tolist(), strict=True))

    def key(self, position: Position, player: int) -> int:
        own = self._workspace_for("key", position)
        return call.key(own.table, own.state, player)

    def observe(self, position: Position, player: int) -> NDArray[np.float32]:
        own, out = self._workspace_for("observe", position), np.empty(self.observation_shape, np.float32)
        call.observe(own.table, own.state, player, out.reshape(-1))
        return out

    def heuristic(self, position: Position, player: int) -> float:
        own = self.rules.workspace.holding(position)
        return call.heuristic(own.table, own.state, player)

    def _describe(self, position: Position) -> str:
        fields = self.view(position)
        return "\n".join(f"{name}: {fields[name]}" for name in self.state_layout.names or ())

    def _check_legal(self, state: State, action: Action, player: int | None) -> None:
        """`apply` does."""

    def _workspace_for(self, rule: str, position: Position) -> "Workspace":
        if getattr(self.functions, rule) is None:
            raise NotImplementedError(f"{self.name} has no {rule} rule")
        return self.rules.workspace.holding(position)


class CompiledRules(Rules):
    def __init__(self, env: CompiledEnvironment) -> None:
        state_bytes = env.state_layout.itemsize
        if env.tail_length is not None:
            tail, offset = list((env.state_layout.fields or {}).values())[-1][:2]
            state_bytes = offset + env.tail_length * tail.itemsize // tail.shape[0]
        super().__init__(env, state_bytes)
        self.addresses = _compile(env.functions, env.setup.dtype, env.state_layout)
        self.stamp = sha256(f"{type(env).__name__}{env.options!r}".encode()).digest()[:8]
        self.workspace = Workspace(self, env.setup)

    def store(self, position: Position, state: Array) -> None:
        state.data[:] = self.unstamped(position)

    def fetch(self, state: Array) -> Position:
        return state.tobytes() + self.stamp

    def unstamped(self, position: Position) -> memoryview:
        """The state's bytes, once they are known to be safe for these rules."""
        if not isinstance(position, bytes) or position[self.state_bytes :] != self.stamp:
            raise UsageError(f"This state is from another environment than {self.env!r}.")
        return memoryview(position)[: self.state_bytes]

    def __enter__(self) -> Record:
        return self.workspace.table

    def __exit__(self, *failure: object) -> None:
        """Compiled rules raise nothing."""


class Workspace(threading.local):
    """One thread's copy of the setup, with its table and room for calls from Python."""

    def __init__(self, rules: CompiledRules, setup: Record) -> None:
        self.rules = rules
        self.setup = np.array([setup])
        self.table = rules._new_table(setup=self.setup.ctypes.data, **rules.addresses)
        self._stamped = bytearray(rules.state_bytes) + rules.stamp
        self.state = np.frombuffer(self._stamped, np.uint8, rules.state_bytes)
        self.actions, self.odds = np.empty(rules.env.actions, np.int32), np.empty(rules.env.actions)
        self.rewards, self._seeds = np.zeros(rules.env.players), np.zeros(1, np.uint64)
        self.streams = self._seeds.view(STREAM)
        # Play mostly goes on from the last position, which then need not be copied in or asked for its mover.
        self._held: bytes | None = None
        self.mover: int | None = None

    def holding(self, position: Position) -> "Workspace":
        if position is not self._held or position is None:
            self._held = self.mover = None
            self.rules.store(position, self.state)
            self._held = position
        return self

    def about_to_change(self, seed: int) -> "Workspace":
        self._held, self._seeds[0] = None, seed % 2**64
        return self

    def fetch(self, mover: int) -> Position:
        self.mover, self._held = mover, bytes(self._stamped)
        return self._held


@call.brief
def _reset(rules: Record, state: Array, streams: Array) -> int:
    call.reset(rules, state, streams[0])
    return call.player(rules, state)


@call.brief
def _apply(
    rules: Record,
    state: Array,
    action: int,
    is_joint: bool,
    rewards: Array,
    streams: Array,
    listed: Array,
    odds: Array,
) -> int:
    """Returns who moves next, or REFUSED: compiled rules trust their caller, and would write anywhere."""
    mover = call.player(rules, state)
    if mover == NOBODY or is_joint != (mover == EVERYONE):
        return REFUSED
    if not _allows(rules, state, mover, action, listed, odds):
        return REFUSED
    rewards[:] = 0.0
    call.apply(rules, state, action, rewards, streams[0])
    return call.player(rules, state)


@inline
def _allows(rules: Record, state: Array, mover: int, action: int, listed: Array, odds: Array) -> bool:
    if mover == CHANCE:
        return action in listed[: call.outcomes(rules, state, listed, odds)]
    for player in range(rules.players):
        if mover in (player, EVERYONE):
            action, own = divmod(action, rules.actions)
            if not call.is_legal(rules, state, player, own, listed):
                return False
    return True


_machine_code: list[object] = []  # keeps alive what the addresses point to


@cache
def _compile(functions: Functions, setup: np.dtype[np.void], state: np.dtype[np.void]) -> dict[str, int]:
    """The address of each rule, compiled for these records or loaded from the cache."""
    addresses = {}
    for name, rule in functions._asdict().items():
        if rule is None:
            continue
        # Games may share a rule. Machine code is linked by name, so each pair of layouts needs its own.
        own = FunctionType(
            rule.__code__, rule.__globals__, rule.__name__, rule.__defaults__, rule.__closure__
        )
        own.__qualname__ = f"{rule.__qualname__}_{sha256(f'{setup}{state}'.encode()).hexdigest()[:12]}"
        result, parameters = SIGNATURES[name]
        signature = _numba_type(result)(from_dtype(setup), from_dtype(state), *map(_numba_type, parameters))
        dispatcher: Any = compiled(own, no_cpython_wrapper=True)
        try:
            dispatcher.compile(signature)
        except KeyError as error:  # how numba says that a record lacks a field
            advice = suggest(error.args[0], [*(setup.names or ()), *(state.names or ())])
            where = f"The rule {name} of {rule.__module__}"
            raise UsageError(f"{where} uses the unknown field {error}. {advice}") from error
        pointer = types.CompileResultWAP(dispatcher.overloads[signature.args])
        _machine_code.append(pointer)
        addresses[name] = pointer.__wrapper_address__()
    return addresses


def _numba_type(name: str) -> Any:
    if name == "stream":
        return from_dtype(STREAM)
    return types.CPointer(getattr(types, name[1:])) if name.startswith("*") else getattr(types, name)
