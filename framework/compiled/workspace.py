"""Compiled rules behind their table, and which guards they get."""

import threading
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

import numba
import numpy as np

from ..base import mistakes
from ..base.errors import RulesError, UsageError
from ..base.states import note_stamp
from ..environment import Position
from .building import Guards, addresses
from .checked import pass_once
from .jit import Array, Pointer, Record, inline
from .rules import Rules
from .streams import STREAM
from .watch import explain, new_watch, room_layout

if TYPE_CHECKING:
    from .environment import CompiledEnvironment

Answer = TypeVar("Answer")
NEEDED_FOR = {"outcomes": "chance", "key": "keyed", "observe": "observation_shape"}


def rules_of(env: "CompiledEnvironment") -> "CompiledRules":
    """Built-in rules run bare. Others must first pass a trial, and then keep light guards."""
    _check_parts(env)
    if env.checks_every_call or numba.config.BOUNDSCHECK:
        return CompiledRules(env, Guards.THOROUGH)
    modules = [type(env).__module__, *(rule.__module__ for rule in env.functions if rule)]
    is_built_in = all(str(module).startswith("framework.plugins.") for module in modules)
    if is_built_in and env._own_sizes in (None, sizes(env)):
        return CompiledRules(env, Guards.NONE)
    from . import guards, trial

    # Rules that are sound for one size or table may not be for another, and a better trial may find more.
    facts = env.functions, env.setup, env.state_layout, sizes(env), env.move_limit, env.win_lose_draw
    pass_once(
        lambda: trial.try_out(CompiledRules(env, Guards.THOROUGH)),
        (*facts, trial.try_out, guards.guard),
        getattr(env.functions.apply, "py_func", env.functions.apply).__code__.co_filename,
    )
    return CompiledRules(env, Guards.LIGHT)


def sizes(env: "CompiledEnvironment") -> tuple[Any, ...]:
    """The facts, beside the move limit, that decide what the rules may write and answer."""
    return env.players, env.actions, env.observation_shape, env.chance, env.simultaneous, env.tail_length


class CompiledRules(Rules):
    def __init__(self, env: "CompiledEnvironment", guards: Guards) -> None:
        state_bytes = env.state_layout.itemsize
        if env.tail_length is not None:
            tail, offset = list((env.state_layout.fields or {}).values())[-1][:2]
            state_bytes = offset + env.tail_length * tail.itemsize // tail.shape[0]
        super().__init__(env, state_bytes)
        functions, self.guards = env.functions, guards
        if functions.playout and self.playout_room < env._own_move_limit:
            functions = functions._replace(playout=_give_up)
        self.addresses = addresses(env, functions, guards)
        # Beside the time of a call from Python that of the checks is nothing, so every played move has them.
        is_light = guards is Guards.LIGHT
        self.direct_addresses = addresses(env, functions, Guards.THOROUGH) if is_light else self.addresses
        self.stamp = sha256(f"{type(env).__name__}{env.options!r}".encode()).digest()[:8]
        note_stamp(self.stamp, env)
        # Threads work on copies, which a later change of a field would not reach. So numpy must refuse it.
        frozen = np.array([env.setup])
        frozen.flags.writeable = False
        vars(env)["setup"] = frozen[0]
        self.workspace = Workspace(self, frozen[0])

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
        return self.workspace.loops_table

    def __exit__(self, *failure: object) -> None:
        if self.workspace.has_mistake[0]:
            raise self.workspace.take_mistake(thorough=self.guards is Guards.THOROUGH)


class Workspace(threading.local):
    """One thread's copy of the setup, with its tables and room for calls from Python."""

    def __init__(self, rules: CompiledRules, setup: Record) -> None:
        env, self.rules = rules.env, rules
        self._room, self._scratch = (
            np.zeros(1, room_layout(setup.dtype)),
            np.empty((2, env.actions), np.int32),
        )
        self.setup, self._watch = self._room["setup"], self._room["watch"]
        self.setup[0], self._watch[0] = setup, new_watch(env, self._scratch)
        self.has_mistake = self._watch["mistake"].view(np.uint8).data.cast("q")  # far quicker than a field
        self.loops_table = rules._new_table(setup=self._room.ctypes.data, **rules.addresses)
        self.table = rules._new_table(setup=self._room.ctypes.data, **rules.direct_addresses)
        self._stamped = bytearray(rules.state_bytes) + rules.stamp
        self.state = np.frombuffer(self._stamped, np.uint8, rules.state_bytes)
        self.actions, self.odds = np.empty(env.actions, np.int32), np.empty(env.actions)
        self.rewards, self._seeds = np.zeros(env.players), np.zeros(1, np.uint64)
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
        if self.has_mistake[0]:
            raise self.take_mistake()
        self.mover, self._held = mover, bytes(self._stamped)
        return self._held

    def checked(self, answer: Answer) -> Answer:
        """A rule's answer, unless its guard has noted a mistake."""
        if self.has_mistake[0]:
            raise self.take_mistake()
        return answer

    def take_mistake(self, thorough: bool = True) -> RulesError:
        """The error for the noted mistake. The rules can be called again afterwards."""
        error = explain(self.rules.env, self._watch[0], thorough)
        self._watch["mistake"] = self._watch["chance_moves"] = 0
        self._held = self.mover = None
        return error


@inline
def _give_up(
    setup: Record, state: Record, rewards: Pointer, rng: Record, actions: Pointer, movers: Pointer
) -> int:
    """Stands in for a playout that would record more moves than a lowered move limit leaves room for."""
    return 2**62


def _check_parts(env: "CompiledEnvironment") -> None:
    """A loop would jump to a missing rule, or write to an array that is too short."""
    for part in ("functions", "state_layout", "setup"):
        if not hasattr(env, part):
            raise RulesError(f"{env.name}: it has no `{part}`, which a CompiledEnvironment needs.")
    if not env.actions:
        raise RulesError(f"{env.name}: `actions` is 0. Set it above every id that its rules give.")
    for rule in ("reset", "player", "legal", "apply"):
        if getattr(env.functions, rule) is None:
            raise RulesError(f"{env.name}: the rule {rule} is missing from its `functions`.")
    for rule, fact in NEEDED_FOR.items():
        if getattr(env, fact) and getattr(env.functions, rule) is None:
            raise mistakes.broken(env, rule, mistakes.missing(fact))
