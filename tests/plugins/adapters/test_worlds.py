import copy
import gc
import json
import math
import pickle
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

import framework
from framework import Replay, RulesError, UsageError
from framework.compiled import Batch


class Walk(gymnasium.Env):
    """It pays its action, and ends after three moves. Its picture is as bright as its moves so far."""

    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 1}
    action_space, observation_space = spaces.Discrete(3), spaces.Discrete(4)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        self.seed, self.time, self.total = seed, 0, 0
        return self.look(), self.tell()

    def step(self, action):
        self.time, self.total = self.time + 1, self.total + int(action)
        return self.look(), float(action), self.time == 3, False, self.tell()

    def look(self):
        return self.time

    def tell(self):
        return {}

    def render(self):
        return np.full((2, 4, 3), self.total, np.uint8)

    def allowed(self):
        return np.arange(3) == self.time % 3


class MaskInInfo(Walk):
    def tell(self):
        return {"action_mask": self.allowed().astype(np.int8)}


class MaskByMethod(Walk):
    def action_masks(self):
        return self.allowed().tolist()


class MaskInObservation(Walk):
    observation_space = spaces.Dict(observation=spaces.Discrete(4), action_mask=spaces.Box(0, 1, (3,)))

    def look(self):
        return {"observation": self.time, "action_mask": self.allowed().astype(np.float32)}


@pytest.mark.parametrize("world", [MaskInInfo, MaskByMethod, MaskInObservation])
def test_each_convention_for_masks_is_honoured(adapt, world):
    env = adapt(world, wrappers="RecordEpisodeStatistics")
    assert env.legal_actions(env.step(env.initial_state(), 0)) == [1]
    batch = Batch(env, range(20))
    with pytest.raises(UsageError, match=f"illegal action in {world.__name__}"):
        batch.step(np.ones(20))
    batch.finish([framework.make("planner", "random")])
    assert batch.returns.ravel().tolist() == [0 + 1 + 2] * 20
    assert not batch.legal(0).any()


def test_each_combination_of_an_action_in_parts_has_an_id(adapt):
    class Parts(Walk):
        action_space = spaces.MultiDiscrete([2, 3], start=[0, 1])

        def step(self, action):
            assert action in self.action_space
            return super().step(10 * action[0] + action[1])

        def action_masks(self):
            return [True, True, False, True, True]

    env = adapt(Parts)
    rewards = {
        own: env.step(env.initial_state(), own).returns[0] for own in env.legal_actions(env.initial_state())
    }
    assert rewards == {1: 2, 2: 3, 4: 12, 5: 13}


def test_a_wrong_mask_or_reward_is_blamed_on_the_environment(adapt):
    class Short(Walk):
        def action_masks(self):
            return [True]

    class Broken(Walk):
        def step(self, action):
            return 0, math.nan, False, False, {}

    with pytest.raises(RulesError, match="mask of 1 values for its 3 actions"):
        adapt(Short)
    with pytest.raises(RulesError, match=r"Broken\d+-v0 gives the reward nan"):
        Batch(adapt(Broken), [0]).step([0])


@pytest.mark.parametrize("bits", [63, 32, 31])
def test_a_seed_is_cut_only_as_far_as_the_environment_needs(adapt, bits):
    class Narrow(Walk):
        def tell(self):
            if self.seed >= 2**bits:
                raise ValueError("The seed is too large")
            return {"seed": self.seed}

    env, seed = adapt(Narrow), 2**62 + 2**31 + 5
    for state in (env.initial_state(seed), Batch(env, [seed]).state(0)):
        assert state.position.info["seed"] == seed % 2**bits


class Sticky(Walk):
    episodes = 0

    def reset(self, *, seed=None, options=None):
        self.episodes += 1
        return super().reset(seed=seed)

    def tell(self):
        return {"earlier": self.episodes - 1}


def test_a_world_that_remembers_its_last_episode_plays_no_other(adapt):
    env = adapt(Sticky)
    assert [env.measure(env.initial_state())["earlier"] for _ in range(3)] == [0, 0, 0]


def test_a_slot_that_starts_again_plays_the_episode_of_its_seed():
    env, theirs = framework.make("env", "gymnasium"), gymnasium.make("CartPole-v1")
    batch = Batch(env, [0, 1])
    before = batch.state(0)
    batch.finish([framework.make("planner", "random")])
    batch.restart(lambda count: [2**40, 7])
    assert batch.observe(0).tolist() == [theirs.reset(seed=seed)[0].tolist() for seed in (2**40, 7)]
    assert (batch.moves.tolist(), batch.returns.tolist()) == ([0, 0], [[0], [0]])
    with pytest.raises(UsageError, match="back in time"):
        env.step(before, 0)
    env.step(batch.state(1), 0)
    with pytest.raises(UsageError, match="back in time"):
        batch.step([0, 0])


@pytest.mark.parametrize("limit", [5, 300])
def test_the_move_limit_replaces_the_time_limit(limit):
    batch = Batch(framework.make("env", "gymnasium", id="MountainCar-v0", move_limit=limit), [0])
    batch.finish([framework.make("planner", "random")])
    assert (batch.moves[0], batch.truncated[0]) == (limit, True)


