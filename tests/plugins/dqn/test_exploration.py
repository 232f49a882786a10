import numpy as np
import pytest

import framework
from framework.plugins.dqn.exploration import Explorer
from framework.plugins.neural import Episodes, Upright, View


def play(epsilon, repeats, legal=range(1000)):
    """The choices [moves, worlds] among 1,000 actions, of which 0 is the best."""
    episodes = Episodes(framework.make("env", "gridworld"), 20, seed=0)
    explorer, choices = Explorer(episodes, repeats), []
    actions = np.tile(np.arange(1000), (20, 1))
    view, values = View(None, np.isin(actions, legal), actions), -actions.astype(np.float32)
    for _ in range(2000):
        choices.append(explorer.choose(values, view, epsilon, np.zeros(20, bool))[0].copy())
        episodes.moves += 1
    return np.array(choices)


@pytest.mark.parametrize("repeats", [1, 9])
@pytest.mark.parametrize("epsilon", [0, 0.3, 1])
def test_epsilon_is_the_share_of_random_moves_however_long_they_are_held(epsilon, repeats):
    choices = play(epsilon, repeats)
    assert (choices != 0).mean() == pytest.approx(epsilon, abs=0.015)
    begun = (choices[1:] != 0) & (choices[1:] != choices[:-1])
    assert begun.mean() * (1 + repeats) / 2 == pytest.approx(epsilon, abs=0.02)


def test_only_legal_actions_are_chosen():
    assert np.bincount(play(0.5, 1, legal=[3, 7]).ravel())[[3, 7]] / 40_000 == pytest.approx(
        [0.75, 0.25], abs=0.01
    )


def test_a_held_action_keeps_its_direction_until_it_is_illegal_or_the_episode_ends():
    maze = framework.make("env", "maze", size=16, move_limit=5)
    episodes, upright = Episodes(maze, 200, seed=0), Upright.of(maze)
    explorer, last, kept_at_a_start = Explorer(episodes, 10_000), np.zeros(200, int), []
    for _ in range(12):
        legal = episodes.legal(0)
        view = upright.view(episodes.observe(0), legal)
        actions = explorer.choose(np.zeros((200, 4), np.float32), view, 1.0, np.zeros(200, bool))[1].copy()
        could_keep = legal[np.arange(200), last]
        assert (actions != last)[could_keep & (episodes.moves > 0)].sum() <= 1  # a hold may be that short
        kept_at_a_start += (actions == last)[episodes.moves == 0].tolist()
        episodes.step(last := actions)
        episodes.begin_new()
    assert np.mean(kept_at_a_start) == pytest.approx(0.25, abs=0.07)
