"""A trained policy, which plays its likeliest action."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from ..neural import GreedyAgent, Upright, View, read_network, write_network
from .policy import Policy

FORMAT = 1


@dataclass(eq=False, repr=False)
class PpoAgent(GreedyAgent):
    network: Policy
    upright: Upright
    trained_on: dict[str, Any]
    encoding: str
    name: str = "ppo"

    @property
    def form(self) -> tuple[list[int], int]:
        task = self.network.model.task
        return list(task.shape), task.actions

    def scores(self, view: View) -> NDArray[np.float32]:
        return self.consult(view)[0]

    def value(self, view: View, choice: int) -> float:
        return float(self.consult(view)[1][0])

    @torch.inference_mode()
    def consult(self, view: View) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The log-probabilities [rows, actions], and the values [rows] in units of reward."""
        returns = self.network.returns
        observations, masks = (torch.from_numpy(part).to(returns.mean.device) for part in view[:2])
        log_policy, values = self.network(observations, masks)
        return log_policy.cpu().numpy(), returns.unstandardised(values).cpu().numpy()

    def save(self, path: Path) -> None:
        upright = [torch.from_numpy(part) for part in self.upright]
        write_network(
            path, FORMAT, self.network, upright=upright, trained_on=self.trained_on, encoding=self.encoding
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        network, content = read_network(path, FORMAT, Policy)
        upright = Upright(*(part.numpy() for part in content["upright"]))
        return cls(network, upright, content["trained_on"], content["encoding"])
