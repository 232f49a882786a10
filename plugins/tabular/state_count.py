"""Tells from random play that an environment has too many states to list, long before a listing would.

Independent draws among S states repeat least when all are equally likely, as birthdays do. So draws that
repeat much less than that show that there are more than S.
"""

from itertools import count

import numpy as np

from framework import Environment, stop_if_asked
from framework.compiled import Array, Batch

WALKS = 256  # at a time
LONGEST_WALK = 24
DOUBT = 1e-7  # the chance of calling an environment too large that is not
ENOUGH_REPEATS = 60  # expected at the limit, after which the listing may as well decide


def has_more_states_than(limit: int, env: Environment) -> bool:
    """False if random play cannot tell."""
    from scipy.special import pdtr

    lengths = _walked(env, range(WALKS), LONGEST_WALK + 1).moves
    depth = int(np.quantile(lengths, 0.25)) - 1  # as deep as most episodes get
    keys: list[int] = []
    for first in count(WALKS, WALKS):
        batch = _walked(env, range(first, first + WALKS), depth)
        states = map(batch.state, np.flatnonzero(batch.running).tolist())
        keys += [env.key(state.position, max(state.mover, 0)) for state in states]
        repeats = len(keys) - len(set(keys))
        expected = len(keys) - limit * (1 - (1 - 1 / limit) ** len(keys))
        if pdtr(repeats, expected) < DOUBT:
            return True
        if not keys or repeats > expected + 5 or expected > ENOUGH_REPEATS:
            break
    return False


def _walked(env: Environment, seeds: range, moves: int) -> Batch:
    batch, rng = Batch(env, seeds), np.random.default_rng(seeds.start)
    for _ in range(moves):
        batch.step(np.stack([_any_of(batch.legal(player), rng) for player in range(env.players)], axis=1))
        stop_if_asked()
    return batch


def _any_of(masks: Array, rng: np.random.Generator) -> Array:
    return (masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1)
