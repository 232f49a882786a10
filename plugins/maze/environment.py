"""The maze as an environment: its options, drawings and coverage."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from framework import Action, Frame, Need, Options, State
from framework.compiled import Array, CompiledEnvironment, Functions, new_record

from . import grid, world
from .observations import (
    GAINS_SIDES,
    MAP_SIDES,
    observe_gains,
    observe_map,
    observe_window,
    plane_symmetries,
    upright_weights,
)

# By what a cell shows: free, wall, unseen, visited, the agent.
SYMBOLS = np.array(list(".# o@"))
COLOURS = np.array([(245, 243, 236), (70, 78, 92), (20, 24, 32), (130, 190, 240), (230, 60, 50)], np.uint8)
VISITED, AGENT = 3, 4

Price = Annotated[float, Field(ge=0, le=1e6)]


class MazeOptions(Options):
    size: int = Field(ge=2, le=grid.MAX_SIZE)
    wall_density: float = Field(ge=0, lt=1)
    sight: int = Field(ge=1, le=grid.MAX_SIGHT)
    move_limit: int = Field(ge=1, le=grid.MAX_MOVES)
    observation: Literal["gains", "map", "window"]
    window: int = Field(ge=3, le=129)
    edge_cost: Price
    island_cost: Price = 0  # a stored config that lacks these four was trained without them
    outer_bonus: Price = 0
    approach_bonus: Price = 0
    revisit_cost: Price = 0
    patience: int = Field(ge=1, le=grid.MAX_MOVES)

    @field_validator("window")
    @classmethod
    def _has_a_centre(cls, window: int) -> int:
        if window % 2 == 0:
            raise ValueError(f"Input should be odd, so that the agent is at its centre; try {window + 1}")
        return window


class Maze(CompiledEnvironment):
    options: MazeOptions
    actions = 4
    hidden = True
    discount = 0.95
    state_layout = grid.STATE

    def __init__(self, options: MazeOptions) -> None:
        super().__init__(options)
        self.side = options.size + 2 * options.sight
        self.move_limit = options.move_limit
        self.tail_length = self.side**2
        shared = options.model_dump(include=set(grid.SETUP.names or ()))
        self.setup = new_record(grid.SETUP, side=self.side, **shared)
        observe, self._plane_sides = {
            "gains": (observe_gains, GAINS_SIDES),
            "map": (observe_map, MAP_SIDES),
            "window": (observe_window, (options.window, options.window)),
        }[options.observation]
        flat = (sum(side**2 for side in self._plane_sides),)
        self.observation_shape = (2, *self._plane_sides) if options.observation == "window" else flat
        self.functions = Functions(world.reset, world.player, world.legal, world.apply, observe=observe)

    def symmetries(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        return plane_symmetries(self._plane_sides)

    def upright(self) -> NDArray[np.float32]:
        return upright_weights(self._plane_sides, self.options.observation)

    def advice(self, states: Array) -> tuple[Array, Array, Array]:
        """For training only: each flat state's potential, whether it has stalled, and whether it is stuck."""
        now = states[:, : grid.COUNTERS.itemsize].view(grid.COUNTERS)[:, 0].copy()
        return (
            now["potential"],
            now["moves"] - now["last_gain"] >= self.options.patience,
            (now["moves"] >= grid.STUCK_MOVES) & (now["distinct"] <= grid.STUCK_CELLS),
        )

    def action_name(self, state: State, action: Action) -> str:
        return ("left", "right", "up", "down")[action]

    def measure(self, state: State) -> dict[str, float]:
        counters = np.frombuffer(self.rules.unstamped(state.position), grid.COUNTERS, count=1)[0]
        known, cells = int(counters["known"]), self.side**2
        return {"coverage": known / cells, "finished": known >= world.TARGET_COVERAGE * cells}

    def render(self, state: State) -> str:
        return "\n".join(map("".join, SYMBOLS[self._shown(state)]))

    def frame(self, state: State) -> Frame:
        return COLOURS[self._shown(state)]

    def cells(self, state: State) -> NDArray[np.uint16]:
        """What grid.py keeps of each cell, in the shape [rows, columns, 4]. It includes the unseen walls."""
        return self.view(state.position)["cells"][: self.side**2].reshape(self.side, self.side, -1)

    def _shown(self, state: State) -> NDArray[np.uint16]:
        cells = self.cells(state)
        shown = np.minimum(cells[..., grid.TERRAIN], grid.UNSEEN)
        shown[cells[..., grid.VISITS] > 0] = VISITED
        shown[cells[..., grid.LAST_VISIT] == cells[..., grid.LAST_VISIT].max()] = AGENT
        return shown


MAZE = Need("the maze", lambda env: isinstance(env, Maze))
