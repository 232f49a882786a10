import pickle

import gymnasium
import numpy as np
import pytest

import framework
from framework import testing
from framework.compiled import Batch

MINATAR = [f"MinAtar/{game}-v1" for game in ("Asterix", "Breakout", "Freeway", "Seaquest", "SpaceInvaders")]
MINIGRID = ["MiniGrid-DoorKey-5x5-v0", "MiniGrid-Dynamic-Obstacles-5x5-v0", "BabyAI-GoToLocal-v0"]


@pytest.mark.parametrize("name", MINATAR + MINIGRID)
def test_the_planes_and_pictures_are_those_of_the_packages_own_episode(name):
    env, seed = framework.make("env", "gymnasium", id=name), 2**40 + 3
    testing.check_environment(env, episodes=2, moves=10)
    theirs = gymnasium.make(name, render_mode="rgb_array", disable_env_checker=True)
    batch, (observation, _) = Batch(env, [seed]), theirs.reset(seed=3 if name in MINATAR else seed)
    while batch.running[0] and batch.moves[0] < 10:
        action = batch.moves[0] % 3
        batch.step([action])
        observation = theirs.step(action)[0]
    image = observation if name in MINATAR else observation["image"]
    planes = batch.observe(0).reshape(env.observation_shape)
    assert np.array_equal(planes[: image.shape[2]], image.transpose(2, 0, 1))
    picture = np.round(theirs.render() * 255) if name in MINATAR else theirs.render()
    assert np.array_equal(env.frame(batch.state(0)), picture)


def test_missions_that_differ_are_observed_to_differ():
    env = pickle.loads(pickle.dumps(framework.make("env", "gymnasium", id="MiniGrid-Fetch-5x5-N2-v0")))
    theirs = gymnasium.make(env.name)
    pairs = {
        (theirs.reset(seed=seed)[0]["mission"], env.observe(env.reset(seed), 0)[3:].ravel()[4:].tobytes())
        for seed in range(60)
    }
    missions, encodings = map(set, zip(*pairs, strict=True))
    assert len(missions) == len(encodings) == len(pairs) > 20


def test_an_episode_of_minatar_depends_on_its_seed_alone():
    env = framework.make("env", "gymnasium", id="MinAtar/Breakout-v1")

    def after_a_move(action):
        batch = Batch(env, range(50))
        batch.step([action] * 50)
        return batch.observe(0).tolist()

    first = after_a_move(2)
    after_a_move(1)
    assert after_a_move(2) == first


@pytest.mark.parametrize(
    ("name", "options", "least"),
    [
        ("MinAtar/Breakout-v1", "steps=16000 worlds=8", 1.5),
        ("MiniGrid-Empty-5x5-v0", "steps=6000 worlds=4 reward_scale=1 n_step=1 target_updates=50", 0.9),
    ],
)
def test_dqn_learns(run, name, options, least):
    """Random play earns 0.5 in Breakout, and 0.2 in the empty room."""
    options += " hidden=[64] batch_size=32 warmup_steps=500 curve_points=0 exploration_share=0.5"
    learner = ["learner=dqn", *(f"learner.{option}" for option in options.split())]
    world = ("env=gymnasium", f"env.id={name}", "env.discount=0.9")
    assert run(*world, *learner, "evaluator.episodes=30").metrics["return"] > least
