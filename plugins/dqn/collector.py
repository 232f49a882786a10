"""Plays the training episodes and fills the replay."""

import math

import numpy as np
from numpy.typing import NDArray

from framework import derive_seed
from framework.compiled import Array

from ..neural import Episodes, Upright, View
from .exploration import Explorer
from .options import DqnOptions
from .priorities import PrioritisedReplay
from .replay import ReplayBuffer, Transitions

# Stuck memory, as published: the length of a restart, and its share of every batch.
RESTART_MOVES, STUCK_SHARE = 16, 0.2


class Collector:
    def __init__(
        self, episodes: Episodes, options: DqnOptions, upright: Upright, soft_targets: int, seed: int
    ) -> None:
        env, worlds = episodes.env, options.worlds
        self.episodes, self.options, self._upright = episodes, options, upright
        self._discount = env.discount if options.discount is None else options.discount

        def replay(name: str, share: float) -> ReplayBuffer:
            capacity, inputs = int(share * options.replay_rows), math.prod(env.observation_shape)
            sizes = capacity, worlds, inputs, env.actions, soft_targets, derive_seed(seed, name)
            if options.prioritised:
                return PrioritisedReplay(options.members, options.priority_exponent, *sizes)
            return ReplayBuffer(*sizes)

        self.replay = replay("replay", 1)
        self.stuck_replay = replay("stuck", STUCK_SHARE) if options.stuck_memory else None
        self._stuck_replay_has_moves = False
        self._drawn: list[tuple[PrioritisedReplay, NDArray[np.int64], slice]] = []  # for the last batch
        self._restart_moves_left = np.zeros(worlds, np.int64)
        self._explorer = Explorer(episodes, options.random_repeats)
        self._begin_episodes(np.ones(worlds, np.bool_))

    def step(self, values: NDArray[np.float32], epsilon: float, soft_targets: NDArray[np.float32]) -> None:
        """One epsilon-greedy move in every world, given the values of `self.view`."""
        episodes, restarted = self.episodes, self._restart_moves_left > 0
        choices, actions = self._explorer.choose(values, self.view, epsilon, restarted)
        episodes.step(actions)
        self._look()
        rewards = episodes.rewards[:, 0] * self.options.reward_scale
        move = soft_targets, choices, rewards, episodes.terminated, *self.view[:2]
        self.replay.extend(~restarted, *move)
        if self.stuck_replay:
            self.stuck_replay.extend(restarted, *move)
            self._restart_the_stuck(self.stuck_replay, restarted)
        if np.count_nonzero(ended := episodes.terminated | episodes.truncated):
            self._begin_episodes(ended)

    def sample(self, out: Transitions[Array], first: int = 0, progress: float = 0) -> None:
        """One batch for each member, into `out[:, first : first + batch_size]`.

        With the `progress` of the run, from 0 to 1, the exponent of the importance weights rises to 1.
        """
        options = self.options
        exponent = options.importance_exponent + progress * (1 - options.importance_exponent)
        self._drawn = []
        for replay, count in self._shares():
            places, columns = replay.draw(options.members, count), slice(first, first + count)
            replay.read(places, out, first, options.n_step, self._discount)
            out.weights[:, columns] = 1 / options.batch_size
            if isinstance(replay, PrioritisedReplay):
                out.weights[:, columns] *= replay.importance(places, exponent)
                self._drawn.append((replay, places, columns))
            first += count

    def prioritise(self, errors: NDArray[np.float32]) -> None:
        """Tell a prioritised replay the TD errors of the last batch."""
        for replay, places, columns in self._drawn:
            replay.prioritise(places, errors[:, columns])

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {"restart_moves_left": self._restart_moves_left, **self._explorer.arrays()}
        for part, replay in (("replay", self.replay), ("stuck", self.stuck_replay)):
            if replay:
                arrays |= {f"{part}.{name}": array for name, array in replay.arrays().items()}
        return arrays

    def on_restored(self) -> None:
        if self.episodes.were_cut:
            self._begin_episodes(np.ones(len(self.episodes), np.bool_))
        else:
            self._look()

    def _shares(self) -> list[tuple[ReplayBuffer, int]]:
        """The replays that fill a batch, each with its number of samples."""
        size = self.options.batch_size
        stuck = round(STUCK_SHARE * size)
        if self.stuck_replay and stuck and (self._stuck_replay_has_moves or self.stuck_replay.has_moves()):
            self._stuck_replay_has_moves = True
            return [(self.stuck_replay, stuck), (self.replay, size - stuck)]
        return [(self.replay, size)]

    def _look(self) -> None:
        self.view: View = self._upright.view(self.episodes.observe(0), self.episodes.legal(0))

    def _begin_episodes(self, ended: NDArray[np.bool_]) -> None:
        self.episodes.begin_new()
        self._restart_moves_left[ended] = 0
        self._look()
        self.replay.begin(ended, *self.view[:2])

    def _restart_the_stuck(self, stuck_replay: ReplayBuffer, restarted: NDArray[np.bool_]) -> None:
        """A stuck agent explores for a few moves from where it stands, and then its episode goes on."""
        self._restart_moves_left -= restarted
        free = self.episodes.running & (self._restart_moves_left == 0)
        stuck = free & self.episodes.stuck()
        self._restart_moves_left[stuck] = RESTART_MOVES
        stuck_replay.begin(stuck, *self.view[:2])
        self.replay.begin(free & restarted & ~stuck, *self.view[:2])
