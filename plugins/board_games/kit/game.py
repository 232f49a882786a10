"""What the games share as environments: their facts, their notation and their drawing."""

from collections.abc import Sequence
from textwrap import dedent
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import DTypeLike
from pydantic import Field

from framework import NOBODY, Action, Options, State
from framework.compiled import CompiledEnvironment, Record

from .grid import MAX_SIDE, Grid
from .planes import COMMON_PLANES
from .symmetries import Permutation, Step, board_symmetries, maps_play_onto_play
from .turns import state_layout

Side = Annotated[int, Field(le=MAX_SIDE)]  # the type of an option that counts rows or columns
NO_CELL = -1
SYMBOLS = "XO"  # of the first and the second colour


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

    def __init__(self, options: Options, grid: Grid, actions: int, **fields: DTypeLike) -> None:
        """`actions` is the number of action ids. `fields` are the types of the state's own fields."""
        super().__init__(options)
        self.grid, self.actions = grid, actions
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
        colour = int(fields["colour"])
        own = dict.fromkeys(self.grid.unpack(fields["own"]), SYMBOLS[colour])
        return own | dict.fromkeys(self.grid.unpack(fields["other"]), SYMBOLS[1 - colour])

    def render(self, state: State) -> str:
        return "\n".join([*self._draw(self.pieces(self.view(state.position))), self._status(state)])

    def _draw(self, pieces: dict[int, str]) -> list[str]:
        """On a slanted board a row's number and a column's letter stand one step before its first cell."""
        grid = self.grid
        texts: dict[tuple[int, int], str] = {}
        numbers: dict[int, tuple[int, int]] = {}
        letters: dict[int, tuple[int, int]] = {}
        for cell in grid.cells:
            row, column = divmod(cell, grid.columns)
            texts[row, column] = pieces.get(cell, ".")
            numbers.setdefault(row, (row, column - 1 if grid.slant else -1))
            letters.setdefault(column, (row - 1 if grid.slant else -1, column))
        texts |= {place: grid.letters[column] for column, place in letters.items()}
        texts |= {place: str(row + 1) for row, place in numbers.items()}
        pitch = 1 + max(map(len, grid.letters))
        lines = [""] * (grid.rows + 1)
        for (row, column), text in sorted(texts.items()):
            end = pitch * (column + grid.rows + 2) + grid.slant * row
            lines[row + 1] += text.rjust(end - len(lines[row + 1]))
        return dedent("\n".join(lines if self.first_row_on_top else lines[::-1])).splitlines()

    def _status(self, state: State) -> str:
        fields = self.view(state.position)
        if fields["mover"] != NOBODY:
            return f"{SYMBOLS[fields['colour']]} (player {fields['mover']}) to {self.task(fields)}"
        if not any(state.returns):
            return "Drawn"
        winner = state.returns.index(1.0)
        return f"{SYMBOLS[winner ^ (fields['colour'] ^ fields['turns']) % 2]} (player {winner}) has won"
