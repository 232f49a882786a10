import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import framework
import framework.plugins.adapters.to_gymnasium
from framework import UsageError
from framework.compiled import Batch


@pytest.mark.parametrize("name", ["CartPole-v1", "MountainCar-v0", "FrozenLake-v1", "Blackjack-v1"])
def test_an_episode_is_the_one_that_gymnasium_plays(name):
    ours, theirs = framework.make("env", "gymnasium", id=name), gymnasium.make(name)
    for seed in range(3):
        state, batch, (observation, _) = (
            ours.initial_state(seed),
            Batch(ours, [seed]),
            theirs.reset(seed=seed),
        )
        total, terminated, truncated = 0, False, False
        while not (terminated or truncated):
            action = state.moves * 7 % ours.actions
            observation, reward, terminated, truncated, _ = theirs.step(action)
            state, total = ours.step(state, action), total + reward
            batch.step(np.array([action]))
            flat = gymnasium.spaces.flatten(theirs.observation_space, observation)
            assert ours.observe(state.position, 0).tolist() == batch.observe(0)[0].tolist() == flat.tolist()
            assert (ours.is_terminal(state), ours.is_over(state)) == (terminated, terminated or truncated)
            assert (batch.terminated[0], batch.truncated[0]) == (terminated, truncated and not terminated)
        assert ours.returns(state) == (total,)


class Camera(gymnasium.Env):
    """Its actions start at 5, it shows a picture, and it truncates by itself."""

    action_space = gymnasium.spaces.Discrete(2, start=5)
    observation_space = gymnasium.spaces.Box(0, 255, (6, 4, 3), np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.full((6, 4, 3), 255, np.uint8), {"action_mask": np.array([0, 1], np.int8)}

    def step(self, action):
        return np.zeros((6, 4, 3), np.uint8), float(action), False, True, {}


gymnasium.register("Camera-v0", Camera)


def test_pictures_masks_offsets_and_an_environments_own_truncation_carry_over():
    camera = framework.make("env", "gymnasium", id="Camera-v0")
    start, batch = camera.initial_state(), Batch(camera, [0])
    assert camera.observe(start.position, 0).tolist() == np.ones((3, 6, 4)).tolist()
    assert camera.legal_actions(start) == [1]
    batch.step(np.array([1]))
    assert (batch.returns[0, 0], batch.truncated[0], batch.terminated[0]) == (6, True, False)
    assert camera.is_over(camera.step(start, 1))
    with pytest.raises(UsageError, match="back in time"):
        camera.step(start, 1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (("env.id=CartPol-v1", "planner=random"), "Did you mean: `CartPole`"),
        (("env.id=Pendulum-v1", "planner=random"), "Discrete actions"),
        (("env.arguments.gravity=1", "planner=random"), "gravity"),
        (("planner=uct",), "rules that can be simulated"),
    ],
)
def test_what_does_not_fit_is_refused(run, overrides, message):
    with pytest.raises(UsageError, match=message):
        run("env=gymnasium", *overrides)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "options"),
    [("maze", {}), ("maze", {"observation": "window"}), ("gridworld", {}), ("bandit", {})],
)
def test_exported_environments_pass_gymnasiums_checker(name, options):
    exported = gymnasium.make(f"playout/{name}-v0", **options).unwrapped
    check_env(exported)
    assert exported.action_space.n == framework.make("env", name).actions


def test_an_illegal_action_costs_a_move_and_changes_nothing():
    maze = gymnasium.make("playout/maze-v0", wall_density=0.6, move_limit=2)
    before, info = maze.reset(seed=0)
    wall = int(info["action_mask"].argmin())
    assert not info["action_mask"][wall]
    after, *outcome, _ = maze.step(wall)
    assert (after == before).all()
    assert outcome == [-1, False, False]
    assert maze.step(wall)[3]


def test_a_game_for_two_is_not_exported():
    with pytest.raises(UsageError, match="one player"):
        gymnasium.make("playout/hex-v0")
