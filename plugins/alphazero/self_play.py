"""Many games in which the search plays itself, a move at a time."""

from functools import partial

import numpy as np

from framework import Environment
from framework.compiled import Array, Batch, layout

from ..mcts import GuidedSearch
from .options import AlphaZeroOptions
from .replay import PositionBuffer

NO_POSITION = -1
FADING_MOVES = 4  # random moves have half their chance by then, so that short and long games both get a few
ROUND_MOVES = (
    8  # the network stays the same for so many, since its evaluations are of use only until it changes
)
LINK = layout(previous=np.int64, mover=np.int8, is_random=np.bool_)  # of a position to its game


class SelfPlay:
    """A position enters the replay at once, with the search's value, which the end of its game corrects."""

    def __init__(
        self,
        env: Environment,
        options: AlphaZeroOptions,
        search: GuidedSearch,
        replay: PositionBuffer,
        seed: int,
    ) -> None:
        self.options, self.replay, self.seed = options, replay, seed
        self._slots = np.arange(min(options.worlds, max(1, options.games)))
        self.batch = Batch(env, self._slots.tolist())
        self._forest, self._iterations = (
            search.new_forest(env, len(self._slots)),
            search.options.iterations or 1,
        )
        self._links = np.zeros(replay.size, LINK)
        self._latest = np.full(len(self._slots), NO_POSITION)
        self._moves = np.zeros(1, np.int64)
        self._start()

    @property
    def is_between_rounds(self) -> bool:
        """Whether the network may change now."""
        return self._moves[0] % ROUND_MOVES == 0

    def move(self) -> list[int]:
        """A move in every game. Returns the lengths of those that it ended."""
        batch, slots, rng = self.batch, self._slots, np.random.default_rng([self.seed, self.replay.added])
        if self.is_between_rounds:
            self._forest.forget()
        self._moves += 1
        outcomes, policies = self._forest.search(
            batch, slots, rng.integers(2**63, size=len(slots)), self._iterations
        )
        observations = np.where(batch.movers[:, None] == 0, batch.observe(0), batch.observe(1))
        numbers = self.replay.add(observations, policies, outcomes["value"])

        is_random = rng.random(len(slots)) < self.options.random_moves / (1 + batch.moves / FADING_MOVES)
        any_legal = np.where(policies >= 0, rng.random(policies.shape), -1).argmax(1)
        for name, column in zip(LINK.names or (), (self._latest, batch.movers, is_random), strict=True):
            self._links[name][numbers % self.replay.size] = column
        self._latest[:] = numbers
        batch.step(np.where(is_random, any_legal, outcomes["action"])[:, None].repeat(2, 1))

        ended = np.flatnonzero(~batch.running)
        lengths = batch.moves[ended].tolist()
        for slot in ended.tolist():
            self._settle(slot)
        self._latest[ended] = NO_POSITION
        batch.restart(partial(_seeds, rng))
        return lengths

    def arrays(self) -> dict[str, Array]:
        # The evaluation cache too, since it decides which positions share a batch, and so the rounding.
        cache = {f"answers_{name}": part for name, part in self._forest.evaluation.cache._asdict().items()}
        return {
            "links": self._links,
            "latest": self._latest,
            "moves": self._moves,
            **cache,
            **self.batch.arrays(),
        }

    def on_restored(self) -> None:
        """Positions of rules in plain Python are in no checkpoint, so their games start again."""
        if not self.batch.env.rules.flat:
            self._start()

    def _start(self) -> None:
        rng = np.random.default_rng([self.seed, self.replay.added, 1])
        self._latest[:] = NO_POSITION
        self.batch.reset(self._slots, _seeds(rng, len(self._slots)))
        self.batch.restart(partial(_seeds, rng))

    def _settle(self, slot: int) -> None:
        """TD(lambda) from the result backwards. What follows a random move says nothing of its position."""
        replay, number = self.replay, int(self._latest[slot])
        later = self.batch.returns[slot, 0]  # for player 0
        is_known = bool(self.batch.terminated[slot])  # a game that was cut off has no result
        while number >= max(0, replay.added - replay.size):
            row = number % replay.size
            number, mover, is_random = self._links[row].item()
            sign = 1 - 2 * mover
            if is_known and not is_random:
                replay.values[row] += self.options.td_lambda * (sign * later - replay.values[row])
            later, is_known = sign * replay.values[row], True


def _seeds(rng: np.random.Generator, count: int) -> list[int]:
    return rng.integers(2**63, size=count).tolist()
