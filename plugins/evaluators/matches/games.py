"""The games of a match: how each is played and written down."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from framework import EVERYONE, Action, Agent, Decision, Environment, State, ask, derive_seed, stop_if_asked

from .labels import names_of
from .openings import random_opening, varied_opening
from .steps import SEATS, Move, Step, make_step, steps_from

MOST_GAMES = 1_000_000
DECIMALS, SHARED_VALUES = 4, 40_000  # of a stored value; twice as many as lie between -1 and 1

Value = float | tuple[float | None, ...] | None  # like a Move; None where a player gave none


class Game(NamedTuple):
    """A finished game. Its pairs go by seat."""

    number: int  # from 0
    players: tuple[str, ...]
    agent_seat: int
    seed: int  # of `env.initial_state`
    opening: int  # how many of the moves were random
    moves: tuple[Move, ...]
    returns: tuple[float, ...]
    decisions: tuple[int, ...]
    seconds: tuple[float, ...]
    resigned: int | None = None  # the seat that gave up; its return is then -1, and the other's 1
    truncated: bool | None = None  # whether it was cut before its rules ended it; None if not recorded
    values: tuple[Value, ...] | None = None  # by move, what its player expected; None if not recorded

    @property
    def score(self) -> float:
        """The agent's: the larger return wins, and a draw is half."""
        own, other = self.returns[self.agent_seat], self.returns[1 - self.agent_seat]
        return 0.5 if own == other else float(own > other)

    def for_opponent(self) -> "Game":
        """The same game, with the opponent as its agent."""
        return self._replace(agent_seat=1 - self.agent_seat)


class Turn(NamedTuple):
    """What an agent is asked to decide."""

    state: State
    player: int
    seed: int