@pytest.fixture
def counted():
    class Counted(Walk):
        made, closed = [], []

        def __init__(self, render_mode=None):
            super().__init__(render_mode)
            self.made.append(self)

        def close(self):
            self.closed.append(self)

    return Counted


def test_closing_closes_every_world_once_and_the_environment_can_be_used_again(adapt, counted):
    env = adapt(counted)
    batch, state = Batch(env, range(3)), env.initial_state()
    env.frame(state)
    env.initial_state()
    env.close()
    assert sorted(map(id, counted.closed)) == sorted(map(id, counted.made))
    for carry_on in (lambda: env.step(state, 0), lambda: batch.step([0] * 3)):
        with pytest.raises(UsageError, match="was closed"):
            carry_on()
    assert env.frame(env.step(env.initial_state(), 2)).max() == 2


def test_the_worlds_of_a_forgotten_environment_are_closed(adapt, counted):
    Batch(adapt(counted), range(3)).finish([framework.make("planner", "random")])
    gc.collect()
    assert len(counted.closed) == len(counted.made) == 3


def test_a_copy_has_worlds_of_its_own(adapt):
    env = adapt(Walk, wrappers="TimeLimit(2)")
    state = env.initial_state()
    for twin in (copy.copy(env), pickle.loads(pickle.dumps(env))):
        assert (twin.name, twin.config()) == (env.name, env.config())
        twin.step(twin.initial_state(), 1)
        twin.close()
    assert env.step(state, 2).returns == (2,)


def test_numbers_in_the_last_info_become_metrics_after_the_return(register, run):
    class Telling(MaskByMethod):
        def tell(self):
            rare = {"rare": 4} if self.seed % 2 else {}
            others = {"word": "no", "array": np.ones(2), "void": math.nan}
            return {"is_success": np.bool_(self.time == 3), "length": 9, "hit": {"a/b": 0.5}} | rare | others

    name = register(Telling)
    result = run("env=gymnasium", f"env.id={name}", "planner=random", "evaluator.episodes=40")
    means = {key: value for key, value in result.metrics.items() if key in result.estimates}
    assert 10 < means.pop("rare_episodes") < 30
    assert {key: value for key, value in means.items() if not key.endswith(("_p10", "_p90"))} == {
        **{"return": 3, "is_success": 1, "info_length": 9, "hit_a_b": 0.5, "rare": 4},
        **{"length": 3, "episodes": 40, "truncated": 0},
    }
    assert next(iter(means)) == "return"
    assert (result.title, result.config["env"]["name"]) == (f"random on {name}, seed 0", "gymnasium")


def replay_of(run, name):
    result = run("env=gymnasium", f"env.id={name}", "planner=random", "evaluator.episodes=2")
    return next(exhibit for exhibit in result.exhibits if isinstance(exhibit, Replay))


def test_the_replay_shows_the_environments_own_pictures(register, run):
    assert [frame.max() for frame in replay_of(run, register(MaskByMethod)).frames] == [0, 0, 1, 3]


def test_a_replay_that_cannot_be_drawn_is_text_and_says_why(register, run, capsys):
    class Unseeded(Walk):
        def look(self):
            return self.time if self.render_mode else 3 - self.time

    assert replay_of(run, register(Unseeded)).frames[0] == "player 0 observes 3"
    assert capsys.readouterr().err.count("gave another episode") == 1


def test_wrappers_go_on_in_order_with_their_arguments(run):
    wrappers = [
        "DiscretizeAction(5)",
        "gymnasium.wrappers.ClipReward(-1, -1)",
        "TimeLimit(max_episode_steps=7)",
    ]
    result = run(
        "env=gymnasium",
        "env.id=Pendulum-v1",
        f"env.wrappers={wrappers}",
        "planner=random",
        "evaluator.episodes=2",
    )
    assert result.metrics["return"] == -7
    with pytest.raises(UsageError, match=r"would run code(.|\n)*env\.wrappers="):
        run(f"agent={result.folder}")


@pytest.mark.parametrize(
    ("wrapper", "message"),
    [
        ("FlatenObservation", "Did you mean FlattenObservation"),
        ("TimeLimit", "cannot wrap CartPole-v1 in TimeLimit.*max_episode_steps"),
        ("TimeLimit(print(1))", "Cannot read"),
        ("print(1).TimeLimit", "Cannot read"),
        ("no.such.Wrapper", "No module named 'no'"),
    ],
)
def test_a_wrong_wrapper_is_refused_with_the_cause(wrapper, message):
    with pytest.raises(UsageError, match=message):
        framework.make("env", "gymnasium", wrappers=[wrapper])


def test_a_runs_digest_follows_the_users_own_world(run, monkeypatch):
    class Longer(Walk):
        def look(self):
            return min(self.time, 2)

    def digest(kind):
        monkeypatch.setitem(gymnasium.registry, "Mine-v0", EnvSpec("Mine-v0", kind))
        folder = run("env=gymnasium", "env.id=Mine-v0", "planner=random", "evaluator.episodes=2").folder
        return json.loads((folder / "run.json").read_text())["made_with"][0]["code"]["env=gymnasium"]

    assert digest(Walk) == digest(Walk) != digest(Longer)
