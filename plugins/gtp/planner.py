"""The planner that is an outside Go engine."""

import os
import shlex
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import cast

from pydantic import Field, field_validator

from framework import Decision, Environment, Need, Options, Planner, State, UsageError

from ..board_games import Go
from .board import action_at
from .engine import Engine, Refusal

GO = Need("the game of Go", lambda env: isinstance(env, Go))
COLOURS = "BW"
SEEDS = 2**31  # engines read a seed as a C int
CLEAN_UP = "kgs-genmove_cleanup"  # a move that is no pass while the other side has dead stones
RESTRICTED = "restricted_genmove"  # GNU Go's: the best of the vertices that follow


class GtpOptions(Options):
    command: str
    seconds: int | None = Field(ge=1, le=10**6)
    timeout: float = Field(gt=0)

    def reaching_out(self) -> tuple[str, ...]:
        return ("command",)

    @field_validator("command")
    @classmethod
    def _names_a_program(cls, command: str) -> str:
        if not _words(command):
            raise ValueError("Give the engine's program and its arguments")
        return command


class GtpPlayer(Planner):
    """Each thread has an engine of its own, so that a game stays with one and it can keep its search."""

    options: GtpOptions
    needs = (GO,)
    _lock = threading.Lock()

    @cached_property
    def _idle(self) -> dict[threading.Thread, "GoEngine"]:
        """By who used each last."""
        return {}

    def check(self, env: Environment) -> None:
        super().check(env)
        with self._engine() as engine:
            engine.set_rules(cast(Go, env))

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        with self._engine() as engine:
            return engine.decide(cast(Go, env), state, seed)

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1].close()

    @contextmanager
    def _engine(self) -> Iterator["GoEngine"]:
        own = threading.current_thread()
        with self._lock:
            spare = (user for user in self._idle if user is threading.main_thread() or not user.is_alive())
            engine = self._idle.pop(own if own in self._idle else next(spare, own), None)
        engine = engine or GoEngine(self.options)
        try:
            yield engine
        except BaseException:  # it may be thinking still, or hold another position than we believe
            engine.kill()
            raise
        with self._lock:
            self._idle[own] = engine


class GoEngine(Engine):
    """An engine, and what it has been told."""

    def __init__(self, options: GtpOptions) -> None:
        super().__init__(_words(options.command), options.timeout)
        self._seconds = options.seconds or 0
        self._commands: list[str] = []
        self._rules: Options | None = None
        self._board: list[tuple[int, int]] | None = None  # its moves as (colour, action); None if not known

    def set_rules(self, go: Go) -> None:
        if go.options == self._rules:
            return
        self._commands = self.ask("list_commands").split()
        self.ask(f"boardsize {go.options.size}")
        self.ask(f"komi {go.options.komi:g}")
        if self._seconds:
            self.ask(f"time_settings 0 {self._seconds} 1")
        self._rules, self._board = go.options, None

    def decide(self, go: Go, state: State, seed: int) -> Decision:
        self.set_rules(go)
        answer = self._generate("genmove", go, state, seed)
        # Many engines pass with dead stones on the board, and our count takes every stone as alive.
        if answer == "pass" and CLEAN_UP in self._commands:
            answer = self._generate(CLEAN_UP, go, state, seed)
        chosen = action_at(go, answer)
        repeats = chosen is not None and go.would_repeat(state, chosen)
        if repeats and RESTRICTED in self._commands:  # the engine plays by simple ko
            self._board = None
            legal = [go.action_name(state, action) for action in go.legal_actions(state)[:-1]]
            answer = self._generate(RESTRICTED, go, state, seed, legal) if legal else "pass"
        if answer == "resign":
            return Decision(go.pass_action, resigns=True)
        try:
            action = go.parse_action(state, answer)
        except UsageError:
            cause = ", since it repeats a board" if repeats else ""
            raise self.fault(
                f"played {answer[:20]!r} as move {state.moves + 1}, which is illegal{cause}",
                f"It must be set to positional superko and no suicide.\n{go.render(state)}",
            ) from None
        return Decision(action, {action: 1.0})

    def _generate(self, command: str, go: Go, state: State, seed: int, among: Sequence[str] = ()) -> str:
        board, colour = self._show(go, state), COLOURS[state.mover]
        if "set_random_seed" in self._commands:
            self.ask(f"set_random_seed {seed % SEEDS}")
            if "clear_cache" in self._commands:  # or the move could depend on the games before
                self.ask("clear_cache")
        if self._seconds and "time_left" in self._commands:
            self.ask(f"time_left {colour} {self._seconds} 1")
        answer = self.ask(" ".join([command, colour, *among]), self._seconds).lower()
        action = action_at(go, answer)
        self._board = None if action is None or among else [*board, (state.mover, action)]
        return answer

    def _show(self, go: Go, state: State) -> list[tuple[int, int]]:
        """Gives the engine the game's moves, or only the stones if its rule of ko refuses one of those."""
        *set_up, moves = go.history(state)
        try:
            return self._play(go, state, _placements(set_up) + moves)
        except Refusal:
            self._board = None
            return self._play(go, state, _placements(go.stones(state)))

    def _play(self, go: Go, state: State, board: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Plays what the engine's board lacks, on a cleared one if it holds another game."""
        if self._board is None or self._board != board[: len(self._board)]:
            self.ask("clear_board")
            self._board = []
        for colour, action in board[len(self._board) :]:
            self.ask(f"play {COLOURS[colour]} {go.action_name(state, action)}")
        return board


def _placements(stones: Sequence[list[int]]) -> list[tuple[int, int]]:
    return [(colour, cell) for colour, cells in enumerate(stones) for cell in cells]


def _words(command: str) -> list[str]:
    return shlex.split(command if os.name == "posix" else command.replace("\\", "/"))
