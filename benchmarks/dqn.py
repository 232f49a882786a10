"""`dqn` beside Stable-Baselines3 on CartPole, with RL Zoo's settings and one thread."""

import tempfile
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN

import framework
from framework.statistics import mean

SEEDS, EPISODES = range(5), 100


def ours(seed: int, steps: int) -> tuple[float, float]:
    """Seconds to train, and the mean return afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        job = ("experiment=cartpole", f"learner.steps={steps}", "learner.curve_points=0", f"seed={seed}")
        rest = (
            f"evaluator.episodes={EPISODES}",
            "workers=1",
            "wandb.mode=disabled",
            f"hydra.run.dir='{folder}'",
        )
        result = framework.run(*job, *rest)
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


def main() -> None:
    torch.set_num_threads(1)
    ours(0, 1024), theirs(0, 1024)  # imports and compiling are not training
    runs = np.array([(*ours(seed, 50_000), *theirs(seed, 50_000)) for seed in SEEDS])
    rows = [
        (str(seed), *(f"{number:.1f}" for number in run), f"{run[2] / run[0]:.2f}x")
        for seed, run in zip(SEEDS, runs, strict=True)
    ]
    summary = [" ".join(mean(column).formatted()) for column in runs.T]
    rows.append(("mean", *summary, f"{runs[:, 2].sum() / runs[:, 0].sum():.2f}x"))
    header = ("seed", "our seconds", "our return", "SB3 seconds", "SB3 return", "speed")
    print(framework.Table("DQN on CartPole-v1, 50,000 steps", header, rows))
