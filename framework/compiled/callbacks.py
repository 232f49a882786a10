"""Lets compiled loops call rules in plain Python. A state is then a handle: the address of its row."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ..environment import EVERYONE, NOBODY, Environment, Position
from ..seeds import derive_seed
from .jit import Array, Record
from .rules import SIGNATURES, Rules

C_TYPES = {
    "void": None,
    "int64": ctypes.c_int64,
    "float64": ctypes.c_double,
    "stream": ctypes.POINTER(ctypes.c_uint64),
    "*uint8": ctypes.c_void_p,
    "*int32": ctypes.POINTER(ctypes.c_int32),
    "*float32": ctypes.POINTER(ctypes.c_float),
    "*float64": ctypes.POINTER(ctypes.c_double),
}
# After a failure every game is over and offers one action, so that any loop winds down safely.
AFTER_FAILURE = {"player": NOBODY, "legal": 1, "outcomes": 1}


class _Failure(threading.local):
    error: BaseException | None = None


class CallbackRules(Rules):
    flat = False

    def __init__(self, env: Environment) -> None:
        super().__init__(env, state_bytes=1)
        self._positions: dict[int, Position] = {}
        self._failure = _Failure()
        names = ["reset", "player", "legal", "apply", "outcomes", "key", "observe", "copy"]
        names += [
            name
            for name in ("heuristic", "is_cut")
            if getattr(type(env), name) is not getattr(Environment, name)
        ]
        self._callbacks = {name: self._callback(name, getattr(self, f"_{name}")) for name in names}
        addresses = {name: ctypes.cast(f, ctypes.c_void_p).value or 0 for name, f in self._callbacks.items()}
        self._table = self._new_table(**addresses)

    def store(self, position: Position, state: Array) -> None:
        self._positions[state.ctypes.data] = position

    def fetch(self, state: Array) -> Position:
        return self._positions[state.ctypes.data]

    def __enter__(self) -> Record:
        return self._table

    def __exit__(self, *failure: object) -> None:
        error, self._failure.error = self._failure.error, None
        if error is not None:
            raise error

    def _callback(self, name: str, rule: Callable[..., Any]) -> Any:
        def guarded(setup: int, *arguments: Any) -> Any:
            # ctypes would print an exception and carry on, so it is kept for `__exit__`.
            if self._failure.error is None:
                try:
                    return rule(*arguments)
                except BaseException as error:
                    self._failure.error = error
            return AFTER_FAILURE.get(name, 0)

        result, parameters = SIGNATURES[name]
        kinds: list[Any] = [C_TYPES[kind] for kind in (result, "*uint8", "*uint8", *parameters)]
        return ctypes.CFUNCTYPE(*kinds)(guarded)

    def _reset(self, state: int, rng: Any) -> None:
        self._positions[state] = self.env.reset(_take_seed(rng))

    def _player(self, state: int) -> int:
        return int(self.env.mover(self._positions[state]))

    def _legal(self, state: int, player: int, actions: Any) -> int:
        return self._write_actions(list(self.env.legal(self._positions[state], player)), actions)

    def _apply(self, state: int, action: Any, rewards: Any, rng: Any) -> None:
        env, position = self.env, self._positions[state]
        if env.simultaneous and env.mover(position) == EVERYONE:
            action = tuple(action // env.actions**player % env.actions for player in range(env.players))
        self._positions[state], earned = env.apply(position, action, _take_seed(rng) if env.noisy else 0)
        for player in range(env.players):
            rewards[player] += earned[player]

    def _outcomes(self, state: int, actions: Any, probabilities: Any) -> int:
        odds = self.env.outcomes(self._positions[state])
        count = self._write_actions(list(odds), actions)
        for index, probability in enumerate(odds.values()):
            probabilities[index] = probability
        return count

    def _key(self, state: int, player: int) -> int:
        return int(self.env.key(self._positions[state], player))

    def _observe(self, state: int, player: int, out: Any) -> None:
        observation = np.asarray(self.env.observe(self._positions[state], player), np.float32)
        if observation.shape != self.env.observation_shape:
            raise ValueError(f"{self.env.name} observes {observation.shape}, not its observation_shape")
        ctypes.memmove(out, observation.tobytes(), observation.nbytes)

    def _heuristic(self, state: int, player: int) -> float:
        return float(self.env.heuristic(self._positions[state], player))

    def _is_cut(self, state: int) -> int:
        return int(self.env.is_cut(self._positions[state]))

    def _copy(self, target: int, source: int) -> None:
        self._positions[target] = self._positions[source]

    def _write_actions(self, listed: list[int], actions: Any) -> int:
        limit = self.env.actions
        if not (0 < len(listed) <= limit and min(listed) >= 0 and max(listed) < limit):
            raise ValueError(
                f"{self.env.name} must list 1 to {limit} actions from 0 to {limit - 1}, not {listed}"
            )
        for index, action in enumerate(listed):
            actions[index] = action
        return len(listed)


def _take_seed(rng: Any) -> int:
    seed = rng[0]
    rng[0] = derive_seed(seed)
    return seed
