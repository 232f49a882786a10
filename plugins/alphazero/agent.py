"""A trained network, and the search with which it plays."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from framework import Agent, Decision, Environment, State
from framework.checkpoints import load_checked
from framework.compiled import Batch
from framework.storage import check_format

from ..mcts.guided import GuidedSearch
from ..neural.files import TORCH
from .learner import NEEDS, make_search
from .network import PolicyValueNetwork

FORMAT = 1


class AlphaZeroAgent(Agent):
    name = "alphazero"
    needs = NEEDS

    def __init__(self, network: PolicyValueNetwork, search: GuidedSearch) -> None:
        self.network, self.search = network, search.guided_by(network)
        self.deterministic = self.search.deterministic

    def check(self, env: Environment) -> None:
        super().check(env)
        self.network.check(env)

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        return self.search.decide(env, state, player, seed)

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        return self.search.act(batch, player)

    def save(self, path: Path) -> None:
        content = {
            "format": FORMAT,
            "design": self.network.design,
            "parameters": self.network.state_dict(),
            "search": self.search.config(),
        }
        with path.open("wb") as file:
            TORCH.dump(content, file)

    @classmethod
    def load(cls, path: Path) -> Self:
        content = load_checked(path, TORCH)
        check_format(content.get("format"), FORMAT, path)
        network = PolicyValueNetwork(**content["design"])
        network.load_state_dict(content["parameters"])
        return cls(network, make_search(content["search"], "agent"))
