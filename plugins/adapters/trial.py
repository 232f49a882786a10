"""A few random moves, to find out what a library's environment does not declare."""

import pickle
import random
from copy import deepcopy
from typing import Any, NamedTuple

from .worlds import World

EPISODES, MOVES = 3, 8
LARGEST_SEED = 2**63 - 1


class Trial(NamedTuple):
    observations: list[list[Any]]  # per player
    forgets: bool  # whether a reset wipes out the last episode. MinAtar's keeps its last action.


def try_out(world: World) -> Trial:
    """Raises what the world raises, as it does if its seeds are too large for it."""
    rng, seen = random.Random(0), []
    world.reset(LARGEST_SEED)
    start, forgets = _pickled(world.inner), True
    for _ in range(EPISODES):
        seen.append(deepcopy(world.observations))
        while len(world.played) < MOVES and not (world.terminated or world.truncated):
            chosen = tuple(rng.choice(legal) for legal in world.legal)
            world.step(chosen if len(chosen) > 1 else chosen[0])
            seen.append(deepcopy(world.observations))
        world.reset(LARGEST_SEED)
        forgets &= _pickled(world.inner) == start
    return Trial([list(own) for own in zip(*seen, strict=True)], forgets)


def _pickled(inner: Any) -> bytes | None:
    try:
        return pickle.dumps(inner)
    except Exception:  # it cannot be looked into, so it is trusted to keep its library's contract
        return None
