"""AlphaGo's first stage: the moves and results of recorded games, as targets."""

import math
from zlib import crc32

import numpy as np

from framework import Environment, stop_if_asked
from framework.compiled import Array

from ..mcts import ILLEGAL
from ..records import read_records


class Library:
    """Recorded games, dealt in a new random order in each pass. Only their moves are held in memory."""

    def __init__(self, env: Environment, path: str, seed: int) -> None:
        self.env, self.seed = env, seed
        self.games = []
        self.checksum = 0
        for game in read_records(env, path):
            actions = np.array(game.actions, np.int32)
            self.games.append((game.start, actions, game.returns, game.opening))
            self.checksum = crc32(actions.tobytes(), self.checksum)
            stop_if_asked()
        self._pass, self._order = -1, np.arange(0)

    def positions(self, number: int) -> tuple[Array, Array, Array]:
        """The observations, policies and values of the game that is dealt as this number."""
        env, (this_pass, place) = self.env, divmod(number, len(self.games))
        if this_pass != self._pass:
            self._pass = this_pass
            self._order = np.random.default_rng([self.seed, this_pass]).permutation(len(self.games))
        state, actions, returns, opening = self.games[self._order[place]]
        observations = np.empty((len(actions), math.prod(env.observation_shape)), np.float32)
        policies, values = np.full((len(actions), env.actions), ILLEGAL), np.empty(len(actions))
        for index, action in enumerate(actions.tolist()):
            observations[index] = env.observe(state.position, state.mover).reshape(-1)
            policies[index, env.legal_actions(state)] = 0
            policies[index, action] = 1
            values[index] = returns[state.mover] if returns else math.nan
            state = env.step(state, action)
        return observations[opening:], policies[opening:], values[opening:]
