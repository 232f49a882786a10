"""Compiled loops over any rules, for the tests of this folder."""

import numpy as np

from framework import NOBODY
from framework.compiled import below, call, compiled, new_stream


def perft(env, depth):
    """How many move sequences there are of each length from 1 to `depth`."""
    states, counts = env.rules.new_states(depth + 1), np.zeros(depth, np.int64)
    env.rules.store(env.initial_state().position, states[0])
    listed = np.zeros((depth, env.actions), np.int32)
    with env.rules as rules:
        _count(rules, states, listed, np.zeros(depth, np.int64), counts, np.zeros(2), new_stream(0))
    return counts.tolist()


@compiled
def _count(rules, states, listed, untried, counts, rewards, rng):
    depth = 0
    while depth >= 0:
        mover = call.player(rules, states[depth])
        untried[depth] = 0 if mover == NOBODY else call.legal(rules, states[depth], mover, listed[depth])
        counts[depth] += untried[depth]
        while depth >= 0 and (depth == len(counts) - 1 or untried[depth] == 0):
            depth -= 1
        if depth >= 0:
            untried[depth] -= 1
            call.copy(rules, states[depth + 1], states[depth])
            call.apply(rules, states[depth + 1], listed[depth, untried[depth]], rewards, rng)
            depth += 1


class Playouts:
    """Random games from a state, by the game's own playout or, if not `fast`, by listing the legal moves."""

    def __init__(self, env, state, games, fast=True, seed=0, recorded=2):
        self.returns, self.lengths = np.zeros((games, 2)), np.zeros(games, np.int64)
        self.actions = np.zeros((games, recorded), np.int32)  # the first moves of each game
        self.movers = np.zeros((games, recorded), np.int32)
        states = env.rules.new_states(2)
        env.rules.store(state.position, states[0])
        record = np.full((2, env.move_limit + 1), -1, np.int32)
        results = self.returns, self.lengths, self.actions, self.movers
        with env.rules as rules:
            _play(rules, fast, states, new_stream(seed), np.zeros(env.actions, np.int32), *record, *results)
        assert record[:, -1].tolist() == [-1, -1], "The playout wrote past the move limit."


@compiled
def _play(rules, fast, states, rng, listed, actions, movers, returns, lengths, first_actions, first_movers):
    start, state = states[0], states[1]
    for game in range(len(lengths)):
        call.copy(rules, state, start)
        length = call.playout(rules, state, returns[game], rng, actions, movers) if fast else 0
        while not fast and call.player(rules, state) != NOBODY:
            movers[length] = call.player(rules, state)
            actions[length] = listed[below(rng, call.legal(rules, state, movers[length], listed))]
            call.apply(rules, state, actions[length], returns[game], rng)
            length += 1
        lengths[game] = length
        for index in range(min(length, first_actions.shape[1])):
            first_actions[game, index], first_movers[game, index] = actions[index], movers[index]