@dataclass(frozen=True)
class Pairing:
    """Two agents on one environment. Game k depends on the seed and on k alone."""

    env: Environment
    agent: Agent
    opponent: Agent
    seed: int
    openings: int | None = None  # None leaves it to the agents: some if both are deterministic, else none
    varied: bool = False  # whether None means some for any agents

    @property
    def deterministic(self) -> bool:
        return self.agent.deterministic and self.opponent.deterministic

    @property
    def paired(self) -> bool:
        """Whether games 2k and 2k + 1 share an opening and the luck of the environment."""
        if self.openings is None:
            return (self.deterministic or self.varied) and self.env.actions > 0
        return self.openings > 0

    @cached_property
    def names(self) -> tuple[str, str]:
        """The agent's and the opponent's."""
        return names_of(self.agent, self.opponent)

    def players(self, number: int) -> tuple[str, ...]:
        """The names by seat."""
        return self.names[:: -1 if number % 2 else 1]

    def seats(self, number: int) -> tuple[Agent, Agent]:
        return (self.opponent, self.agent) if number % 2 else (self.agent, self.opponent)

    def warm_up(self, agents: Iterable[Agent]) -> None:
        """One untimed decision each, so that no timed one compiles or loads anything."""
        _, _, state = self.start(0)
        for agent in agents:
            if not (agent.interactive or self.env.is_over(state)):
                agent.decide(self.env, state, max(self.env.player(state), 0), self.seed)

    def play(self, number: int, watch: Callable[[Step], None] = lambda step: None) -> Game:
        """Game `number`, in which the agent has the first seat if it is even. `watch` sees each move."""
        playing, seats = Playing(self, number, watch), self.seats(number)
        while turn := playing.turn:
            playing.answer(*timed_decision(seats[turn.player], self.env, turn))
        return playing.game()

    def start(self, number: int) -> tuple[int, list[Step], State]:
        """A game's seed, its opening, and the state at which the agents take over."""
        seed = derive_seed(self.seed, "start", number // 2 if self.paired else number)
        opening = self._opening(seed)
        return seed, opening, opening[-1].state if opening else self.env.initial_state(seed)

    def _opening(self, seed: int) -> list[Step]:
        if not self.paired:
            return []
        if self.openings is not None:
            return random_opening(self.env, self.openings, seed)
        return varied_opening(self.env, seed)


class Playing:
    """A game under way. It waits at its `turn`, which is None once the game is over."""

    def __init__(
        self, pairing: Pairing, number: int, watch: Callable[[Step], None] = lambda step: None
    ) -> None:
        self._pairing, self.number, self._watch = pairing, number, watch
        self._seed, opening, self._state = pairing.start(number)
        self._opening = len(opening)
        self._moves: list[Move] = []
        self._values: list[Value] = []
        self._decisions, self._seconds = [0, 0], [0.0, 0.0]
        self._chosen: list[Decision] = []  # for the move in hand, to which both players may add
        self._resigned: int | None = None
        for step in opening:
            self._note(step, None)
        self.turn = self._next_turn()

    def answer(self, decision: Decision, seconds: float) -> None:
        """Takes the `decision` for the turn, which took that many `seconds`."""
        assert self.turn
        (state, player, _), chosen = self.turn, [*self._chosen, decision]
        self._decisions[player] += 1
        self._seconds[player] += seconds
        self._chosen = []
        if decision.resigns:
            self._resigned = player
        elif state.mover != EVERYONE:
            self._move(decision.action, _stored(decision.value))
        elif len(chosen) == len(SEATS):
            self._move(tuple(own.action for own in chosen), tuple(_stored(own.value) for own in chosen))
        else:
            self._chosen = chosen
        self.turn = self._next_turn()

    def game(self) -> Game:
        state, resigned = self._state, self._resigned
        return Game(
            number=self.number,
            players=self._pairing.players(self.number),
            agent_seat=self.number % 2,
            seed=self._seed,
            opening=self._opening,
            moves=tuple(self._moves),
            returns=state.returns if resigned is None else ((-1.0, 1.0), (1.0, -1.0))[resigned],
            decisions=tuple(self._decisions),
            seconds=tuple(self._seconds),
            resigned=resigned,
            truncated=resigned is None and not self._pairing.env.is_terminal(state),
            values=tuple(self._values),
        )

    def _next_turn(self) -> Turn | None:
        stop_if_asked()
        state = self._state
        if self._resigned is not None or self._pairing.env.is_over(state):
            return None
        player = len(self._chosen) if state.mover == EVERYONE else state.mover
        return Turn(state, player, derive_seed(self._pairing.seed, "game", self.number, state.moves, player))

    def _move(self, action: Action, value: Value) -> None:
        pairing = self._pairing
        self._note(make_step(pairing.env, self._state, action, pairing.players(self.number)), value)

    def _note(self, step: Step, value: Value) -> None:
        self._watch(step)
        self._state = step.state
        self._moves.append(step.move)
        self._values.append(value)


def timed_decision(agent: Agent, env: Environment, turn: Turn) -> tuple[Decision, float]:
    started = time.perf_counter()
    return ask(agent, env, *turn), time.perf_counter() - started


def replay(env: Environment, game: Game) -> Iterator[Step]:
    """The steps of a recorded game."""

    def choose(state: State, player: int) -> Action:
        move = game.moves[state.moves]
        return env.parse_action(state, move if isinstance(move, str) else move[player], player)

    for step in islice(steps_from(env, env.initial_state(game.seed), choose, game.players), len(game.moves)):
        yield step._replace(is_opening=step.state.moves <= game.opening)


def with_truncation(env: Environment, game: Game) -> Game:
    """The game with `truncated` filled in, by a replay where its record does not say."""
    if game.truncated is not None:
        return game
    may_be_cut = game.resigned is None and (len(game.moves) >= env.move_limit or not env.simulated)
    is_cut = may_be_cut and not any(env.is_terminal(step.state) for step in replay(env, game))
    return game._replace(truncated=is_cut)


def _stored(value: float | None) -> float | None:
    return _shared(round(float(value), DECIMALS)) if value is not None and math.isfinite(value) else None


@lru_cache(maxsize=SHARED_VALUES)
def _shared(value: float) -> float:
    return value  # a long match holds few values many times
