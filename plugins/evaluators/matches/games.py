"""The games of a match: how each is opened, played and written down."""

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from framework import (
    EVERYONE,
    Action,
    Agent,
    Component,
    Environment,
    RulesError,
    State,
    UsageError,
    ask,
    derive_seed,
    stop_if_asked,
)

SEATS = (0, 1)
MOST_GAMES, LONGEST_OPENING = 1_000_000, 1000
VARIETY, LONGEST_DEFAULT_OPENING = 2000, 12
OPENING_TRIES = 1000
LONGEST_LABEL = 60

Move = str | tuple[str, ...]  # in the game's notation; one name per player when they move at once


class Game(NamedTuple):
    """A finished game. Its pairs of values go by seat."""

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

    @property
    def score(self) -> float:
        """The agent's: the larger return wins, and a draw is half."""
        own, other = self.returns[self.agent_seat], self.returns[1 - self.agent_seat]
        return 0.5 if own == other else float(own > other)

    def for_opponent(self) -> "Game":
        """The same game, with the opponent as its agent."""
        return self._replace(agent_seat=1 - self.agent_seat)


class Step(NamedTuple):
    mover: int
    action: Action
    move: Move
    state: State  # after the move
    is_opening: bool = False  # drawn at random, and chosen by nobody


@dataclass
class Resignation(Exception):
    seat: int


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
        """The agent's and the opponent's. Namesakes are told apart by the options in which they differ."""
        agent, opponent = self.agent, self.opponent
        if agent.name == opponent.name and isinstance(agent, Component) and isinstance(opponent, Component):
            return _label(agent, opponent), _label(opponent, agent)
        return agent.name, opponent.name

    def players(self, number: int) -> tuple[str, ...]:
        """The names by seat."""
        return self.names[:: -1 if number % 2 else 1]

    def seats(self, number: int) -> tuple[Agent, Agent]:
        return (self.opponent, self.agent) if number % 2 else (self.agent, self.opponent)

    def warm_up(self, agents: Iterable[Agent]) -> None:
        """One untimed decision each, so that no timed one compiles or loads anything."""
        _, _, state = self._start(0)
        for agent in agents:
            if not (agent.interactive or self.env.is_over(state)):
                agent.decide(self.env, state, max(self.env.player(state), 0), self.seed)

    def play(self, number: int, watch: Callable[[Step], None] = lambda step: None) -> Game:
        """Game `number`, in which the agent has the first seat if it is even. `watch` sees each move."""
        env, seats, players = self.env, self.seats(number), self.players(number)
        start_seed, opening, state = self._start(number)
        decisions, seconds = [0, 0], [0.0, 0.0]

        def choose(state: State, player: int) -> Action:
            seed = derive_seed(self.seed, "game", number, state.moves, player)
            started = time.perf_counter()
            decision = ask(seats[player], env, state, player, seed)
            seconds[player] += time.perf_counter() - started
            decisions[player] += 1
            if decision.resigns:
                raise Resignation(player)
            return decision.action

        moves = []
        try:
            for step in chain(opening, _steps(env, state, choose, players)):
                watch(step)
                moves.append(step.move)
                state = step.state
            returns, resigned = state.returns, None
        except Resignation as end:
            returns, resigned = tuple(-1.0 if seat == end.seat else 1.0 for seat in SEATS), end.seat
        return Game(
            number=number,
            players=players,
            agent_seat=number % 2,
            seed=start_seed,
            opening=len(opening),
            moves=tuple(moves),
            returns=returns,
            decisions=tuple(decisions),
            seconds=tuple(seconds),
            resigned=resigned,
            truncated=resigned is None and not env.is_terminal(state),
        )

    def _start(self, number: int) -> tuple[int, list[Step], State]:
        """A game's seed, its opening, and the state at which the agents take over."""
        seed = derive_seed(self.seed, "start", number // 2 if self.paired else number)
        opening = self._opening(seed)
        return seed, opening, opening[-1].state if opening else self.env.initial_state(seed)

    def _opening(self, seed: int) -> list[Step]:
        if not self.paired:
            return []
        if self.openings is not None:
            return random_opening(self.env, self.openings, seed)
        return _varied_opening(self.env, seed)


def check_openings(env: Environment, moves: int | None) -> None:
    if moves:
        if not env.actions:
            raise UsageError(f"{env.name} lists no actions to open with. Set evaluator.openings=0.")
        random_opening(env, moves, seed=0)


def random_opening(env: Environment, moves: int, seed: int) -> list[Step]:
    """That many uniformly random moves, drawn again if they end the game."""
    rng = random.Random(seed)
    for _ in range(OPENING_TRIES if moves < env.move_limit else 0):
        steps = _random_steps(env, seed, rng, moves)
        if len(steps) == moves and not env.is_over(steps[-1].state):
            return steps
    raise UsageError(f"Games of {env.name} do not outlast {moves} random moves. Lower evaluator.openings.")


def replay(env: Environment, game: Game) -> Iterator[Step]:
    """The steps of a recorded game."""

    def choose(state: State, player: int) -> Action:
        move = game.moves[state.moves]
        return env.parse_action(state, move if isinstance(move, str) else move[player], player)

    for step in islice(_steps(env, env.initial_state(game.seed), choose, game.players), len(game.moves)):
        yield step._replace(is_opening=step.state.moves <= game.opening)


def with_truncation(env: Environment, game: Game) -> Game:
    """The game with `truncated` filled in, by a replay where its record does not say."""
    if game.truncated is not None:
        return game
    may_be_cut = game.resigned is None and (len(game.moves) >= env.move_limit or not env.simulated)
    is_cut = may_be_cut and not any(env.is_terminal(step.state) for step in replay(env, game))
    return game._replace(truncated=is_cut)


def _varied_opening(env: Environment, seed: int) -> list[Step]:
    """Enough random moves to be one opening among VARIETY, but no more than half of a short game."""
    steps = _random_steps(env, seed, random.Random(seed), 2 * LONGEST_DEFAULT_OPENING)
    state, openings, length = env.initial_state(seed), 1, 0
    while openings < VARIETY and length < len(steps) // 2:
        for player in SEATS if state.mover == EVERYONE else [state.mover]:
            openings *= len(env.legal_actions(state, player))
        state, length = steps[length].state, length + 1
    return steps[:length]


def _random_steps(env: Environment, seed: int, rng: random.Random, moves: int) -> list[Step]:
    def choose(state: State, player: int) -> Action:
        return rng.choice(env.legal_actions(state, player))

    steps = islice(_steps(env, env.initial_state(seed), choose, ("random", "random")), moves)
    return [step._replace(is_opening=True) for step in steps]


def _steps(
    env: Environment, state: State, choose: Callable[[State, int], Action], names: Sequence[str]
) -> Iterator[Step]:
    """Plays on from `state` to the end."""
    while not env.is_over(state):
        stop_if_asked()
        mover = env.player(state)
        action = tuple(choose(state, seat) for seat in SEATS) if mover == EVERYONE else choose(state, mover)
        try:
            after = env.step(state, action)
        except RulesError:
            raise
        except UsageError as error:
            who = " or ".join(names) if mover == EVERYONE else names[mover]
            raise UsageError(
                f"{who} broke the rules of {env.name} at move {state.moves + 1}: {error}"
            ) from None
        if mover == EVERYONE:
            yield Step(mover, action, tuple(_name(env, state, own) for own in action), after)
        else:
            yield Step(mover, action, _name(env, state, action), after)
        state = after


def _label(own: Component, other: Component) -> str:
    differences = list(_differences(own.config(), other.config()))
    label = f"{own.name} ({', '.join(differences)})"
    return label if differences and len(label) <= LONGEST_LABEL else own.name


def _differences(own: Mapping[str, Any], theirs: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """A part shows by its name, or by its options where both sides have that part."""
    for key, value in own.items():
        other = theirs.get(key)
        if value is None or value == other:
            continue
        if not (isinstance(value, Mapping) and "name" in value):
            yield f"{prefix}{key}={value}"
        elif isinstance(other, Mapping) and other.get("name") == value["name"]:
            yield from _differences(value, other, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={value['name']}"


def _name(env: Environment, state: State, action: Action) -> str:
    return sys.intern(str(env.action_name(state, action)))  # a long match holds few names many times
