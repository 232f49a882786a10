"""The maze as an environment: its options, drawings and coverage."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from framework import Action, Frame, Need, Options, State
from framework.compiled import Array, CompiledEnvironment, Functions, new_record

from . import world
from .observations import MAP_SIDES, observe_map, observe_window, plane_symmetries, upright_weights

# By what a cell shows: free, wall, unseen, visited, the agent.
SYMBOLS = np.array(list(".# o@"))
COLOURS = np.array([(245, 243, 236), (70, 78, 92), (20, 24, 32), (130, 190, 240), (230, 60, 50)], np.uint8)
VISITED, AGENT = 3, 4


class MazeOptions(Options):
    size: int = Field(ge=2, le=world.MAX_SIZE)
    wall_density: float = Field(ge=0, lt=1)
    sight: int = Field(ge=1, le=world.MAX_SIGHT)
    move_limit: int = Field(ge=1, le=world.MAX_MOVES)
    observation: Literal["map", "window"]
    window: int = Field(ge=3, le=129)
    edge_cost: float = Field(ge=0)
    patience: int = Field(ge=1, le=world.MAX_MOVES)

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
    state_layout = world.STATE

    def __init__(self, options: MazeOptions) -> None:
        super().__init__(options)
        self.side = options.size + 2 * options.sight
        self.move_limit = options.move_limit
        self.tail_length = self.side**2
        shared = options.model_dump(include={"sight", "window", "wall_density"})
        self.setup = new_record(world.SETUP, side=self.side, **shared)
        self._plane_sides: tuple[int, ...]
        if options.observation == "window":
            observe, self._plane_sides = observe_window, (options.window, options.window)
            self.observation_shape = (2, *self._plane_sides)
        else:
            observe, self._plane_sides = observe_map, MAP_SIDES
            self.observation_shape = (sum(side**2 for side in MAP_SIDES),)
        self.functions = Functions(world.reset, world.player, world.legal, world.apply, observe=observe)

    def symmetries(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        return plane_symmetries(self._plane_sides)

    def upright(self) -> NDArray[np.float32]:
        return upright_weights(self._plane_sides, self.options.observation == "window")

    def advice(self, states: Array) -> tuple[Array, Array, Array]:
        """For training only: each flat state's potential, whether it has stalled, and whether it is stuck.

        Paid by cells alone, an agent strides through the open and leaves slivers that are slow to mop up.
        """
        now = states[:, : world.COUNTERS.itemsize].view(world.COUNTERS)[:, 0].copy()
        return (
            -self.options.edge_cost * now["edge"],
            now["moves"] - now["last_gain"] >= self.options.patience,
            (now["moves"] >= world.STUCK_MOVES) & (now["distinct"] <= world.STUCK_CELLS),
        )

    def action_name(self, state: State, action: Action) -> str:
        return ("left", "right", "up", "down")[action]

    def measure(self, state: State) -> dict[str, float]:
        counters = np.frombuffer(self.rules.unstamped(state.position), world.COUNTERS, count=1)[0]
        return {"coverage": int(counters["known"]) / self.side**2}

    def render(self, state: State) -> str:
        return "\n".join(map("".join, SYMBOLS[self._shown(state)]))

    def frame(self, state: State) -> Frame:
        return COLOURS[self._shown(state)]

    def _shown(self, state: State) -> NDArray[np.uint16]:
        fields = self.view(state.position)
        cells = fields["cells"][: self.side**2].reshape(self.side, self.side, -1)
        shown = np.minimum(cells[..., world.TERRAIN], world.UNSEEN)
        shown[cells[..., world.VISITS] > 0] = VISITED
        shown[fields["row"], fields["column"]] = AGENT
        return shown


MAZE = Need("the maze", lambda env: isinstance(env, Maze))
