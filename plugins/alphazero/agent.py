"""A trained network, and the search with which it plays."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from framework import Agent, Decision, Environment, State
from framework.compiled import Batch

from ..mcts import GuidedSearch
from ..neural import read_network, write_network
from .network import PolicyValueNetwork
from .search import NEEDS, make_search

FORMAT = 2


class AlphaZeroAgent(Agent):
    name = "alphazero"
    needs = NEEDS

    def __init__(self, network: PolicyValueNetwork, search: GuidedSearch) -> None:
        network.publish()
        self.network, self.search = network, search.guided_by(network, is_frozen=True)
        self.deterministic = self.search.deterministic

    def check(self, env: Environment) -> None:
        super().check(env)
        self.network.check(env)

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        return self.search.decide(env, state, player, seed)

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        return self.search.act(batch, player)

    def batched(
        self, env: Environment, size: int
    ) -> Callable[[Sequence[State], Sequence[int]], list[Decision]] | None:
        return self.search.batched(env, size)

    def for_games(self, env: Environment, count: int) -> Sequence[Agent]:
        return self.search.for_games(env, count)

    def save(self, path: Path) -> None:
        write_network(path, FORMAT, self.network, search=self.search.config())

    @classmethod
    def load(cls, path: Path) -> Self:
        network, content = read_network(path, FORMAT, PolicyValueNetwork, _from_format_1)
        return cls(network, make_search(content["search"], "agent"))


def _from_format_1(content: dict[str, Any]) -> None:
    """It could hold only the residual network."""
    old = content["design"]
    details = {"kinds": old["kinds"], "cells": old["cells"]}
    content["design"] = {
        "network": {"name": "residual", "channels": old["channels"], "blocks": old["blocks"]},
        "task": {
            "shape": tuple(old["shape"]),
            "actions": len(old["cells"]),
            "has_value": True,
            "details": details,
        },
        "trained_on": old["trained_on"],
    }
    content["parameters"] = {f"body.{name}": tensor for name, tensor in content["parameters"].items()}
