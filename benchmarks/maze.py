"""Steps a second of the maze on one core, and how fast its agents act."""

import tempfile
import time
from functools import partial
from timeit import timeit

import numpy as np
import torch

import framework
from framework.compiled import Batch
from framework.statistics import mean, proportion

WORLDS, SECONDS = 128, 2.0
OBSERVATIONS = ("window", "map", "gains")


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


def acting_rates(observation: str) -> list[float]:
    """Actions a second of a student and its teacher, observing included. Their weights do not matter."""
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        brief = [
            f"learner.{seat}{option}" for seat in ("", "teacher.") for option in ("steps=1", "curve_points=0")
        ]
        rest = ("evaluator.episodes=1", "wandb.mode=disabled", f"hydra.run.dir='{folder}'")
        student = framework.run(
            "env=maze", f"env.observation={observation}", "learner=distill", *brief, *rest
        ).agent
    batch = Batch(framework.make("env", "maze", observation=observation), range(WORLDS))
    agents = student, student.relatives()["teacher"]
    return [200 * WORLDS / timeit(partial(agent.act, batch, 0), number=200) for agent in agents]


def planner_row(name: str, **options: int) -> tuple[str, ...]:
    """A planner's measures on a batch of mazes, and its moves a second."""
    planner, batch = (
        framework.make("planner", name, **options),
        Batch(framework.make("env", "maze"), range(WORLDS)),
    )
    planner.act(batch, 0)
    started = time.process_time()
    batch.finish([planner])
    rate = batch.moves.sum() / (time.process_time() - started)
    estimates = proportion(sum(batch.measures()["finished"]), WORLDS), mean(batch.moves)
    return repr(planner), *(" ".join(own.formatted()) for own in estimates), f"{rate:,.0f}"


def main() -> None:
    rows = []
    for observation in OBSERVATIONS:
        for size in (16, 64, 256):
            env = framework.make("env", "maze", size=size, observation=observation)
            rows.append((observation, str(size), f"{batched_rate(env):,.0f}", f"{single_rate(env):,.0f}"))
    print(framework.Table("Maze steps a second", ("observation", "size", "Batch", "env.step"), rows))
    rows = []
    for observation in OBSERVATIONS:
        student, teacher = acting_rates(observation)
        rows.append((observation, f"{student:,.0f}", f"{teacher:,.0f}", f"{student / teacher:.1f}x"))
    print(
        framework.Table("Actions a second on a batch", ("observation", "student", "ensemble", "ratio"), rows)
    )
    planners = [planner_row("frontier"), *(planner_row("lookahead", depth=depth) for depth in (3, 5, 7, 9))]
    print(
        framework.Table("The maze's planners", ("planner", "finished", "length", "moves a second"), planners)
    )
