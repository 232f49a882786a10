"""The planner and learner contracts, and the one interface through which both act."""

import operator
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .base.errors import UsageError
from .base.seeds import derive_seed
from .component import Component
from .decisions import Decision
from .environment import Environment, State
from .needs import EnvironmentUser

if TYPE_CHECKING:
    from .compiled import Batch
    from .running.context import Run


def ask(agent: "Agent", env: Environment, state: State, player: int, seed: int) -> Decision:
    """What `agent.decide` gives for the other arguments, or a UsageError if that is no Decision."""
    if not isinstance(given := agent.decide(env, state, player, seed), Decision):
        raise UsageError(f"{agent.name}: decide gives {given!r}, not a Decision. Return Decision(action).")
    return given


class Agent(EnvironmentUser, ABC):
    """Anything that picks actions: a planner, or what a learner trained. Threads may share one."""

    deterministic = False  # whether the same state always gets the same action, whatever the seed
    samples_policy = False  # whether its action is a draw from `decision.policy`, which the state alone fixes
    interactive = False  # whether it talks to the terminal, and so plays one game at a time
    _saved_by: "tuple[Path, Learner | None] | None" = None  # if trained: its folder, and the learner's object

    def plan(self, env: Environment, state: State, seed: int = 0, player: int | None = None) -> Decision:
        """Decide for the player to move; name the `player` when everyone moves at once."""
        self.check(env)
        if env.is_over(state):
            raise UsageError("The episode is over, so there is no move to plan.")
        player = env.acting_player(state, player)
        return ask(self, env, state, player, operator.index(seed)).about(env, state, player)

    @abstractmethod
    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        """The work of `plan`, after its checks. All randomness comes from `seed`."""

    def act(self, batch: "Batch", player: int) -> NDArray[np.int64]:
        """An action for each episode that waits for `player`. Override it to decide them all at once."""
        actions = np.zeros(len(batch), np.int64)
        for slot in np.flatnonzero(batch.waiting_for(player)).tolist():
            state = batch.state(slot)
            actions[slot] = ask(
                self, batch.env, state, player, derive_seed(state.seed, "agent", player)
            ).action
        return actions

    def relatives(self) -> dict[str, "Agent"]:
        """Agents worth measuring beside this one, such as its members or its teacher."""
        return {}

    def close(self) -> None:
        """End what it keeps running, such as another program. It may be asked to decide again."""


class Planner(Component, Agent):
    """An agent that decides by thinking now."""

    kind = "planner"


class Learner(Component, EnvironmentUser, ABC):
    """Trains an agent, and stores and loads what it trained."""

    kind = "learner"

    @abstractmethod
    def learn(self, env: Environment, run: "Run") -> Agent: ...

    @classmethod
    @abstractmethod
    def save(cls, agent: Agent, folder: Path) -> None:
        """Write the agent into an empty folder, with a format number and without pickles."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Agent: ...


Seat = Agent | Learner
"""Whoever takes a place in a run: a planner, a saved agent, or a learner that has yet to train."""
