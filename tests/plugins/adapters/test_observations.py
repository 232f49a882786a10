import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import RulesError, UsageError
from framework.compiled import Batch
from framework.plugins.adapters.observations import Observations


def showing(space, observation):
    class Still(gymnasium.Env):
        action_space, observation_space = spaces.Discrete(2), space

        def reset(self, *, seed=None, options=None):
            return observation, {}

        def step(self, action):
            return observation, 0.0, True, False, {}

    return Still


def seen(env):
    alone = env.observe(env.initial_state().position, 0)
    assert alone.shape == env.observation_shape
    assert Batch(env, [0, 1]).observe(0).tolist() == [alone.ravel().tolist()] * 2
    return alone


def picture(*shape, top=255):
    return np.random.default_rng(0).integers(top + 1, size=shape).astype(np.uint8)


def of_bytes(image):
    return spaces.Box(0, 255, image.shape, np.uint8)


@pytest.mark.parametrize(
    ("shape", "planes"),
    [
        ((4, 84, 84), lambda image: image),
        ((3, 21, 16), lambda image: image),
        ((21, 16, 3), lambda image: image.transpose(2, 0, 1)),
        ((7, 7, 20), lambda image: image.transpose(2, 0, 1)),
        ((17, 8, 8), lambda image: image),
        ((9, 12), lambda image: image[None]),
        ((2, 9, 12, 3), lambda image: np.concatenate([frame.transpose(2, 0, 1) for frame in image])),
    ],
)
def test_pixels_in_any_layout_become_planes_from_0_to_1(adapt, shape, planes):
    image = picture(*shape)
    assert np.array_equal(seen(adapt(showing(of_bytes(image), image))), planes(image) / np.float32(255))


def test_booleans_become_planes_and_a_stated_bound_scales_them(adapt):
    flags, counts = picture(10, 10, 4, top=1).astype(bool), picture(5, 5, 2, top=4)
    as_flags = adapt(showing(spaces.Box(0, 1, flags.shape, bool), flags))
    assert np.array_equal(seen(as_flags), flags.transpose(2, 0, 1))
    as_counts = adapt(showing(spaces.Box(0, 4, counts.shape, np.uint8), counts))
    assert np.array_equal(seen(as_counts), counts.transpose(2, 0, 1) / 4)


@pytest.mark.parametrize(("top", "pixels", "divisor"), [(10, None, 1), (10, True, 255), (200, False, 1)])
def test_small_codes_are_not_taken_for_brightness(adapt, top, pixels, divisor):
    codes = picture(7, 7, 3, top=top)
    env = adapt(showing(of_bytes(codes), codes), pixels=pixels)
    assert np.allclose(seen(env), codes.transpose(2, 0, 1) / divisor)


def test_a_dict_with_images_keeps_every_number_but_its_mask(adapt):
    large, small = picture(4, 4, 3), picture(1, 2, 2)
    space = spaces.Dict(
        front=of_bytes(large),
        rear=of_bytes(small),
        more=spaces.Tuple([spaces.Discrete(3, start=1), spaces.Box(-9, 9, (2,))]),
        action_mask=spaces.MultiBinary(2),
    )
    observation = {"front": large, "rear": small, "more": (2, [-7, 8]), "action_mask": [1, 1]}
    expected = np.zeros((5, 4, 4))
    expected[:3], expected[3, :2, :2] = large.transpose(2, 0, 1) / 255, small / 255
    expected[4].flat[:5] = 0, 1, 0, -7, 8
    assert np.allclose(seen(adapt(showing(space, observation))), expected)


LEAVES = st.sampled_from(
    [
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([2, 3]),
        spaces.MultiBinary(2),
        spaces.Box(-1, 1, (2, 3)),
        spaces.Box(0, 255, (4,), np.uint8),
        spaces.Box(0, 9, (), np.int64),
        spaces.Text(3),
    ]
)
NESTS = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("cab"), inner, min_size=1).map(lambda parts: spaces.Dict(**parts))
    ),
    max_leaves=5,
)


@given(NESTS)
def test_without_an_image_an_observation_is_flattened_as_gymnasium_does_it(space):
    space.seed(0)
    samples = [space.sample() for _ in range(3)]
    own = Observations("a test", space, samples, None)
    theirs = np.array([spaces.flatten(space, sample) for sample in samples], np.float32)
    assert np.array_equal(own.arrange(own.flatten(samples)), theirs)
    assert own.encoding == ""


def test_a_table_knows_an_image_by_its_flat_form(adapt):
    board = picture(3, 3, 2, top=1)
    world = showing(spaces.Box(0, 1, board.shape, np.uint8), board)
    planes, flat = adapt(world), adapt(world, wrappers="FlattenObservation")
    assert planes.key(planes.reset(0), 0) == flat.key(flat.reset(0), 0)


@pytest.mark.parametrize(
    ("space", "observation", "message"),
    [
        (spaces.Sequence(spaces.Discrete(2)), (0,), "no fixed size.*env.wrappers"),
        (spaces.Box(0, 1, (3,)), [0, 0], r"observation of Still\d+-v0 does not fit its space"),
        (spaces.Dict(a=spaces.Discrete(2)), {"b": 0}, "does not fit its space"),
    ],
)
def test_what_cannot_be_encoded_is_refused(adapt, space, observation, message):
    with pytest.raises(UsageError, match=message):
        adapt(showing(space, observation))


def test_an_observation_that_is_not_finite_is_blamed_on_the_environment(adapt):
    env = adapt(showing(spaces.Box(-np.inf, np.inf, (2,)), [0, np.nan]))
    with pytest.raises(RulesError, match="not finite"):
        Batch(env, [0]).observe(0)


TINY = ("learner=dqn", "learner.steps=8", "learner.worlds=2", "learner.hidden=[4]", "evaluator.episodes=1")


def test_a_network_is_refused_under_another_encoding_of_the_same_shape(register, run):
    codes = picture(5, 5, 3, top=9)
    name = register(showing(of_bytes(codes), codes))
    folder = run("env=gymnasium", f"env.id={name}", "env.pixels=true", *TINY).folder
    stored = torch.load(folder / "agent/network.pt")
    del stored["encoding"]  # a file may lack it
    torch.save(stored, folder / "agent/network.pt")
    assert run(f"agent={folder}", "evaluator.episodes=1").metrics["length"] == 1
    with pytest.raises(UsageError, match=rf"in the plain encoding, and {name} gives .* unscaled"):
        run(f"agent={folder}", "env.pixels=null")


def test_a_stopped_training_is_refused_under_another_encoding(register, run, tmp_path, monkeypatch):
    from framework.plugins.dqn.module import DqnModule

    def stop(module):
        module._checkpoints.tick()
        raise KeyboardInterrupt

    codes = picture(5, 5, 3, top=200)
    name = register(showing(of_bytes(codes), codes))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(DqnModule, "train_slice", stop)
        run("env=gymnasium", f"env.id={name}", "checkpoint_seconds=0", *TINY)
    codes //= 20
    with pytest.raises(UsageError, match="another encoding"):
        framework.run(f"resume={tmp_path / 'run0'}")
