"""`ppo` on one thread: on CartPole beside Stable-Baselines3 and rejax, then on Acrobot and MinAtar."""

import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

import framework
from framework.plugins.ppo import Ppo, PpoModule
from framework.statistics import mean

CARTPOLE, SOLVED, EPISODES, PEER_STEPS = "CartPole-v1", 475, 100, 100_000
LOOK_STEPS, LOOK_EPISODES = 5120, 10  # a look tells whether the task is solved yet
HEADER = ("", "seconds", "longest", "return", "seeds at the target")


class Trial(NamedTuple):
    seconds: float  # of the processor
    score: float  # the mean return of greedy episodes afterwards


def ours(env_id: str, seed: int, *overrides: str) -> tuple[Trial, list[Trial]]:
    """With its defaults, and the episodes of its curve. Also gives the looks of that curve, without them."""
    seconds: list[float] = []
    looks: list[Trial] = []

    class Looking(PpoModule):  # type: ignore[misc]
        def on_train_start(self) -> None:
            self.started = seconds[0]

        def measure(self) -> Any:
            paused, point = time.process_time(), super().measure()
            looks.append(Trial(paused - self.started, point["return"].value))
            self.started += time.process_time() - paused
            return point

    class Timed(Ppo):  # type: ignore[misc]
        module = Looking

        def learn(self, env: Any, run: Any) -> Any:
            seconds.append(time.process_time())
            agent = super().learn(env, run)
            seconds.append(time.process_time())
            return agent

    with tempfile.TemporaryDirectory() as folder:
        job = ("env=gymnasium", f"env.id={env_id}", f"evaluator.episodes={EPISODES}", f"seed={seed}")
        rest = ("workers=1", "wandb.mode=disabled", f"hydra.run.dir='{folder}'")
        result = framework.run(*job, *rest, *overrides, learner=Timed())
    return Trial(seconds[1] - seconds[0], result.metrics["return"]), looks


def stable_baselines(seed: int, steps: int = PEER_STEPS) -> tuple[Trial, list[Trial]]:
    """With the settings of RL Baselines3 Zoo. Also gives its looks, until one has solved the task."""
    looks: list[Trial] = []

    class Look(BaseCallback):
        started = time.process_time()  # moved on by the time that the looks take

        def _on_step(self) -> bool:
            if self.num_timesteps % LOOK_STEPS == 0 and all(look.score < SOLVED for look in looks):
                paused = time.process_time()
                looks.append(Trial(paused - self.started, _score(self.model, seed, LOOK_EPISODES)))
                self.started += time.process_time() - paused
            return True

    look = Look()
    model = PPO(
        "MlpPolicy",
        make_vec_env(CARTPOLE, 8),
        n_steps=32,
        batch_size=256,
        n_epochs=20,
        gamma=0.98,
        gae_lambda=0.8,
        ent_coef=0,
        learning_rate=lambda left: 1e-3 * left,
        clip_range=lambda left: 0.2 * left,
        seed=seed,
        device="cpu",
    ).learn(steps, look)
    return Trial(time.process_time() - look.started, _score(model, seed, EPISODES)), looks


def _score(model: Any, seed: int, episodes: int) -> float:
    worlds = gymnasium.make_vec(CARTPOLE, episodes)
    observations, _ = worlds.reset(seed=seed)
    returns, running = np.zeros(episodes), np.ones(episodes, bool)
    while running.any():
        actions = model.predict(observations, deterministic=True)[0]
        observations, rewards, terminated, truncated, _ = worlds.step(actions)
        returns += rewards * running
        running &= ~(terminated | truncated)
    return float(returns.mean())


def compiled_rejax() -> tuple[float, Callable[[int], Trial]]:
    """The seconds of compiling, and a trial by seed. Its settings are its own for gymnax's CartPole."""
    import jax

    rejax, evaluate = import_module("rejax"), import_module("rejax.evaluate").evaluate

    def greedy_returns(algorithm: Any, state: Any, key: Any) -> Any:
        def act(observation: Any, _: Any) -> Any:
            both = observation[None].repeat(2, 0), jax.numpy.arange(2)
            return algorithm.actor.apply(state.actor_ts.params, *both, method="log_prob_entropy")[0].argmax()

        return evaluate(act, key, algorithm.env, algorithm.env_params, EPISODES)[1]

    algorithm = rejax.PPO.create(
        env=CARTPOLE,
        agent_kwargs={"activation": "tanh"},
        num_envs=5,
        num_steps=100,
        num_epochs=5,
        num_minibatches=5,
        learning_rate=7.5e-4,
        max_grad_norm=0.5,
        total_timesteps=PEER_STEPS,
        eval_freq=PEER_STEPS,
        skip_initial_evaluation=True,
    ).replace(eval_callback=greedy_returns)
    started = time.process_time()
    train = jax.jit(lambda key: algorithm.train(key)[1].mean()).lower(jax.random.PRNGKey(0)).compile()

    def trial(seed: int) -> Trial:
        started = time.process_time()
        score = float(train(jax.random.PRNGKey(seed)))
        return Trial(time.process_time() - started, score)

    return time.process_time() - started, trial


def row(name: str, trials: Sequence[Trial], target: float) -> tuple[str, ...]:
    seconds, scores = np.array(trials).T
    times, returns = (" ".join(mean(own).formatted()) for own in (seconds, scores))
    return name, times, f"{seconds.max():.2f}", returns, f"{(scores >= target).sum()} of {len(trials)}"


def first_solved(looks: Sequence[Trial]) -> Trial:
    return next((look for look in looks if look.score >= SOLVED), looks[-1])


def cartpole(seeds: Sequence[int] = range(10), few_seeds: Sequence[int] = range(3)) -> None:
    ours(CARTPOLE, 0, "learner.steps=1024"), stable_baselines(0, 256)  # imports are not training
    looking = "learner.curve_points=8", f"learner.curve_episodes={LOOK_EPISODES}"
    theirs, their_looks = zip(*map(stable_baselines, few_seeds), strict=True)
    trials = {
        "ppo": [ours(CARTPOLE, seed)[0] for seed in seeds],
        "Stable-Baselines3": list(theirs),
        "ppo, until first solved": [first_solved(ours(CARTPOLE, seed, *looking)[1]) for seed in few_seeds],
        "Stable-Baselines3, until first solved": [*map(first_solved, their_looks)],
    }
    if find_spec("rejax"):
        compiling, trial = compiled_rejax()
        trials[f"rejax, after {compiling:.1f} s of compiling"] = [*map(trial, seeds)]
    rows = [row(name, own, SOLVED) for name, own in trials.items()]
    print(framework.Table(f"PPO on {CARTPOLE}, to a return of {SOLVED}", HEADER, rows))
    seconds = [np.mean([trial.seconds for trial in own]) for own in trials.values()]
    ends, solves = seconds[1] / seconds[0], seconds[3] / seconds[2]
    print(f"  ppo ends {ends:.1f}x sooner than Stable-Baselines3, and first solves it {solves:.1f}x sooner.")


def harder(env_id: str, target: float, seeds: Sequence[int] = range(5)) -> None:
    rows = [row("ppo", [ours(env_id, seed)[0] for seed in seeds], target)]
    print(framework.Table(f"PPO on {env_id}, to a return of {target}", HEADER, rows))


def main() -> None:
    torch.set_num_threads(1)
    cartpole()
    harder("Acrobot-v1", -100)
    harder("MountainCar-v0", -110)
    harder("MinAtar/Breakout-v1", 10)
