"""A trained ensemble, or a single network, that plays greedily."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import torch
from numpy.typing import NDArray

from framework import Agent

from ..neural import GreedyAgent, Upright, View, read_network, write_network
from .migration import migrate_agent
from .networks import Ensemble
from .options import Voting
from .values import vote

FORMAT = 2


@dataclass(eq=False, repr=False)
class QAgent(GreedyAgent):
    network: Ensemble
    upright: Upright
    voting: Voting
    reward_scale: float
    trained_on: dict[str, Any]
    name: str = "dqn"
    encoding: str = ""
    teacher: "QAgent | None" = None  # of a student, until it is stored

    @property
    def form(self) -> tuple[list[int], int]:
        return self.network.shape, self.network.actions

    def scores(self, view: View) -> NDArray[np.float32]:
        return self.consult(view)[1].numpy()

    def value(self, view: View, choice: int) -> float:
        return self.consult(view)[0][:, 0, choice].mean().item() / self.reward_scale

    @torch.no_grad()
    def consult(self, view: View) -> tuple[torch.Tensor, torch.Tensor]:
        """Each member's values [members, rows, actions], and the votes [rows, actions]."""
        observations = torch.from_numpy(view.observations).to(next(self.network.parameters()).device)
        values = self.network(observations.expand(self.network.members, -1, -1)).cpu()
        return values, vote(values, torch.from_numpy(view.masks), self.voting)

    def relatives(self) -> dict[str, Agent]:
        """A student's teacher; an ensemble under the other way of voting, and each member on its own."""
        agents: dict[str, Agent] = (
            {"teacher": self.teacher, **self.teacher.relatives()} if self.teacher else {}
        )
        if self.network.members == 1:
            return agents
        agents |= {
            f"{other}_vote": replace(self, voting=other) for other in get_args(Voting) if other != self.voting
        }
        for index in range(self.network.members):
            agents[f"member_{index + 1}"] = replace(self, network=self.network.member(index))
        return agents

    def save(self, path: Path) -> None:
        upright = [torch.from_numpy(part) for part in self.upright]
        details = {key: getattr(self, key) for key in ("voting", "reward_scale", "trained_on", "name")}
        write_network(path, FORMAT, self.network, upright=upright, details=details, encoding=self.encoding)

    @classmethod
    def load(cls, path: Path) -> Self:
        network, content = read_network(path, FORMAT, Ensemble.build, migrate_agent)
        upright = Upright(*(part.numpy() for part in content["upright"]))
        return cls(network, upright, **content["details"], encoding=content.get("encoding", ""))
