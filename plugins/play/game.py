"""One game on the page: its seats, its moves, and the position that is shown."""

import math
from dataclasses import dataclass, field
from typing import Any

from framework import EVERYONE, Action, Agent, Decision, Environment, State, UsageError

JOINT = " / "  # between the names of moves that are made at once


@dataclass(frozen=True)
class Seat:
    label: str | None = None  # of the agent in the catalogue; None for a person
    strength: str | None = None
    agent: Agent | None = None


@dataclass
class Turn:
    """A position, with the move that led to it."""

    state: State
    action: Action = None
    names: tuple[str, ...] = ()  # one for each player who moved
    value: float | None = None  # for player 0, as an agent or the analysis judged it
    chosen: dict[int, Action] = field(default_factory=dict)  # so far, by player, where all move at once
    advice: Decision | None = None
    resigned: int | None = None

    @property
    def name(self) -> str:
        return JOINT.join(self.names)


class Game:
    def __init__(self, env: Environment, seats: list[Seat], seed: int, board: str | None = None) -> None:
        """It starts from the position `board`, as `env.parse_state` reads it, or else from the usual one."""
        if len(seats) != env.players:
            raise UsageError(f"{env.name} has {env.players} seats, not {len(seats)}.")
        self.env, self.seats, self.seed, self.board = env, seats, seed, board
        self.turns, self.shown = [Turn(self._first_state())], 0

    @property
    def turn(self) -> Turn:
        return self.turns[self.shown]

    @property
    def is_at_end(self) -> bool:
        return self.shown == len(self.turns) - 1

    @property
    def has_person(self) -> bool:
        return any(seat.agent is None for seat in self.seats)

    @property
    def player(self) -> int | None:
        """Who chooses next, if anyone. Where all move at once, people choose first."""
        return self._player(self.turn)

    def play(self, action: Action) -> None:
        """Makes the next player's move in the shown position. Any later moves are dropped."""
        turn, player = self.turn, self.player
        if player is None:
            raise UsageError("The game is over.")
        if self.env.actions and action not in self.env.legal_actions(turn.state, player):
            raise UsageError(f"{self.seats[player].label} chose {action!r}, which is not a legal action.")
        chosen = turn.chosen | {player: action}
        is_joint = turn.state.mover == EVERYONE
        if is_joint and len(chosen) < self.env.players:
            turn.chosen, turn.advice = chosen, None
            del self.turns[self.shown + 1 :]
            return
        actions = tuple(chosen[own] for own in sorted(chosen))
        names = tuple(self.env.action_name(turn.state, own) for own in actions)
        action = actions if is_joint else action
        self.turns[self.shown + 1 :] = [Turn(self.env.step(turn.state, action), action, names)]
        turn.chosen, self.shown = {}, self.shown + 1

    def play_named(self, name: str) -> None:
        self.play(self.env.parse_action(self.turn.state, name, self.player))

    def judge(self, decision: Decision, player: int) -> None:
        """Notes what this `player`'s decision says of the shown position, in a game of two rivals."""
        value = math.nan if decision.value is None else float(decision.value)
        if math.isfinite(value) and self.env.win_lose_draw and self.env.players == 2:
            self.turn.value = -value if player else value

    def show(self, index: int) -> None:
        self.turn.chosen, self.shown = {}, max(0, min(index, len(self.turns) - 1))
        if not self.env.simulated:  # such a world is only ever in its latest state
            self.turns[0].state = self._first_state()
            for before, turn in zip(self.turns, self.turns[1 : self.shown + 1], strict=False):
                turn.state = self.env.step(before.state, turn.action)

    def cut(self) -> None:
        """Drops the moves after the shown position."""
        del self.turns[self.shown + 1 :]
        self.turn.resigned = None

    def undo(self) -> None:
        """Goes back to the last choice of a person, or else by one move, from the end of the game."""
        earlier = range(len(self.turns) - 2, -1, -1)
        own = [index for index in earlier if self._is_for_person(self.turns[index])]
        self.show(own[0] if own else earlier.start)
        self.cut()

    def record(self) -> dict[str, Any]:
        """As plain data. The moves are as in the records of a match."""
        return {
            "env": self.env.config(),
            "seats": [{"agent": seat.label, "strength": seat.strength} for seat in self.seats],
            "seed": self.seed,
            "board": self.board,
            "moves": [turn.names[0] if len(turn.names) == 1 else turn.names for turn in self.turns[1:]],
            "resigned": self.turns[-1].resigned,
        }

    def replay(self, moves: list[str | list[str]]) -> None:
        """Plays the `moves` of a record."""
        for number, move in enumerate(moves, 1):
            names = dict(enumerate(move)) if isinstance(move, list) else {self.player: move}
            try:
                for _ in names:
                    self.play_named(names.get(self.player, ""))  # type: ignore[arg-type]
            except UsageError as error:
                raise UsageError(f"Move {number}: {error}") from None

    def _first_state(self) -> State:
        return self.env.initial_state(self.seed) if self.board is None else self.env.parse_state(self.board)

    def _player(self, turn: Turn) -> int | None:
        if turn.resigned is not None or self.env.is_over(turn.state):
            return None
        if turn.state.mover != EVERYONE:
            return turn.state.mover
        waiting = [player for player in range(self.env.players) if player not in turn.chosen]
        return min(waiting, key=lambda player: self.seats[player].agent is not None)

    def _is_for_person(self, turn: Turn) -> bool:
        mover = turn.state.mover
        return self.has_person if mover == EVERYONE else self.seats[mover].agent is None
