"""A trained network, and the search with which it plays."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from framework import Agent, Decision, Environment, State
from framework.compiled import Array, Batch

from ..mcts.guided import GuidedSearch
from ..neural.files import read_network, write_network
from .learner import NEEDS, make_search
from .network import PolicyValueNetwork

FORMAT = 1
REMEMBERED_BYTES, ANSWER_BYTES = 100e6, 2000


class Remembered:
    """A network that learns no more, with its answers about single positions.

    A match asks for those, at eight times their cost in a batch, and a search meets many of the last one's.
    """

    def __init__(self, network: PolicyValueNetwork) -> None:
        self._network, self.check = network, network.check
        self._answers: dict[bytes, tuple[Array, Array]] = {}

    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        if len(observations) > 1:
            return self._network.evaluate(observations)
        if (answer := self._answers.get(key := observations.tobytes())) is None:
            if len(self._answers) * (len(key) + ANSWER_BYTES) > REMEMBERED_BYTES:
                self._answers.clear()
            answer = self._answers[key] = self._network.evaluate(observations)
        return answer


class AlphaZeroAgent(Agent):
    name = "alphazero"
    needs = NEEDS

    def __init__(self, network: PolicyValueNetwork, search: GuidedSearch) -> None:
        self.network, self.search = network, search.guided_by(Remembered(network))
        self.deterministic = self.search.deterministic

    def check(self, env: Environment) -> None:
        super().check(env)
        self.network.check(env)

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        return self.search.decide(env, state, player, seed)

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        return self.search.act(batch, player)

    def save(self, path: Path) -> None:
        write_network(path, FORMAT, self.network, search=self.search.config())

    @classmethod
    def load(cls, path: Path) -> Self:
        network, content = read_network(path, FORMAT, PolicyValueNetwork)
        return cls(network, make_search(content["search"], "agent"))
