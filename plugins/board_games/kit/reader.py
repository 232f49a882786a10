"""From the text of a board to a state, or to the cause why there is none."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from framework import NOBODY, RulesError, State, UsageError
from framework.compiled import Record

from .diagrams import EMPTY, SYMBOLS, Pieces, Status, read_board, read_status
from .liberties import legal_without_suicide
from .retracing import Retracer
from .turns import DRAW, LOSS, WIN

if TYPE_CHECKING:
    from .game import BoardGame

MARKS = {"+", "-"}  # tell something of an empty cell, and need not be right


class Reader:
    """Reads the positions of one game."""

    def __init__(self, game: "BoardGame") -> None:
        self.game, self.retracer, self.start = game, Retracer(game), game.initial_state()
        self.counts = self.retracer.counts

    def parse(self, text: str) -> State:
        game = self.game
        if not isinstance(text, str):
            raise UsageError(f"A board is text, as `render` prints it, and not {type(text).__name__}.")
        status, rest = read_status(text, [game.look.side(symbol).name for symbol in SYMBOLS])
        pieces = self._pieces(rest)
        if game.pieces_fall:
            self._check_support(pieces)
        if game.functions.legal is legal_without_suicide:
            self._check_liberties(pieces)
        turns = game.count_turns(pieces)
        states, refusals = [], []
        for colour in self._colours(pieces, status, turns):
            try:
                states.append(self._state(pieces, colour, turns, status))
            except UsageError as error:
                refusals.append(error)
        if not states:
            raise refusals[0]
        if not status.task:
            return self._as_claimed(states, status, is_trusted=turns is None)
        if len(states) > 1 and len({(state.mover, state.returns) for state in states}) > 1:
            raise UsageError("Either side could be to move. Add the line 'X to move' or 'O to move'.")
        return states[0]

    def _pieces(self, text: str) -> Pieces:
        game, pieces = self.game, {}
        known = self.counts.colours.keys() | game.look.pieces.keys()
        for cell, written in read_board(game.grid, text, game.first_row_on_top).items():
            if (symbol := written if written in known else written.upper()) in known:
                pieces[cell] = symbol
            elif symbol not in MARKS:
                raise UsageError(
                    f"{self._place(cell)} holds {written!r}, which is no piece of {game.name}. "
                    f"Write one of: {' '.join(sorted(known - MARKS))} {EMPTY}"
                )
        return pieces

    def _place(self, cell: int) -> str:
        grid = self.game.grid
        row, column = divmod(cell, grid.columns)
        return grid.names[cell] if grid.letters[column].isalpha() else f"Row {row + 1} of column {column + 1}"

    def _check_support(self, pieces: Pieces) -> None:
        for cell in sorted(pieces):
            if self.game.landing_cell(pieces, cell % self.game.grid.columns) < cell:
                raise UsageError(f"{self._place(cell)} has a piece above an empty cell.")

    def _check_liberties(self, pieces: Pieces) -> None:
        grid, neighbours = self.game.grid, self.game.setup["neighbours"]
        breathless, reached = set(pieces), [cell for cell in grid.cells if cell not in pieces]
        while reached:
            cell = reached.pop()
            for near in grid.unpack(neighbours[cell]) & breathless:
                if pieces.get(cell) in (None, pieces[near]):
                    breathless.remove(near)
                    reached.append(near)
        if breathless:
            raise UsageError(f"The group at {self._place(min(breathless))} has no liberty.")

    def _colours(self, pieces: Pieces, status: Status, turns: int | None) -> list[int]:
        """Those that may be to move."""
        said = status.colour if status.task else None
        if turns is not None and said not in (None, turns % 2):
            raise UsageError(
                f"By the pieces on the board {SYMBOLS[turns % 2]} is to move, "
                f"and not {SYMBOLS[1 - turns % 2]}."
            )
        if turns is not None:
            return [turns % 2]
        if said is not None:
            return [said]
        is_start = pieces == self.game.pieces(self.game.view(self.start.position))
        return [0] if is_start and status.task else [0, 1]

    def _state(self, pieces: Pieces, colour: int, turns: int | None, status: Status) -> State:
        game, symbol = self.game, SYMBOLS[colour]
        if turns is None:  # the fewest that could have brought so many pieces
            turns = max(0, sum(self.counts.of(pieces)) - sum(self.counts.start))
            turns += (turns - colour) % 2
        has_swapped = status.player not in (None, status.colour)
        if has_swapped and not (game.setup["swap"] and turns and status.player in (0, 1)):
            raise UsageError(
                f"{SYMBOLS[status.colour or 0]} cannot be player {status.player} here. Leave the player out."
            )
        fields = self.retracer.fields(pieces, colour, turns + has_swapped, status.task)
        self._check_shown(fields, pieces, status.task)
        result = game.result(fields)
        if self._ended_earlier(fields, pieces, status.task and "move", result):
            raise UsageError(
                f"The game ended with a move of {symbol}, so {SYMBOLS[1 - colour]} cannot have moved last."
            )
        if result is None and status.task and not self._can_move(fields):
            raise UsageError(
                f"{symbol} has no move, and no move of {SYMBOLS[1 - colour]} leads to this board."
            )
        return self._judged(fields, result)

    def _check_shown(self, fields: Record, pieces: Pieces, task: str) -> None:
        game, shown = self.game, self.game.pieces(fields)
        for cell, symbol in pieces.items():
            if symbol not in MARKS and shown.get(cell) != symbol:
                raise UsageError(f"{game.name} cannot set up {symbol!r} on {self._place(cell)}.")
        if task and task != game.task(fields).lower():
            raise UsageError(f"The side cannot be 'to {task}' here. Write 'to {game.task(fields)}'.")

    def _ended_earlier(self, fields: Record, pieces: Pieces, task: str, result: float | None) -> bool:
        """Whether a move of the side to move has decided the game, other than by leaving no move."""
        try:
            turned = self.retracer.fields(pieces, 1 - int(fields["colour"]), int(fields["turns"]) + 1, task)
        except UsageError:
            return False
        earlier = self.game.result(turned)
        return bool(earlier and result != -earlier and (result == DRAW or self._can_move(turned)))

    def _judged(self, fields: Record, result: float | None) -> State:
        returns = [0.0, 0.0]
        if result is not None:
            returns[fields["mover"]] -= result
            returns[1 - fields["mover"]] += result
            fields["mover"] = NOBODY
        position, mover = self.game.position_of(fields), int(fields["mover"])
        return replace(self.start, position=position, mover=mover, returns=tuple(map(float, returns)))

    def _as_claimed(self, states: list[State], status: Status, is_trusted: bool) -> State:
        """The status line says that the game is over. A capture or a turn limit leaves no proof of that."""
        winner = status.colour if status.player is None else status.player
        claim = tuple(DRAW if winner is None else WIN if player == winner else LOSS for player in range(2))
        for state in sorted(states, key=lambda state: (state.mover != NOBODY, state.mover == winner)):
            if state.mover == NOBODY and state.returns == claim:
                return state
            if state.mover != NOBODY and is_trusted:
                return self._judged(self.game.view(state.position), claim[1 - state.mover])
        truth = self.game.render(states[0]).splitlines()[-1]
        raise UsageError(
            f"The line under the board is wrong: the rules say {truth!r}. Mend it, or leave it out."
        )

    def _can_move(self, fields: Record) -> bool:
        with suppress(RulesError):  # checked rules complain if they list no move
            return bool(self.game.legal(self.game.position_of(fields), int(fields["mover"])))
        return False
