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
from ..errors import UsageError
from . import call
from .jit import Array, Record, compiled
from .rules import SIGNATURES, Functions, Rules
from .streams import STREAM, new_stream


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
        padded = bytearray(self.rules.unstamped(position).ljust(self.state_layout.itemsize, b"\0"))
        return np.frombuffer(padded, self.state_layout, count=1)[0]

    def position_of(self, fields: Record) -> Position:
        """The inverse of `view`."""
        size = self.rules.state_bytes
        return self.rules.fetch(np.frombuffer(fields.tobytes()[:size].ljust(size, b"\0"), np.uint8))

    def reset(self, seed: int) -> Position:
        own = self.rules.workspace
        call.reset(own.table, own.state, new_stream(seed))
        return self.rules.fetch(own.state)

    def mover(self, position: Position) -> int:
        own = self.rules.workspace.holding(position)
        return call.player(own.table, own.state)

    def legal(self, position: Position, player: int) -> Sequence[int]:
        own = self.rules.workspace.holding(position)
        return own.actions[: call.legal(own.table, own.state, player, own.actions)].tolist()

    def apply(self, position: Position, action: Action, seed: int) -> tuple[Position, Sequence[float]]:
        own, rewards = self.rules.workspace.holding(position), np.zeros(self.players)
        mover = call.player(own.table, own.state)
        moves = dict(enumerate(action)) if mover == EVERYONE else {mover: action}
        # Compiled rules trust their caller, and would write outside the state.
        if mover == CHANCE:
            is_allowed = action in self.outcomes(position)
        else:
            is_allowed = mover != NOBODY and all(own.allows(*move) for move in moves.items())
        if not is_allowed:
            raise illegal(action)
        joint = sum(int(move) * self.actions**digit for digit, move in enumerate(moves.values()))
        call.apply(own.table, own.state, joint, rewards, new_stream(seed))
        return self.rules.fetch(own.state), rewards.tolist()

    def outcomes(self, position: Position) -> Mapping[int, float]:
        own, probabilities = self._workspace_for("outcomes", position), np.empty(self.actions)
        count = call.outcomes(own.table, own.state, own.actions, probabilities)
        return dict(zip(own.actions[:count].tolist(), probabilities.tolist(), strict=False))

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
        self._stamp = sha256(f"{type(env).__name__}{env.options!r}".encode()).digest()[:8]
        self.workspace = Workspace(self, env.setup)

    def store(self, position: Position, state: Array) -> None:
        state.data[:] = self.unstamped(position)

    def fetch(self, state: Array) -> Position:
        return state.tobytes() + self._stamp

    def unstamped(self, position: Position) -> bytes:
        """The state's bytes, once they are known to be safe for these rules."""
        if not isinstance(position, bytes) or position[self.state_bytes :] != self._stamp:
            raise UsageError(f"This state is from another environment than {self.env!r}.")
        return position[: self.state_bytes]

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
        self.state = rules.new_states(1)[0]
        self.actions = np.empty(rules.env.actions, np.int32)

    def holding(self, position: Position) -> "Workspace":
        self.rules.store(position, self.state)
        return self

    def allows(self, player: int, action: Action) -> bool:
        is_id = isinstance(action, int | np.integer) and 0 <= int(action) < len(self.actions)
        return is_id and call.is_legal(self.table, self.state, player, int(action), self.actions)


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
        dispatcher.compile(signature)
        pointer = types.CompileResultWAP(dispatcher.overloads[signature.args])
        _machine_code.append(pointer)
        addresses[name] = pointer.__wrapper_address__()
    return addresses


def _numba_type(name: str) -> Any:
    if name == "stream":
        return from_dtype(STREAM)
    return types.CPointer(getattr(types, name[1:])) if name.startswith("*") else getattr(types, name)
