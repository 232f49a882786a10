"""Environments whose rules are compiled."""

from abc import ABCMeta
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..environment import EVERYONE, Action, Environment, Position, State, illegal
from . import call
from .jit import Array, Record
from .rules import Functions
from .workspace import CompiledRules, Workspace, rules_of, sizes

REFUSED = -100  # in place of a mover


class _NotingFacts(ABCMeta):
    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        env = super().__call__(*arguments, **keywords)
        env._own_sizes, env._own_move_limit = sizes(env), env.move_limit
        return env


class CompiledEnvironment(Environment, metaclass=_NotingFacts):
    """A subclass gives `functions`, `state_layout` and `setup`. A position is the state's bytes, stamped."""

    functions: Functions
    state_layout: np.dtype[np.void]
    setup: Record
    tail_length: int | None = None  # rows in use of the layout's last field; the rest is never stored
    _own_sizes: tuple[Any, ...] | None = None  # as `__init__` has left them, and the rules count on
    _own_move_limit = 0

    @cached_property
    def rules(self) -> CompiledRules:
        return rules_of(self)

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
        return own.checked(call.player(own.table, own.state)) if own.mover is None else own.mover

    def legal(self, position: Position, player: int) -> Sequence[int]:
        own = self.rules.workspace.holding(position)
        count = call.legal(own.table, own.state, player, own.actions)
        if own.has_mistake[0]:
            error = own.take_mistake()
            if self.mover(position) in (player, EVERYONE):
                raise error
            return []  # the rules need not answer for a player who is not to move
        return own.actions[:count].tolist()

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
        if mover == REFUSED and not own.has_mistake[0]:
            raise illegal(action)
        return own.fetch(mover), own.rewards.tolist()

    def outcomes(self, position: Position) -> Mapping[int, float]:
        own = self._workspace_for("outcomes", position)
        count = own.checked(call.outcomes(own.table, own.state, own.actions, own.odds))
        return dict(zip(own.actions[:count].tolist(), own.odds[:count].tolist(), strict=True))

    def key(self, position: Position, player: int) -> int:
        own = self._workspace_for("key", position)
        return own.checked(call.key(own.table, own.state, player))

    def observe(self, position: Position, player: int) -> NDArray[np.float32]:
        own, out = self._workspace_for("observe", position), np.empty(self.observation_shape, np.float32)
        call.observe(own.table, own.state, player, out.reshape(-1))
        return own.checked(out)

    def heuristic(self, position: Position, player: int) -> float:
        own = self.rules.workspace.holding(position)
        return own.checked(call.heuristic(own.table, own.state, player))

    def move_priority(self, position: Position, action: int) -> float:
        if self.functions.move_priority is None:
            return 0.0
        if (mover := self.mover(position)) < 0 or action not in self.legal(position, mover):
            raise illegal(action)
        own = self.rules.workspace.holding(position)
        return own.checked(call.move_priority(own.table, own.state, int(action)))

    def _describe(self, position: Position) -> str:
        fields = self.view(position)
        return "\n".join(f"{name}: {fields[name]}" for name in self.state_layout.names or ())

    def _checked_legal(self, position: Position, player: int) -> Sequence[int]:
        return self.legal(position, player)

    def _check_legal(self, state: State, action: Action, player: int | None) -> None:
        """`apply` does."""

    def _workspace_for(self, rule: str, position: Position) -> Workspace:
        if getattr(self.functions, rule) is None:
            raise NotImplementedError(f"{self.name} has no {rule} rule")
        return self.rules.workspace.holding(position)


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
    if is_joint != (mover == EVERYONE) or not call.allows(rules, state, mover, action, listed, odds):
        return REFUSED
    rewards[:] = 0.0
    call.apply(rules, state, action, rewards, streams[0])
    return call.player(rules, state)
