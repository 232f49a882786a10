"""`dqn` beside Stable-Baselines3 on CartPole at equal settings, and its scores with its own defaults."""

import tempfile
import time
from collections.abc import Sequence

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN

import framework
from framework.statistics import mean

SEEDS, EPISODES = range(5), 100
SCORED = ("CartPole-v1", "Acrobot-v1", "MountainCar-v0", "MinAtar/Breakout-v1")


def ours(seed: int, *job: str) -> tuple[float, float]:
    """Seconds to train, and the mean return afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        rest = (
            f"evaluator.episodes={EPISODES}",
            "workers=1",
            "wandb.mode=disabled",
            f"hydra.run.dir='{folder}'",
        )
        result = framework.run(*job, f"seed={seed}", "learner.curve_points=0", *rest)
    return result.seconds["learn"], result.metrics["return"]


def theirs(seed: int, steps: int) -> tuple[float, float]:
    started = time.perf_counter()
    model = DQN(
        "MlpPolicy",
        "CartPole-v1",
        learning_rate=2.3e-3,
        batch_size=64,
        buffer_size=100_000,
        learning_starts=1000,
        gamma=0.99,
        target_update_interval=10,
        train_freq=256,
        gradient_steps=128,
        exploration_fraction=0.16,
        exploration_final_eps=0.04,
        policy_kwargs={"net_arch": [256, 256]},
        seed=seed,
        device="cpu",
    ).learn(steps)
    seconds = time.perf_counter() - started

    worlds = gymnasium.make_vec("CartPole-v1", EPISODES)
    observations, _ = worlds.reset(seed=seed)
    returns, running = np.zeros(EPISODES), np.ones(EPISODES, bool)
    while running.any():
        observations, rewards, terminated, truncated, _ = worlds.step(
            model.predict(observations, deterministic=True)[0]
        )
        returns += rewards * running
        running &= ~(terminated | truncated)
    return seconds, float(returns.mean())


def speed(seeds: Sequence[int] = SEEDS, steps: int = 50_000) -> framework.Table:
    """Both have the settings of RL Baselines3 Zoo."""
    job = "experiment=cartpole", f"learner.steps={steps}"
    ours(0, *job, "learner.steps=1024"), theirs(0, 1024)  # imports and compiling are not training
    runs = np.array([(*ours(seed, *job), *theirs(seed, steps)) for seed in seeds])
    rows = [
        (str(seed), *(f"{number:.1f}" for number in run), f"{run[2] / run[0]:.2f}x")
        for seed, run in zip(seeds, runs, strict=True)
    ]
    summary = [" ".join(mean(column).formatted()) for column in runs.T]
    rows.append(("mean", *summary, f"{runs[:, 2].sum() / runs[:, 0].sum():.2f}x"))
    header = ("seed", "our seconds", "our return", "SB3 seconds", "SB3 return", "speed")
    return framework.Table(f"DQN on CartPole-v1, {steps:,} steps", header, rows)


def scores(names: Sequence[str] = SCORED, seeds: Sequence[int] = SEEDS) -> framework.Table:
    rows = []
    for name in names:
        job = "env=gymnasium", f"env.id={name}", "learner=dqn"
        seconds, returns = np.array([ours(seed, *job) for seed in seeds]).T
        each = ", ".join(f"{value:.4g}" for value in returns)
        rows.append((name, f"{np.median(seconds):.0f}", each, " ".join(mean(returns).formatted())))
    return framework.Table("DQN with its defaults", ("environment", "seconds", "returns", "mean"), rows)


def main() -> None:
    torch.set_num_threads(1)
    print(speed())
    print(scores())
