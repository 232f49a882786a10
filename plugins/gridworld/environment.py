"""The gridworld as an environment: its options and its rules."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from framework import Action, Agent, Environment, Exhibit, Options, Planner, State
from framework.compiled import Functions, new_record

from . import world
from .board import Board
from .distances import goal_distances
from .maps import read_map
from .pictures import path_text, policy_plots

SYMBOLS = ".#XG"  # by kind of cell

Reward = Annotated[float, Field(ge=-1e12, le=1e12)]  # so that sums and squares stay finite


class GridworldOptions(Options):
    map: str | list[str]
    goal_reward: Reward
    hazard_reward: Reward
    step_reward: Reward
    discount: float = Field(gt=0, le=1)
    observation: Literal["position_and_goals", "position"]
    move_limit: int | None = Field(ge=1, le=1_000_000)


class Gridworld(Board):
    options: GridworldOptions
    actions = len(world.MOVES)
    keyed = fixed_start = True
    state_layout = world.STATE
    functions = Functions(
        world.reset, world.player, world.legal, world.apply, key=world.key, observe=world.observe
    )

    def __init__(self, options: GridworldOptions) -> None:
        rows = read_map(options.map)
        # The rows replace the file's name, so that a saved run does not depend on the file.
        super().__init__(options.model_copy(update={"map": rows}))
        self.letters = np.array([list(row) for row in rows])
        self.goal_cells = np.flatnonzero(self.letters == "G")
        self.discount = options.discount
        self.move_limit = options.move_limit or self._enough_moves()
        self.hidden = options.observation == "position" and len(self.goal_cells) > 1
        self.observation_shape = (world.PLANES, *self.letters.shape)

        goals = 2 ** len(self.goal_cells) - 1
        self.setup = new_record(
            world.SETUP,
            rows=len(rows),
            columns=len(rows[0]),
            start="".join(rows).index("S"),
            goals=goals,
            visible_goals=0 if options.observation == "position" else goals,
            **options.model_dump(include={"goal_reward", "hazard_reward", "step_reward"}),
        )
        for kind, symbol in enumerate(SYMBOLS):
            self.setup["board"][np.flatnonzero(self.letters == symbol)] = kind
        self.setup["board"][self.goal_cells] += np.arange(len(self.goal_cells), dtype=np.int8)

    def action_name(self, state: State, action: Action) -> str:
        return world.MOVES[action]

    def exhibits(self, agent: Agent, episode: Sequence[State]) -> list[Exhibit]:
        # A planner would have to think afresh in every cell.
        plots = [] if isinstance(agent, Planner) else policy_plots(self, agent, episode)
        return [path_text(self, episode), *plots]

    def _enough_moves(self) -> int:
        """Two moves a cell tour any map. So do those to each goal and back, whatever the goals' order."""
        moves = max(100, 4 * self.letters.size)
        if moves <= Environment.move_limit:
            return moves
        round_trips = 2 * sum(filter(math.isfinite, goal_distances(self.letters)))
        return min(moves, max(Environment.move_limit, int(round_trips)))
