"""Games in which the search plays itself, and the targets that they give."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

import numpy as np

from framework import Environment, Run, derive_seed, stop_if_asked
from framework.compiled import Array, Batch, compiled, layout

from ..mcts import EpisodePlayer, GuidedSearch
from .options import SettledOptions
from .replay import PositionBuffer

NO_POSITION = -1
FADING_MOVES = 4  # random moves have half their chance by then, so that short and long games both get a few
ROUND_MOVES = 8  # the network stays the same for so many, since its cached evaluations last no longer
SHARE_GAMES = 4  # that a thread takes at a time
MAX_MOVES = 10_000  # a compiled game is cut off there
LINK = layout(previous=np.int64, mover=np.int8, is_random=np.bool_)  # of a position to its game


class BatchedSelfPlay:
    """Many games, a move at a time, so that PyTorch evaluates a leaf of each in one batch.

    A position enters the replay at once, with the search's value, which the end of its game corrects.
    """

    def __init__(
        self,
        env: Environment,
        options: SettledOptions,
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

    def play(self, games_done: int, learn: Callable[[], None]) -> list[int]:
        """A slice of self-play, which lets the network `learn`. Returns the lengths of the games it ended."""
        lengths = self.move()
        if self.is_between_rounds:
            learn()
        return lengths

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

        is_random = rng.random(len(slots)) < _random_chances(self.options, batch.moves)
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
        replay, number, rows = self.replay, int(self._latest[slot]), list[int]()
        while number >= max(0, replay.added - replay.size):
            rows.append(number % replay.size)
            number = int(self._links["previous"][rows[-1]])
        rows.reverse()
        values, result = replay.values[rows], self.batch.returns[slot, 0]
        _td_lambda(values, self._links[rows], result, self.batch.terminated[slot], self.options.td_lambda)
        replay.values[rows] = values


class CompiledSelfPlay:
    """Rounds of whole games, on every core. A game depends on its number and on the weights alone."""

    def __init__(
        self,
        env: Environment,
        options: SettledOptions,
        search: GuidedSearch,
        replay: PositionBuffer,
        seed: int,
        run: Run,
    ) -> None:
        self.env, self.options, self.search = env, options, search
        self.replay, self.seed, self.run = replay, seed, run
        self._idle: list[EpisodePlayer] = []

    def play(self, games_done: int, learn: Callable[[], None]) -> list[int]:
        """A round. Meanwhile the network can `learn` from the earlier ones. Returns the games' lengths."""
        numbers = range(games_done, min(games_done + self.options.worlds, self.options.games))
        shares = [numbers[start : start + SHARE_GAMES] for start in range(0, len(numbers), SHARE_GAMES)]
        with closing(self.run.map(self._play_games, [range(0), *shares])) as outcomes:
            next(outcomes)  # of no games, but the threads have their work from here on
            learn()
            games = [game for share in outcomes for game in share]
        for game in games:
            self.replay.add(*game)
        return [len(values) for _, _, values in games]

    def arrays(self) -> dict[str, Array]:
        return {}

    def on_restored(self) -> None:
        """No game is under way between two rounds."""

    def _play_games(self, numbers: range) -> list[tuple[Array, Array, Array]]:
        """The observations, policies and values of each."""
        games = []
        for number in numbers:
            stop_if_asked()
            try:
                player = self._idle.pop()
            except IndexError:
                player = self._new_player()
            episode, is_over = player.play(derive_seed(self.seed, number))
            values = episode.moves["value"].astype(np.float32)
            _td_lambda(values, episode.moves, episode.returns[0], is_over, self.options.td_lambda)
            games.append(
                (episode.observations.astype(np.float16), episode.policies.astype(np.float16), values)
            )
            self._idle.append(player)
        return games

    def _new_player(self) -> EpisodePlayer:
        chances = _random_chances(self.options, np.arange(min(self.env.move_limit, MAX_MOVES)))
        return EpisodePlayer(
            self.search.new_forest(self.env, 1), self.search.options.iterations or 1, chances
        )


def _random_chances(options: SettledOptions, moves_made: Array) -> Array:
    return options.random_moves / (1 + moves_made / FADING_MOVES)


@compiled
def _td_lambda(values: Array, moves: Array, result: float, is_over: bool, share: float) -> None:
    """Turns the search's `values` along a game into targets, from its `result` for player 0 backwards.

    What follows a random move says nothing of its position, and a game that was cut off has no result.
    """
    later, is_known = result, is_over
    for index in range(len(values) - 1, -1, -1):
        sign = 1 - 2 * moves[index].mover
        if is_known and not moves[index].is_random:
            values[index] += share * (sign * later - values[index])
        later, is_known = sign * values[index], True


def _seeds(rng: np.random.Generator, count: int) -> list[int]:
    return rng.integers(2**63, size=count).tolist()
