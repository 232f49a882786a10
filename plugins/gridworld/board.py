"""A gridworld's states as symbols and as pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from framework import Frame, State
from framework.compiled import CompiledEnvironment

ROBOT, ARROWS = "@", "↓←→↑"
MAX_TEXT_SIDE = 16  # a replay draws larger maps in pixels
TRAIL_COLOUR = (130, 190, 240)
COLOURS = {".": (245, 243, 236), "#": (70, 78, 92), "X": (0, 0, 0), "G": (255, 160, 0), ROBOT: (230, 60, 50)}


class Board(CompiledEnvironment):
    letters: NDArray[np.str_]  # the map
    goal_cells: NDArray[np.intp]

    def render(self, state: State) -> str:
        return "\n".join(map(" ".join, self.board(state, [state])))

    def frame(self, state: State) -> Frame:
        if max(self.letters.shape) <= MAX_TEXT_SIDE:
            return self.render(state)
        symbols = self.board(state, [state])
        pixels = np.full((*symbols.shape, 3), TRAIL_COLOUR, np.uint8)
        for symbol, colour in COLOURS.items():
            pixels[symbols == symbol] = colour
        return pixels

    def board(self, state: State, trail: Sequence[State]) -> NDArray[np.str_]:
        """The symbols of a state, with an arrow in each cell that the moves to the `trail` states left."""
        fields = self.view(state.position)
        symbols = np.where(np.isin(self.letters, ["S", "G"]), ".", self.letters)
        symbols.flat[self.goal_cells[fields["goals"] >> np.arange(len(self.goal_cells)) & 1 == 1]] = "G"
        for earlier in (self.view(earlier.position) for earlier in trail if earlier.moves):
            symbols.flat[earlier["last_cell"]] = ARROWS[earlier["last_move"]]
        symbols.flat[fields["cell"]] = ROBOT
        return symbols
