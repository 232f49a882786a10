"""Minimax assumes that the other player wants the opposite. Random games show where that is false."""

import random
from functools import lru_cache
from itertools import permutations

from framework import Environment

SAMPLE_GAMES, SAMPLE_MOVES = 30, 3000

Returns = tuple[float, ...]


@lru_cache(maxsize=16)
def shared_gain(env: Environment) -> tuple[Returns, Returns] | None:
    """The returns of two games, the second better for both players, if a sample holds such a pair."""
    if env.players == 1 or env.win_lose_draw:
        return None
    rng, moves, endings = random.Random(0), 0, set()
    for seed in range(SAMPLE_GAMES):
        state = env.initial_state(seed)
        while not env.is_over(state) and moves < SAMPLE_MOVES:
            state, moves = env.step(state, rng.choice(env.legal_actions(state))), moves + 1
        if env.is_over(state):
            endings.add(tuple(round(total, 9) for total in state.returns))
    pairs = permutations(sorted(endings), 2)
    return next(
        ((worse, better) for worse, better in pairs if worse[0] < better[0] and worse[1] < better[1]), None
    )
