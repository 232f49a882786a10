"""Plays the training episodes and fills the replay."""

import math

import numpy as np
from numpy.typing import NDArray

from framework import Environment, derive_seed
from framework.compiled import Array, below, compiled, uniform

from .options import DqnOptions
from .replay import ReplayBuffer, Transitions
from .shaping import ShapedBatch
from .upright import Upright, View

# Stuck memory, as published: the length and epsilon of a restart, and its share of every batch.
RESTART_MOVES, RESTART_EPSILON, STUCK_SHARE = 16, 0.2, 0.2


class Collector:
    def __init__(
        self, env: Environment, options: DqnOptions, upright: Upright, soft_targets: int, seed: int
    ) -> None:
        self.options, self._upright, self._seed = options, upright, seed
        self._discount = env.discount if options.discount is None else options.discount
        worlds = options.worlds

        def replay(name: str, share: float) -> ReplayBuffer:
            capacity = int(share * options.replay_rows)
            size = math.prod(env.observation_shape)
            return ReplayBuffer(capacity, worlds, size, env.actions, soft_targets, derive_seed(seed, name))

        self.replay = replay("replay", 1)
        self.stuck_replay = replay("stuck", STUCK_SHARE) if options.stuck_memory else None
        self._stuck_replay_has_moves = False
        self._episodes_begun = np.zeros(1, np.int64)
        self._restart_moves_left = np.zeros(worlds, np.int64)
        self._choices, self._actions = np.zeros((2, worlds), np.int64)  # as the network and the env name them
        self.batch = ShapedBatch(env, self._episode_seeds(worlds))
        self._begin_episodes(np.ones(worlds, np.bool_))

    def step(self, values: NDArray[np.float32], epsilon: float, soft_targets: NDArray[np.float32]) -> None:
        """One epsilon-greedy move in every world, given the values of `self.view`."""
        batch, restarted = self.batch, self._restart_moves_left > 0
        choices, actions = self._choices, self._actions
        _choose(values, *self.view[1:], epsilon, restarted, batch.agent_streams, choices, actions)
        batch.step(actions)
        self._look()
        move = (
            soft_targets,
            choices,
            batch.rewards[:, 0] * self.options.reward_scale,
            batch.terminated,
            *self.view[:2],
        )
        self.replay.extend(~restarted, *move)
        if self.stuck_replay:
            self.stuck_replay.extend(restarted, *move)
            self._restart_the_stuck(self.stuck_replay, restarted)
        if np.count_nonzero(ended := batch.terminated | batch.truncated):
            self._begin_episodes(ended)

    def sample(self, out: Transitions[Array], first: int = 0) -> None:
        """One batch for each member, into `out[:, first : first + batch_size]`."""
        size, returns = self.options.batch_size, (self.options.n_step, self._discount)
        stuck = 0
        if self.stuck_replay and (self._stuck_replay_has_moves or self.stuck_replay.has_moves()):
            self._stuck_replay_has_moves = True
            stuck = round(STUCK_SHARE * size)
            self.stuck_replay.sample(out, first, first + stuck, *returns)
        self.replay.sample(out, first + stuck, first + size, *returns)

    def arrays(self) -> dict[str, Array]:
        parts = {"replay": self.replay.arrays()}
        if self.stuck_replay:
            parts["stuck"] = self.stuck_replay.arrays()
        if self.batch.env.rules.flat:
            parts["batch"] = self.batch.arrays()
        own = {"episodes_begun": self._episodes_begun, "restart_moves_left": self._restart_moves_left}
        return own | {
            f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()
        }

    def on_restored(self) -> None:
        if self.batch.env.rules.flat:
            self._look()
        else:  # the states could not be saved
            self.batch.truncated[:] = True
            self._begin_episodes(np.ones(len(self.batch), np.bool_))

    def _look(self) -> None:
        self.view: View = self._upright.view(self.batch.observe(0), self.batch.legal(0))

    def _episode_seeds(self, count: int) -> list[int]:
        self._episodes_begun += count
        last = int(self._episodes_begun[0])
        return [derive_seed(self._seed, "training", index) for index in range(last - count, last)]

    def _begin_episodes(self, ended: NDArray[np.bool_]) -> None:
        self.batch.restart(self._episode_seeds)
        self._restart_moves_left[ended] = 0
        self._look()
        self.replay.begin(ended, *self.view[:2])

    def _restart_the_stuck(self, stuck_replay: ReplayBuffer, restarted: NDArray[np.bool_]) -> None:
        """A stuck agent explores for a few moves from where it stands, and then its episode goes on."""
        self._restart_moves_left -= restarted
        free = self.batch.running & (self._restart_moves_left == 0)
        stuck = free & self.batch.stuck()
        self._restart_moves_left[stuck] = RESTART_MOVES
        stuck_replay.begin(stuck, *self.view[:2])
        self.replay.begin(free & restarted & ~stuck, *self.view[:2])


@compiled
def _choose(
    values: Array,
    masks: Array,
    env_actions: Array,
    epsilon: float,
    restarted: Array,
    streams: Array,
    choices: Array,
    actions: Array,
) -> None:
    for world in range(len(values)):
        rng = streams[world]
        explores = uniform(rng) < (max(epsilon, RESTART_EPSILON) if restarted[world] else epsilon)
        best, seen = 0, 0
        for action in range(values.shape[1]):
            if masks[world, action]:
                seen += 1
                if seen == 1 or (
                    below(rng, seen) == 0 if explores else values[world, action] > values[world, best]
                ):
                    best = action
        choices[world], actions[world] = best, env_actions[world, best]
