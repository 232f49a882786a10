"""What the games share as environments: their facts, their notation and their drawing."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from framework import NOBODY, Action, Options, State
from framework.compiled import CompiledEnvironment, Record

from .grid import MAX_SIDE, Grid
from .turns import state_layout

Side = Annotated[int, Field(le=MAX_SIDE)]
SYMBOLS = "XO"  # of the first and the second colour


class BoardGame(CompiledEnvironment):
    """A subclass gives its `functions`, and sets its `setup` and `move_limit`."""

    players = 2
    keyed = True

    first_row_on_top: ClassVar[bool] = False
    slant: ClassVar[int] = 0  # of a hexagonal board: the half cells that each row lies right of the last

    def __init__(self, options: Options, grid: Grid, action_names: Sequence[str]) -> None:
        super().__init__(options)
        self.grid, self.action_names = grid, action_names
        self.actions = len(action_names)
        self.state_layout = state_layout(grid.bitboard)

    def action_name(self, state: State, action: Action) -> str:
        return self.action_names[action]

    def pieces(self, fields: Record) -> dict[int, str]:
        """The symbol of each cell that is not empty."""
        colour = int(fields["colour"])
        own = dict.fromkeys(self.grid.unpack(fields["own"]), SYMBOLS[colour])
        return own | dict.fromkeys(self.grid.unpack(fields["other"]), SYMBOLS[1 - colour])

    def render(self, state: State) -> str:
        return "\n".join([*self._draw(self.pieces(self.view(state.position))), self._status(state)])

    def _draw(self, pieces: dict[int, str]) -> list[str]:
        grid = self.grid
        symbols = dict.fromkeys(grid.cells, ".") | pieces
        width = max(map(len, grid.letters))
        lines = []
        for row in range(grid.rows):
            shown = (symbols.get(row * grid.columns + column, " ") for column in range(grid.columns))
            lines.append(
                " " * self.slant * row + f"{row + 1:2} " + " ".join(own.rjust(width) for own in shown)
            )
        lines.insert(0, "   " + " ".join(letter.rjust(width) for letter in grid.letters))
        return lines if self.first_row_on_top else lines[::-1]

    def _status(self, state: State) -> str:
        fields = self.view(state.position)
        if fields["mover"] != NOBODY:
            return f"{SYMBOLS[fields['colour']]} (player {fields['mover']}) to move"
        if not any(state.returns):
            return "Drawn"
        winner = state.returns.index(1.0)
        return f"{SYMBOLS[winner ^ (fields['colour'] ^ fields['turns']) % 2]} (player {winner}) has won"
