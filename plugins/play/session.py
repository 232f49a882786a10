"""What the page can ask for, and who thinks next. Every change raises the version for which pages wait."""

import secrets
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from time import perf_counter
from typing import Any

from framework import Agent, Environment, UsageError, derive_seed, stop_if_asked

from .catalogue import Catalogue, with_budget
from .game import Game, Seat
from .requests import Choice, SavedGame, SeatChoice
from .thinker import ANALYSIS_SECONDS, HINT_SECONDS, UPDATE_SECONDS, Task, Thinker, analyse
from .view import Mode, view_of

WATCHING_SECONDS = 0.5  # that a move takes at least while two agents play, so that it can be followed


class Session:
    def __init__(self, catalogue: Catalogue, seed: int | None) -> None:
        self.catalogue, self._seed = catalogue, secrets.randbits(31) if seed is None else seed
        self.game: Game | None = None
        self.analyst: Seat | None = None
        self.mode, self.version = Mode(), 1
        self.position = 0  # counts the positions shown, so that a click on an old picture is not played
        self._changed, self._thinker = threading.Condition(), Thinker(self._fail)
        if env := catalogue.given_env:
            self._begin(Game(env, [self._seat(env, own) for own in self.usual_seats(env)], self._new_seed()))

    def usual_seats(self, env: Environment) -> list[SeatChoice]:
        """A person first, unless two agents were given, or one for a game of one player."""
        fitting = self.catalogue.agents(env)
        given = [label for label in self.catalogue.given_agents if label in fitting]
        first = given[0] if len(given) >= min(2, env.players) else None
        other = next(iter(given[-1:] or fitting), None)
        return [SeatChoice(agent=label) for label in [first, *[other] * (env.players - 1)]]

    def view(self, seen: int = 0, patience: float = 0) -> dict[str, Any]:
        """What the page shows. It waits up to `patience` seconds for another version than the one `seen`."""
        with self._changed:
            self._changed.wait_for(lambda: self.version != seen, patience)
            shown = view_of(self.game, self.mode, self.analyst) if self.game else {}
            return {"version": self.version, "position": self.position, **shown}

    @contextmanager
    def looking(self) -> Iterator[Game]:
        with self._changed:
            if not self.game:
                raise UsageError("Start a game first.")
            yield self.game

    def new_game(self, choice: Choice) -> None:
        env = self.catalogue.game(choice.game, choice.settings)
        seats = [self._seat(env, own) for own in choice.seats or self.usual_seats(env)]
        self._begin(Game(env, seats, self._new_seed(), choice.board))

    def load(self, saved: SavedGame) -> None:
        """An agent or a strength that is not on offer becomes the usual one. Two agents start paused."""
        env = saved.environment(self.catalogue)
        offered, usual = [None, *self.catalogue.agents(env)], self.usual_seats(env)
        seats = [own if own.agent in offered else usual[-1] for own in saved.seats or usual]
        for index, own in enumerate(seats):
            if own.agent and own.strength not in self.catalogue.strengths(own.agent):
                seats[index] = SeatChoice(agent=own.agent)
        game = Game(env, [self._seat(env, own) for own in seats], saved.seed, saved.board)
        game.replay(saved.moves)
        game.turn.resigned = saved.resigned if saved.resigned in range(env.players) else None
        self._begin(game, is_paused=not game.has_person)

    def move(self, name: str, position: int) -> None:
        with self._changing() as game:
            if position != self.position or (game.player is not None and game.seats[game.player].agent):
                raise UsageError("It is not your turn.")
            game.play_named(name)
            self.mode.is_paused = False

    def undo(self) -> None:
        with self._changing() as game:
            game.undo()
            self.mode.is_paused = not game.has_person

    def show(self, index: int) -> None:
        with self._changing() as game:
            game.show(index)

    def pause(self, is_paused: bool) -> None:
        """Playing on from an earlier position drops the later moves."""
        with self._changing() as game:
            self.mode.is_paused = is_paused
            if not is_paused:
                game.cut()

    def advise(self, analyses: bool | None = None) -> None:
        """Switches the live analysis on or off, or else asks for a hint. It disturbs no agent in its move."""
        with self.looking():
            self.mode.wants_hint = analyses is None
            self.mode.analyses = self.mode.analyses if analyses is None else analyses
            if self.mode.agent_thinks:
                self._publish()
            else:
                self._rethink()

    def close(self) -> None:
        self._thinker.close()
        for agent in self.catalogue.given_agents.values():
            agent.close()
        if self.game:
            self.game.env.close()

    def _seat(self, env: Environment, choice: SeatChoice) -> Seat:
        if choice.agent is None:
            return Seat()
        strength = choice.strength or self.catalogue.usual_strength(choice.agent)
        return Seat(choice.agent, strength, self.catalogue.agent(env, choice.agent, strength))

    def _new_seed(self) -> int:
        self._seed += 1
        return self._seed - 1

    def _begin(self, game: Game, is_paused: bool = False) -> None:
        analyst = self._analyst(game)
        with self._changed:
            self.game, self.analyst = game, analyst
            with self._changing():
                self.mode.is_paused = is_paused

    def _analyst(self, game: Game) -> Seat | None:
        """Best is an agent of the game, so that you see how it thinks. But one that searches knows more."""
        env, seated = game.env, [seat for seat in game.seats[::-1] if seat.agent]
        offered = (self._seat(env, SeatChoice(agent=own)) for own in self.catalogue.agents(env))
        seats = chain(seated, offered)
        searching = (seat for seat in seats if seat.agent and with_budget(seat.agent, seconds=UPDATE_SECONDS))
        return next(chain(searching, seated), None)

    @contextmanager
    def _changing(self) -> Iterator[Game]:
        """For a change of the shown position."""
        with self.looking() as game:
            yield game
            self.position += 1
            self.mode.wants_hint, self.mode.failure = False, ""
            self._rethink()

    def _rethink(self) -> None:
        """Gives the thinker its next task."""
        game, mode, analyst = self.game, self.mode, self.analyst and self.analyst.agent
        assert game is not None
        task: Task | None = None
        mode.agent_thinks = mode.advises = False
        if (player := game.player) is not None:
            if (agent := game.seats[player].agent) and game.is_at_end and not mode.is_paused:
                task, mode.agent_thinks = partial(self._decide, agent, game, player), True
            elif analyst and (mode.analyses or mode.wants_hint):
                seconds = ANALYSIS_SECONDS if mode.analyses else HINT_SECONDS
                task, mode.advises = partial(self._advise, analyst, game, player, seconds), True
        self._thinker.start(task)
        self._publish()

    def _decide(self, agent: Agent, game: Game, player: int) -> None:
        state, started = game.turn.state, perf_counter()
        decision = agent.plan(game.env, state, derive_seed(state.seed, "agent", player), player)
        with self._still_wanted():
            game.judge(decision, player)
            if not game.has_person:
                game.turn.advice = decision
                self._publish()
        if not game.has_person:
            self._thinker.rest(
                max(WATCHING_SECONDS * self.mode.analyses, started + WATCHING_SECONDS - perf_counter())
            )
        with self._still_wanted(), self._changing():
            if decision.resigns:
                game.turn.resigned = player
            else:
                game.play(decision.action)

    def _advise(self, agent: Agent, game: Game, player: int, seconds: float) -> None:
        turn = game.turn
        seed = derive_seed(turn.state.seed, "analysis", player)
        for decision in analyse(agent, game.env, turn.state, player, seed, seconds):
            with self._still_wanted():
                if not turn.advice or decision.iterations >= turn.advice.iterations:
                    turn.advice = decision
                    game.judge(decision, player)
                    self._publish()
        with self._still_wanted():
            self.mode.advises = False
            self._publish()

    @contextmanager
    def _still_wanted(self) -> Iterator[None]:
        """For the thinker. Whoever changes the game stops its task while holding this lock."""
        with self._changed:
            stop_if_asked()
            yield

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, UsageError):
            traceback.print_exception(error)
        with self._changed:
            failure = (
                str(error) if isinstance(error, UsageError) else f"{error!r}. The terminal has the details."
            )
            self.mode = Mode(is_paused=True, failure=failure)
            self._publish()

    def _publish(self) -> None:
        self.version += 1
        self._changed.notify_all()
