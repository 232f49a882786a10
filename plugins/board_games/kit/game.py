"""What the games share as environments: their facts, their notation and their drawing."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import DTypeLike
from pydantic import Field

from framework import NOBODY, Action, Move, Options, State, Svg
from framework.compiled import CompiledEnvironment, Record

from .diagrams import SYMBOLS, write_board
from .grid import MAX_SIDE, NO_CELL, Grid
from .looks import Look
from .picture import Painter
from .planes import COMMON_PLANES
from .reader import Reader
from .symmetries import Permutation, Step, board_symmetries, maps_play_onto_play
from .turns import state_layout

Side = Annotated[int, Field(le=MAX_SIDE)]  # the type of an option that counts rows or columns


class BoardGame(CompiledEnvironment):
    """A subclass gives its `functions`, and sets its `setup` and `move_limit`."""

    players = 2
    keyed = True
    fixed_start = True
    win_lose_draw = True

    own_planes: ClassVar[int] = 0  # that `observe` shows after the common ones
    # The direction of each kind of move. An action is `len(move_steps) * cell + kind`.
    move_steps: ClassVar[Sequence[Step]] = ((0, 0),)
    last_action: ClassVar[str] = "pass"  # the name of the action after the cells, if there is one
    first_row_on_top: ClassVar[bool] = False
    pieces_fall: ClassVar[bool] = False  # to the lowest empty cell, and a move is named after its column
    look = Look()

    def __init__(self, options: Options, grid: Grid, actions: int, **fields: DTypeLike) -> None:
        """`actions` is the number of action ids. `fields` are the types of the state's own fields."""
        super().__init__(options)
        self.grid, self.actions = grid, actions
        self._has_own_fields = bool(fields)
        self.state_layout = state_layout(grid.bitboard, **fields)
        self.observation_shape = (COMMON_PLANES + self.own_planes, grid.rows, grid.columns)

    def move_cells(self) -> tuple[Permutation, Permutation]:
        """Each action's kind, and a row of its cells, at which a convolution with a plane per kind scores it.

        A pass or a swap has the cell -1 and the kind 0.
        """
        cells, kinds = np.divmod(np.arange(self.actions), len(self.move_steps))
        return kinds, np.where(cells < self.grid.size, cells, NO_CELL)[:, None]

    def symmetries(self) -> list[tuple[Permutation, Permutation]]:
        """The board's rotations and reflections that map random games onto games with the same results."""
        planes = self.grid.size * np.arange(self.observation_shape[0])[:, None]
        identity, *others = [
            ((planes + cells).ravel(), moves)
            for cells, moves in board_symmetries(self.grid, self.move_steps, self.actions)
        ]
        return [identity, *(pair for pair in others if maps_play_onto_play(self, *pair))]

    def action_name(self, state: State, action: Action) -> str:
        """The action's cell, after that of the mover's nearest piece behind it if its kind has a step."""
        target, kind = divmod(action, len(self.move_steps))
        if target >= self.grid.size:
            return self.last_action
        up, right = self.move_steps[kind]
        if not (back := -(up * self.grid.columns + right)):
            return self.grid.names[target]
        cells = range(target, -1 if back < 0 else self.grid.size, back)
        return self.grid.move_name(next((cell for cell in cells if self.is_own(state, cell)), target), target)

    def is_own(self, state: State, cell: int) -> bool:
        """Whether the mover has a piece on the cell. A position starts with that bitboard."""
        return bool(state.position[cell // 8] >> cell % 8 & 1)

    def task(self, fields: Record) -> str:
        """What the mover is to do, in the state with these `fields`."""
        return "move"

    def pieces(self, fields: Record) -> dict[int, str]:
        """The symbol of each cell that is not empty, in the state with these `fields`."""
        return self.owners(fields)

    def owners(self, fields: Record) -> dict[int, str]:
        """X or O for each cell on which a side has a piece, in the state with these `fields`."""
        colour = int(fields["colour"])
        own = dict.fromkeys(self.grid.unpack(fields["own"]), SYMBOLS[colour])
        return own | dict.fromkeys(self.grid.unpack(fields["other"]), SYMBOLS[1 - colour])

    def symbol_to_move(self, state: State) -> str:
        """X or O."""
        return SYMBOLS[self.view(state.position)["colour"]]

    def side_names(self, state: State) -> tuple[str, ...]:
        fields = self.view(state.position)
        has_swapped = (fields["colour"] ^ fields["turns"]) % 2
        return tuple(self.look.side(SYMBOLS[player ^ has_swapped]).name for player in range(2))

    def action_cells(self, state: State, action: Action) -> tuple[int, ...]:
        """The cells that the action's name mentions."""
        name = self.action_name(state, action)
        if self.pieces_fall and name in self.grid.letters:
            return (self.landing_cell(self.pieces(self.view(state.position)), self.grid.letters.index(name)),)
        return self.grid.cells_in(name)

    def landing_cell(self, pieces: dict[int, str], column: int) -> int:
        """The lowest cell of a column without one of the `pieces`, or the top one if it is full."""
        cells = [cell for cell in self.grid.cells if cell % self.grid.columns == column]
        return next((cell for cell in cells if cell not in pieces), cells[-1])

    def svg(
        self,
        state: State,
        last: str | None = None,
        moves: Sequence[Move] = (),
        variation: Sequence[Action] = (),
    ) -> Svg:
        if self._painter.canvas.look is not self.look:
            del self._painter
        return self._painter.svg(state, last, moves, variation)

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self)

    def render(self, state: State) -> str:
        board = write_board(self.grid, self.pieces(self.view(state.position)), self.first_row_on_top)
        return "\n".join([*board, self._status(state)])

    def _status(self, state: State) -> str:
        fields = self.view(state.position)
        if fields["mover"] != NOBODY:
            return f"{SYMBOLS[fields['colour']]} (player {fields['mover']}) to {self.task(fields)}"
        if not any(state.returns):
            return "Drawn"
        winner = state.returns.index(1.0)
        return f"{SYMBOLS[winner ^ (fields['colour'] ^ fields['turns']) % 2]} (player {winner}) has won"

    # Setting up a position.

    def parse_state(self, text: str) -> State:
        return self._reader.parse(text)

    def count_turns(self, pieces: dict[int, str]) -> int | None:
        """How many turns have led to these `pieces`, if they tell. It refuses counts that cannot arise."""
        return self._reader.counts.turns(pieces)

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        """The `fields`, of which the common ones are filled, with the game's own. It may refuse the board.

        `pieces` and `task` are as the methods of those names gave them. The task is empty after the end.
        """
        return self._reader.retracer.placed_in_turns(fields) if self._has_own_fields else fields

    def result(self, fields: Record) -> float | None:
        """WIN, DRAW or LOSS for the side that moved last, if the `fields` from `set_up` show an end."""
        return self._reader.retracer.result(fields)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self)
