"""Lets compiled loops call rules in plain Python. A state is then a handle: the address of its row."""

import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any

from ..base import mistakes
from ..base.interrupts import Shelter, guarded
from ..environment import CHANCE, EVERYONE, NOBODY, Environment, Position
from .jit import Array
from .rules import SIGNATURES, Rules

C_TYPES = {
    "void": None,
    "int64": ctypes.c_int64,
    "float64": ctypes.c_double,
    "stream": ctypes.POINTER(ctypes.c_uint64),
    "*uint8": ctypes.c_void_p,
    "*float64": ctypes.POINTER(ctypes.c_double),
}
OPTIONAL_RULES = ("heuristic", "is_cut", "move_priority", "playout")


class CallbackRules(Shelter, Rules):
    flat = False

    def __init__(self, env: Environment, positions: dict[int, Position] | None = None) -> None:
        super().__init__(env, state_bytes=1)
        self._positions = {} if positions is None else positions
        self._movers, self._chance_moves = mistakes.possible_movers(env), 0
        self._every_action = range(env.actions)
        self._every_id = (ctypes.c_int32 * env.actions)(*self._every_action)
        names = ["reset", "player", "legal", "apply", "outcomes", "key", "observe", "copy"]
        names += [
            name for name in OPTIONAL_RULES if getattr(type(env), name) is not getattr(Environment, name)
        ]
        self._callbacks = {name: self._callback(name, getattr(self, f"_{name}")) for name in names}
        addresses = {name: ctypes.cast(f, ctypes.c_void_p).value or 0 for name, f in self._callbacks.items()}
        self._table = self._new_table(**addresses)

    def hand_over(self) -> None:
        self.env.rules = CallbackRules(self.env, self._positions)  # so that episodes under way go on

    def store(self, position: Position, state: Array) -> None:
        self._positions[state.ctypes.data] = position

    def fetch(self, state: Array) -> Position:
        return self._positions[state.ctypes.data]

    def _callback(self, name: str, rule: Callable[..., Any]) -> Any:
        env = self.env
        # A pointer to a whole array is filled in one assignment, and never past its end.
        c_types = C_TYPES | {
            "*int32": ctypes.POINTER(
                ctypes.c_int32 * (self.playout_room if name == "playout" else env.actions)
            ),
            "*float32": ctypes.POINTER(ctypes.c_char * (4 * math.prod(env.observation_shape))),
        }
        result, parameters = SIGNATURES[name]
        kinds: list[Any] = [c_types[kind] for kind in (result, "*uint8", "*uint8", *parameters)]
        return ctypes.CFUNCTYPE(*kinds)(guarded(rule, AFTER_FAILURE.get(name, lambda *_: 0)))

    def _reset(self, setup: int, state: int, rng: Any) -> None:
        self._positions[state] = self.env.reset(_take_seed(rng))

    def _player(self, setup: int, state: int) -> int:
        mover = self.env.mover(self._positions[state])
        if type(mover) is not int or mover not in self._movers:
            mover = mistakes.checked_mover(self.env, mover)
        if mover != CHANCE:
            self._chance_moves = 0
        elif self._chance_moves < mistakes.CHANCE_LIMIT:
            self._chance_moves += 1
        else:
            self._chance_moves = 0
            raise mistakes.broken(self.env, "mover", mistakes.endless_chance())
        return mover

    def _legal(self, setup: int, state: int, player: int, actions: Any) -> int:
        listed = self.env.legal(self._positions[state], player)
        if type(listed) is range and listed == self._every_action:
            actions[0] = self._every_id
            return len(listed)
        return _write_actions(mistakes.checked_ids(self.env, "legal", listed), actions)

    def _apply(self, setup: int, state: int, action: Any, rewards: Any, rng: Any) -> None:
        env, position = self.env, self._positions[state]
        if env.simultaneous and env.mover(position) == EVERYONE:
            action = tuple(action // env.actions**player % env.actions for player in range(env.players))
        result = env.apply(position, action, _take_seed(rng) if env.noisy else 0)
        self._positions[state], earned = mistakes.checked_move(env, result)
        _add_rewards(earned, rewards)

    def _playout(self, setup: int, state: int, rewards: Any, rng: Any, actions: Any, movers: Any) -> int:
        env = self.env
        earned, played, players = mistakes.checked_playout(
            env, env.playout(self._positions[state], _take_seed(rng))
        )
        _add_rewards(earned, rewards)
        if (count := len(played)) > self.playout_room:
            return max(count, env.move_limit + 1)  # which makes the loop play on by itself
        actions.contents[:count], movers.contents[:count] = played, players
        return count

    def _outcomes(self, setup: int, state: int, actions: Any, probabilities: Any) -> int:
        odds = mistakes.checked_odds(self.env, self.env.outcomes(self._positions[state]))
        count = _write_actions(list(odds), actions)
        for index, probability in enumerate(odds.values()):
            probabilities[index] = probability
        return count

    def _key(self, setup: int, state: int, player: int) -> int:
        return mistakes.checked_key(self.env, self.env.key(self._positions[state], player))

    def _observe(self, setup: int, state: int, player: int, out: Any) -> None:
        observation = self.env.observe(self._positions[state], player)
        out.contents.raw = mistakes.checked_observation(self.env, observation).tobytes()

    def _heuristic(self, setup: int, state: int, player: int) -> float:
        return mistakes.checked_guess(self.env, self.env.heuristic(self._positions[state], player))

    def _move_priority(self, setup: int, state: int, action: int) -> float:
        priority = self.env.move_priority(self._positions[state], action)
        return mistakes.checked_guess(self.env, priority, "move_priority")

    def _is_cut(self, setup: int, state: int) -> int:
        return int(self.env.is_cut(self._positions[state]))

    def _copy(self, setup: int, target: int, source: int) -> None:
        self._positions[target] = self._positions[source]


def _write_actions(listed: Sequence[int], actions: Any) -> int:
    actions.contents[: len(listed)] = listed
    return len(listed)


def _add_rewards(earned: Sequence[float], rewards: Any) -> None:
    for player, reward in enumerate(earned):
        if reward:
            rewards[player] += reward


def _one_action(actions: Any) -> int:
    actions.contents[0] = 0  # a loop may use it as an index
    return 1


# After a failure every game is over and offers one action, so that any loop winds down safely.
AFTER_FAILURE: dict[str, Callable[..., int]] = {
    "player": lambda setup, state: NOBODY,
    "legal": lambda setup, state, player, actions: _one_action(actions),
    "outcomes": lambda setup, state, actions, probabilities: _one_action(actions),
}


def _take_seed(rng: Any) -> int:
    """The stream's state. The next is a folded product, as in wyrand: a hash would cost more than a rule."""
    seed = rng[0]
    product = (seed + 0xA0761D6478BD642F) * (seed ^ 0xE7037ED1A0B428DB)
    rng[0] = (product ^ product >> 64) % 2**63
    return seed
