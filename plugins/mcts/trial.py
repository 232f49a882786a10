"""Short searches in the checked mode: the trial that new parts must pass, and `check_part`'s tests."""

import inspect
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import RLock
from time import thread_time
from typing import Any

import numpy as np

import framework
from framework import Action, Environment, Options, Position, State, UsageError
from framework.compiled import Batch, pass_once

from . import checks

BUDGETS = (1, 16, 128, 1024, 4096)  # iterations, for as long as the time lasts
SECONDS = 0.5
EPISODE_MOVES = 300
TEST_ITERATIONS, SLICES = 120, (1, 2, 7, 40, 41)
SMALL_SCALE, LARGE_SCALE = 2.0, 2048.0  # powers of two, which change no rounding

_passed: set[tuple[Any, ...]] = set()  # in this process
_one_at_a_time = RLock()


def try_new_parts(planner: Any, env: Environment) -> None:
    """Tries the planner out if it has parts that are not built in, unless this very code has passed."""
    parts = planner.parts(env)
    if checks.ON_TRIAL.get() or env.checks_every_call or not (suspects := checks.outside_parts(parts)):
        return
    # A part that is sound for one game or option may not be for another.
    facts = *map(type, parts.values()), repr(planner), repr(env), env.players, env.actions, env.move_limit
    with _one_at_a_time:
        if facts not in _passed:
            source = getattr(inspect.getmodule(type(suspects[0])), "__file__", None) or ""
            pass_once(lambda: try_out(planner, env), (*facts, try_out, checks.checked_parts), source)
            _passed.add(facts)


def try_out(planner: Any, env: Environment) -> None:
    """Searches the start, the middle and the end of an episode. Some moves follow each other, for reuse."""
    states, deadline = _positions(env), 0.0
    with _checked():
        for iterations in sorted({min(budget, planner.options.iterations or budget) for budget in BUDGETS}):
            short = planner.with_iterations(iterations)
            for seed, state in enumerate(states):
                for _ in range(1 if seed else 3):
                    if not env.is_over(state):
                        state = env.step(state, short.plan(env, state, seed).action)
                deadline = deadline or thread_time() + SECONDS  # the first search has compiled
                if thread_time() > deadline:
                    return


def check_contract(part: Any, env: Environment) -> None:
    """Raises a UsageError at the part's first mistake. It is tried in `uct`, or else in `puct`."""
    try:
        (planner := _planner("uct", part)).check(env)
    except UsageError:
        (planner := _planner("puct", part)).check(env)
    try_out(planner, env)
    try_out(_planner(planner.name, part, reuse=None, iterations=BUDGETS[2]), env)
    with _checked():
        _check_repeats(planner.with_iterations(TEST_ITERATIONS), part, env)
        if part.is_scale_free and not part.unmet_needs(_Scaled(env, SMALL_SCALE)):
            _check_scales(planner.name, part, env)


def _check_repeats(planner: Any, part: Any, env: Environment) -> None:
    batch, slots = Batch(env, [0]), np.flatnonzero([True])

    def search(forest: Any, seed: int, stops: Sequence[int] = ()) -> list[Any]:
        forest.plant(batch, slots, np.array([seed]), TEST_ITERATIONS)
        for iterations in (*stops, TEST_ITERATIONS):
            forest.grow(1, iterations)
        return [forest.outcomes.tolist(), forest.policies.tolist()]

    used = planner.new_forest(env, 1)
    for seed in range(3 * int(batch.running[0])):
        expected = search(planner.new_forest(env, 1), seed)
        if search(planner.new_forest(env, 1), seed) != expected:
            raise UsageError(f"{part.name}: one seed gives two decisions. Draw randomness from `walk.rng`.")
        if search(used, seed) != expected:
            raise UsageError(
                f"{part.name}: a search depends on the one before it. "
                "Keep such state in `tables`, which each search starts afresh, or clear it in `start`."
            )
        if search(planner.new_forest(env, 1), seed, SLICES) != expected:
            raise UsageError(
                f"{part.name}: it decides otherwise when the search runs in slices. "
                "`recommend` and `write_policy` are called after each slice, and must change nothing."
            )


def _check_scales(name: str, part: Any, env: Environment) -> None:
    def policies(factor: float) -> list[Any]:
        planner = _planner(name, part, iterations=TEST_ITERATIONS, return_range=[-factor, factor])
        scaled = _Scaled(env, factor)
        return [planner.plan(scaled, state).policy for state in _positions(scaled)]

    if policies(SMALL_SCALE) != policies(LARGE_SCALE):
        raise UsageError(
            f"{part.name}: its play changes with the scale of the rewards. Multiply what is added to a "
            "value by `tree.scale.unit`, or set `is_scale_free = False` if that is meant."
        )


def _planner(name: str, part: Any, **options: Any) -> Any:
    return framework.make("planner", name, **{part.kind: part}, **options)


def _positions(env: Environment) -> list[State]:
    rng, states = random.Random(0), [env.initial_state()]
    while not env.is_over(state := states[-1]) and len(states) < EPISODE_MOVES:
        states.append(env.step(state, rng.choice(env.legal_actions(state))))
    count = len(states) - env.is_over(states[-1])
    chosen = dict.fromkeys([0, count - 1, count // 2, count - 4])
    return [states[index] for index in chosen if 0 <= index < count]


@contextmanager
def _checked() -> Iterator[None]:
    token = checks.ON_TRIAL.set(True)
    try:
        yield
    finally:
        checks.ON_TRIAL.reset(token)


class _Scaled(Environment):
    """Another environment, with all its rewards multiplied."""

    def __init__(self, env: Environment, factor: float) -> None:
        super().__init__(Options())
        self.env, self.factor, self.name = env, factor, env.name
        for fact in ("players", "actions", "discount", "chance", "noisy", "keyed", "observation_shape"):
            setattr(self, fact, getattr(env, fact))
        self.move_limit = min(env.move_limit, EPISODE_MOVES)

    def reset(self, seed: int) -> Position:
        return self.env.reset(seed)

    def mover(self, position: Position) -> int:
        return self.env.mover(position)

    def legal(self, position: Position, player: int) -> Sequence[int]:
        return self.env.legal(position, player)

    def apply(self, position: Position, action: Action, seed: int) -> tuple[Position, Sequence[float]]:
        position, rewards = self.env.apply(position, action, seed)
        return position, [self.factor * reward for reward in rewards]

    def outcomes(self, position: Position) -> Mapping[int, float]:
        return self.env.outcomes(position)

    def key(self, position: Position, player: int) -> int:
        return self.env.key(position, player)

    def observe(self, position: Position, player: int) -> Any:
        return self.env.observe(position, player)

    def heuristic(self, position: Position, player: int) -> float:
        return self.factor * self.env.heuristic(position, player)
