"""An agent as a Go engine: what each GTP command does."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from framework import Agent, Decision, State, UsageError, derive_seed, make, notify

from ..board_games import BLACK, WHITE, Go
from ..records import Remark, describe_lead, first_game, fixed_handicap, most_fixed_handicap, recorded_komi
from .board import Board, action_at
from .clock import SHORTEST_SECONDS, Clock, hurried
from .loading import board_of
from .manners import Manners
from .protocol import SYNTAX_ERROR, Handler
from .verdict import Verdict, judge_of, verdict_on

COLOURS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}
FEWEST_HANDICAP_STONES = 2
Number = TypeVar("Number", int, float)


class Session:
    """Failures that the protocol words, such as "illegal move", have exactly its words."""

    def __init__(self, agent: Agent, go: Go, seed: int, manners: Manners | None = None) -> None:
        self._agent, self._seed = agent, seed
        self._judge, self._manners = judge_of(agent), manners or Manners()
        self._board = Board(go)
        self._komi = go.options.komi  # of the count; an agent may be bound to another
        self._time_control = Clock()
        self._games = 0
        self._warm_size = 0
        self._start(self._board)

    def handlers(self) -> dict[str, Handler]:
        return {
            "name": lambda: f"Playout {self._agent.name}",
            "version": lambda: "",
            "boardsize": self.boardsize,
            "clear_board": self.clear_board,
            "komi": self.komi,
            "fixed_handicap": self.fixed_handicap,
            "place_free_handicap": self.place_free_handicap,
            "set_free_handicap": self.set_free_handicap,
            "loadsgf": self.loadsgf,
            "play": self.play,
            "genmove": self.genmove,
            "reg_genmove": self.reg_genmove,
            "kgs-genmove_cleanup": self.genmove_cleanup,
            "undo": self.undo,
            "time_settings": self.time_settings,
            "time_left": self.time_left,
            "final_score": self.final_score,
            "final_status_list": self.final_status_list,
            "showboard": self.showboard,
            "set_random_seed": self.set_random_seed,
        }

    # Setting up.

    def boardsize(self, size: str) -> None:
        self._start(Board(self._rules(_number(int, size), self._komi)))
        self._warm_up()

    def clear_board(self) -> None:
        self._start(Board(self._board.go))

    def komi(self, komi: str) -> None:
        self._komi = _number(float, komi)
        self._board = self._board.under(self._rules(self._board.go.options.size, self._komi))

    def fixed_handicap(self, stones: str) -> str:
        size = self._board.go.options.size
        return self._set_handicap(fixed_handicap(size, self._handicap(stones, most_fixed_handicap(size))))

    def place_free_handicap(self, stones: str) -> str:
        """The fixed placement as far as it goes, and then the agent's choice until it passes."""
        go = self._board.go
        wanted = self._handicap(stones, go.grid.size - 1)
        cells = fixed_handicap(go.options.size, min(wanted, most_fixed_handicap(go.options.size)))
        while len(cells) < wanted:
            seed = derive_seed(self._seed, "handicap", len(cells))
            if (action := self._agent.plan(go, go.arrange(cells, (), BLACK), seed).action) == go.pass_action:
                break
            cells.append(action)
        return self._set_handicap(cells)

    def set_free_handicap(self, *vertices: str) -> None:
        go, cells = self._board.go, [self._vertex(vertex) for vertex in vertices]
        self._require_empty_board()
        if (
            len({*cells} - {go.pass_action}) < len(cells)
            or not FEWEST_HANDICAP_STONES <= len(cells) < go.grid.size
        ):
            raise UsageError("bad vertex list")
        self._set_handicap(cells)

    def loadsgf(self, file: str, move_number: str | None = None) -> None:
        """The position before that move, or else the last."""
        end = None if move_number is None else max(_number(int, move_number) - 1, 0)
        try:
            game = first_game(Path(file))
            komi, remarks = recorded_komi(game)
            if komi is None:
                komi, remarks = self._komi, [Remark(f"the komi is missing, and stays {self._komi:g}")]
            board = board_of(game, self._rules(game.size, komi), end)
        except UsageError as error:
            notify(f"{file}: {error}")
            raise UsageError("cannot load file") from None
        for remark in (*game.remarks, *remarks):
            notify(f"{file}: {remark}")
        self._komi = komi
        self._start(board)

    def set_random_seed(self, seed: str) -> None:
        self._seed, self._games = _number(int, seed), 0

    # Play.

    def play(self, colour: str, vertex: str) -> None:
        move = _colour(colour), self._vertex(vertex)
        try:
            self._board.play(*move)
        except UsageError:
            raise UsageError("illegal move") from None

    def genmove(self, colour: str) -> str:
        return self._move(_colour(colour), self._manners)

    def genmove_cleanup(self, colour: str) -> str:
        return self._move(_colour(colour), replace(self._manners, captures_all_dead=True))

    def reg_genmove(self, colour: str) -> str:
        return self._answer(self._decide(_colour(colour), self._manners))

    def undo(self) -> None:
        if not self._board.undo():
            raise UsageError("cannot undo")

    def time_settings(self, main_time: str, period: str, stones: str) -> None:
        control = Clock(_number(float, main_time), _number(float, period), _number(int, stones))
        is_unlimited = not control.period_stones if control.period else not control.left
        self._time_control = Clock() if is_unlimited else control
        self._reset_clocks()

    def time_left(self, colour: str, seconds: str, stones: str) -> None:
        clock, left, count = self._clocks[_colour(colour)], _number(float, seconds), _number(int, stones)
        if left > 0 or clock.left < math.inf:  # some programs send 0 in a game without a clock
            clock.left, clock.stones = left, max(count, 0)

    # The result.

    def final_score(self) -> str:
        return describe_lead(self._verdict().lead - self._komi)

    def final_status_list(self, status: str) -> str:
        if status.lower() not in ("alive", "dead", "seki"):
            raise UsageError(SYNTAX_ERROR)
        statuses = self._verdict().statuses
        return "\n".join(self._names([cell for cell in statuses if statuses[cell] == status.lower()]))

    def showboard(self) -> str:
        return f"\n{self._board.go.render(self._board.state)}"

    def _rules(self, size: int, komi: float) -> Go:
        """Go as the program asks, or with the last komi if the agent fits no other."""
        go = self._board.go
        if (size, komi) == (go.options.size, go.options.komi):
            return go
        try:
            asked = make("env", go.name, **go.options.model_dump() | {"size": size, "komi": komi})
            self._agent.check(asked)
        except UsageError as error:
            if komi == go.options.komi:
                notify(str(error))
                raise UsageError("unacceptable size") from None
            rules = self._rules(size, go.options.komi)
            notify(f"{error} It plays as for a komi of {go.options.komi:g}.")
            return rules
        return asked

    def _start(self, board: Board) -> None:
        self._board = board
        self._games += 1
        self._reset_clocks()

    def _reset_clocks(self) -> None:
        self._clocks = {colour: replace(self._time_control) for colour in (BLACK, WHITE)}

    def _warm_up(self) -> None:
        """Compiles for a new size, at best before the program starts its clock."""
        go = self._board.go
        if self._warm_size != go.options.size:
            with hurried(self._agent, SHORTEST_SECONDS):
                self._agent.plan(go, go.initial_state())
            self._verdict()
            self._warm_size = go.options.size

    def _move(self, colour: int, manners: Manners) -> str:
        self._warm_up()
        started = time.perf_counter()
        decision = self._decide(colour, manners)
        self._clocks[colour].spend(time.perf_counter() - started)
        if not decision.resigns:
            self._board.play(colour, decision.action)
        return self._answer(decision)

    def _decide(self, colour: int, manners: Manners) -> Decision:
        board, turn = self._board, self._board.turn_of(colour)

        def search(state: State) -> Decision:
            with hurried(self._agent, self._clocks[colour].allowance(board.empty_points)):
                return self._agent.plan(board.go, state, derive_seed(self._seed, self._games, state.moves))

        return manners.decide(board.go, turn, self._judge, search) if self._judge else search(turn)

    def _verdict(self) -> Verdict:
        return verdict_on(self._board.go, self._board.state, self._judge)

    def _answer(self, decision: Decision) -> str:
        return "resign" if decision.resigns else self._names([decision.action])[0]

    def _handicap(self, stones: str, most: int) -> int:
        count = _number(int, stones)
        self._require_empty_board()
        if not FEWEST_HANDICAP_STONES <= count <= most:
            raise UsageError("invalid number of stones")
        return count

    def _require_empty_board(self) -> None:
        if self._board.empty_points < self._board.go.grid.size:
            raise UsageError("board not empty")

    def _set_handicap(self, cells: list[int]) -> str:
        self._board = Board(self._board.go, cells)
        return " ".join(self._names(cells))

    def _names(self, actions: list[int]) -> list[str]:
        names = self._board.go.grid.names
        return [names[action].upper() if action < len(names) else "pass" for action in actions]

    def _vertex(self, text: str) -> int:
        if (action := action_at(self._board.go, text)) is None:
            raise UsageError("invalid coordinate")
        return action


def _colour(text: str) -> int:
    if text.lower() not in COLOURS:
        raise UsageError("invalid color")
    return COLOURS[text.lower()]


def _number(kind: Callable[[Any], Number], text: str) -> Number:
    try:
        if math.isfinite(number := kind(text)):
            return number
    except (ValueError, OverflowError):
        pass
    raise UsageError(SYNTAX_ERROR)
