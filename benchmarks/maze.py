"""Steps a second of the maze on one core."""

import time

import numpy as np

import framework
from framework.compiled import Batch

WORLDS, SECONDS = 128, 2.0


def batched_rate(env: framework.Environment) -> float:
    """Random moves, with the masks, an observation of every state, and new mazes as episodes end."""
    player = framework.make("planner", "random")
    batch = Batch(env, range(WORLDS))
    batch.step(player.act(batch, 0))
    batch.observe(0)
    steps, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS:
        steps += int(batch.running.sum())
        batch.step(player.act(batch, 0))
        batch.observe(0)
        if len(ended := np.flatnonzero(~batch.running)):
            batch.reset(ended, (steps + ended).tolist())
    return steps / elapsed


def single_rate(env: framework.Environment) -> float:
    """The same through `env.step`, one immutable state at a time."""
    state = env.initial_state()
    env.observe(env.step(state, env.legal_actions(state)[0]).position, 0)
    steps, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS / 4:
        actions = env.legal_actions(state)
        state = env.step(state, actions[state.seed % len(actions)])
        env.observe(state.position, 0)
        steps += 1
        while env.is_over(state):
            state = env.initial_state(state.seed)
    return steps / elapsed


def main() -> None:
    rows = []
    for observation in ("window", "map"):
        for size in (16, 64, 256):
            env = framework.make("env", "maze", size=size, observation=observation)
            rows.append((observation, str(size), f"{batched_rate(env):,.0f}", f"{single_rate(env):,.0f}"))
    print(framework.Table("Maze steps a second", ("observation", "size", "Batch", "env.step"), rows))
