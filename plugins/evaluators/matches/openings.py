"""Random first moves, which keep the games of deterministic agents apart."""

import random
from itertools import islice

from framework import EVERYONE, Action, Environment, State, UsageError

from .steps import SEATS, Step, steps_from

LONGEST_OPENING = 1000
VARIETY, LONGEST_DEFAULT_OPENING = 2000, 12
OPENING_TRIES = 1000


def check_openings(env: Environment, moves: int | None) -> None:
    if moves:
        if not env.actions:
            raise UsageError(f"{env.name} lists no actions to open with. Set evaluator.openings=0.")
        random_opening(env, moves, seed=0)


def random_opening(env: Environment, moves: int, seed: int) -> list[Step]:
    """That many uniformly random moves, drawn again if they end the game."""
    rng = random.Random(seed)
    for _ in range(OPENING_TRIES if moves < env.move_limit else 0):
        steps = _random_steps(env, seed, rng, moves)
        if len(steps) == moves and not env.is_over(steps[-1].state):
            return steps
    raise UsageError(f"Games of {env.name} do not outlast {moves} random moves. Lower evaluator.openings.")


def varied_opening(env: Environment, seed: int) -> list[Step]:
    """Enough random moves to be one opening among VARIETY, but no more than half of a short game."""
    steps = _random_steps(env, seed, random.Random(seed), 2 * LONGEST_DEFAULT_OPENING)
    state, openings, length = env.initial_state(seed), 1, 0
    while openings < VARIETY and length < len(steps) // 2:
        for player in SEATS if state.mover == EVERYONE else [state.mover]:
            openings *= len(env.legal_actions(state, player))
        state, length = steps[length].state, length + 1
    return steps[:length]


def _random_steps(env: Environment, seed: int, rng: random.Random, moves: int) -> list[Step]:
    def choose(state: State, player: int) -> Action:
        return rng.choice(env.legal_actions(state, player))

    steps = islice(steps_from(env, env.initial_state(seed), choose, ("random", "random")), moves)
    return [step._replace(is_opening=True) for step in steps]
