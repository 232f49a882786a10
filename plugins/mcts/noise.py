"""A tree plans for each outcome of a noisy move, and so needs outcomes that come again."""

import pickle
import random
from functools import lru_cache

from framework import NOBODY, Environment

SAMPLE_GAMES, SAMPLE_MOVES = 4, 16
DRAWS = 64  # of one move. If all differ, it most likely has more outcomes than a tree keeps.


@lru_cache(maxsize=16)
def needs_a_key(env: Environment) -> bool:
    """Whether random play meets noise whose outcomes the positions themselves cannot group."""
    if env.keyed or not env.noisy:
        return False
    rng = random.Random(0)
    for seed in range(SAMPLE_GAMES):
        state = env.initial_state(seed)
        while not env.is_over(state) and state.moves < min(SAMPLE_MOVES, env.move_limit - 1):
            action = rng.choice(env.legal_actions(state))
            positions = [env.apply(state.position, action, rng.getrandbits(63))[0] for _ in range(DRAWS)]
            try:
                outcomes = [pickle.dumps(position) for position in positions if env.mover(position) != NOBODY]
            except (pickle.PicklingError, TypeError, AttributeError):
                return True
            if len(set(outcomes)) == len(outcomes) > DRAWS // 2:
                return True
            state = env.step(state, action)
    return False
