import sys

import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces

import framework
from framework import UsageError, testing
from framework.compiled import Batch


class Relay(pettingzoo.ParallelEnv):
    """Each agent is paid its action. `early` leaves after one move, and `late` after two."""

    metadata = {}  # noqa: RUF012
    possible_agents = ("early", "late")

    def __init__(self, cut=False, continuous=False):
        self.cut, self.continuous = cut, continuous

    def action_space(self, agent):
        if self.continuous:
            return spaces.Box(0, 1)
        return spaces.Discrete(2, start=5) if agent == "early" else spaces.Discrete(3)

    def observation_space(self, agent):
        if agent == "early":
            return spaces.Discrete(3)
        return spaces.Dict(observation=spaces.Discrete(3), action_mask=spaces.MultiBinary(3))

    def reset(self, seed=None, options=None):
        self.agents, self.time = list(self.possible_agents), 0
        return self.look(), {"early": {"action_mask": [0, 1]}, "late": {}}

    def step(self, actions):
        assert list(actions) == self.agents
        self.time += 1
        seen, leaving = self.look(), self.agents.pop(0)
        is_cut = self.cut and leaving == "late"
        ended, cut = (
            {agent: agent == leaving and is_cut == flag for agent in actions} for flag in (False, True)
        )
        return seen, actions, ended, cut, {agent: {} for agent in actions}

    def look(self):
        seen = {"early": self.time, "late": {"observation": self.time, "action_mask": np.array([1, 0, 1])}}
        return {agent: seen[agent] for agent in self.agents}


parallel_env = Relay
pettingzoo.register("parallel", "Relay-v0", Relay)


def test_an_episode_is_the_one_that_pettingzoo_plays():
    ours, theirs = framework.make("env", "pettingzoo"), pettingzoo.make("parallel", "classic/rps-v2")
    state, totals = ours.initial_state(), np.zeros(2)
    theirs.reset()
    while theirs.agents:
        moves = state.moves % 3, state.moves**2 % 3
        seen, rewards, *_ = theirs.step(dict(zip(theirs.agents, moves, strict=True)))
        state, totals = ours.step(state, moves), totals + list(rewards.values())
        assert [ours.observe(state.position, player).argmax() for player in (0, 1)] == list(seen.values())
        assert state.returns == tuple(totals)
    assert (state.moves, ours.is_over(state), ours.is_terminal(state)) == (15, True, False)


@pytest.mark.parametrize("cut", [False, True])
def test_masks_offsets_and_agents_that_leave_early_carry_over(cut):
    relay = framework.make("env", "pettingzoo", id="Relay-v0", arguments={"cut": cut})
    testing.check_environment(relay)
    batch = Batch(relay, [0])
    assert [batch.legal(player)[0].tolist() for player in (0, 1)] == [[0, 1, 0], [1, 0, 1]]
    batch.step(np.array([1, 2]))
    assert batch.legal(0)[0].tolist() == [1, 0, 0]
    batch.step(np.array([0, 2]))
    assert batch.returns.tolist() == [[6, 4]]
    assert (batch.terminated[0], batch.truncated[0]) == (not cut, cut)


def test_a_module_with_a_parallel_env_is_an_id(monkeypatch):
    monkeypatch.setitem(sys.modules, "games.relay_v0", sys.modules[__name__])
    assert framework.make("env", "pettingzoo", id="games.relay_v0").players == 2


def test_wolf_phc_learns_to_beat_rock(run):
    job = ("env=pettingzoo", "learner=wolf_phc", "learner.steps=4000", "planner@opponent=fixed")
    result = run(*job, "learner.delta_win=0.01", "learner.delta_lose=0.02", "evaluator.episodes=20")
    assert result.metrics["return"] > 13  # of 15 rounds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "classic/chess-v6"}, "no parallel environment"),
        ({"id": "classic/rsp-v2"}, "Did you mean classic/rps-v2"),
        ({"id": "no.such_module"}, "No module named 'no'"),
        ({"id": "Relay-v0", "arguments": {"continuous": True}}, "Discrete actions"),
        ({"arguments": {"rounds": 3}}, "rounds"),
    ],
)
def test_what_does_not_fit_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        framework.make("env", "pettingzoo", **options)


@pytest.mark.parametrize(
    ("extra", "module"), [("gymnasium", "gymnasium"), ("open_spiel", "pyspiel"), ("pettingzoo", "pettingzoo")]
)
def test_a_missing_extra_is_named(monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"framework.plugins.adapters.from_{extra}", raising=False)
    with pytest.raises(UsageError, match=f"needs {module}, .* its {extra} extra"):
        framework.make("env", extra)


class Painter(Relay):
    """Shows images, tells each agent the time, and draws it."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    closed = 0

    def __init__(self, render_mode=None):
        super().__init__()

    def observation_space(self, agent):
        return spaces.Dict(observation=spaces.Box(0, 1, (3, 3, 2), bool))

    def look(self):
        return {agent: {"observation": np.tile([True, False], (3, 3, 1))} for agent in self.agents}

    def step(self, actions):
        return *super().step(actions)[:4], {agent: {"time": self.time} for agent in actions}

    def render(self):
        return np.full((2, 2, 3), self.time, np.uint8)

    def close(self):
        Painter.closed += 1


pettingzoo.register("parallel", "Painter-v0", Painter)


def test_images_infos_pictures_names_and_closing_carry_over():
    painter = framework.make("env", "pettingzoo", id="Painter-v0", wrappers="BaseParallelWrapper")
    start = painter.initial_state()
    end = painter.step(painter.step(start, (1, 0)), (0, 0))
    assert painter.observe(start.position, 1).tolist() == [[[1] * 3] * 3, [[0] * 3] * 3]
    assert painter.measure(end) == {"return": 6, "time": 1, "time_player_1": 2}
    assert [painter.frame(state).max() for state in (start, end)] == [0, 2]
    with pytest.raises(UsageError, match="does not fit Painter-v0"):
        framework.make("planner", "uct").check(painter)
    closed = Painter.closed
    painter.close()
    assert Painter.closed == closed + 2
