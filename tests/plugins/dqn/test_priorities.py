import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import framework
from framework.plugins.dqn.priorities import MIN_ERROR, PrioritisedReplay
from framework.plugins.dqn.replay import MOVED

from .conftest import TINY, curves, same_weights
from .test_replay import fill


def filled(episodes, capacity, members=1, exponent=0.5):
    replay, _ = fill(episodes, capacity, lambda *sizes: PrioritisedReplay(members, exponent, *sizes))
    return replay, np.flatnonzero(replay.memory.rows["kind"] == MOVED)


def chances(replay, member=0, draws=50_000):
    return np.bincount(replay.draw(2, draws)[member], minlength=replay.memory.rows.size) / draws


def test_each_member_draws_in_proportion_to_a_power_of_its_own_errors():
    replay, places = filled([(7, True), (4, False)], 13, members=2, exponent=0.6)
    errors = np.random.default_rng(0).normal(size=(2, len(places)))
    replay.prioritise(np.array([places, places]), errors)
    drawn = np.concatenate([replay.draw(2, 3) for _ in range(10_000)], axis=1)
    for member in range(2):
        priorities = (abs(errors[member]) + MIN_ERROR) ** 0.6
        counts = np.bincount(drawn[member], minlength=13)[places]
        assert stats.chisquare(counts, 30_000 * priorities / priorities.sum()).pvalue > 0.01


def test_the_importance_weights_are_the_papers():
    replay, places = filled([(3, True)], 4, exponent=1)
    replay.prioritise(places[None], np.array([[1.0, -2, 5]]))
    weights = (3 * np.array([1, 2, 5]) / 8) ** -0.4
    assert replay.importance(places[None], 0.4)[0] == pytest.approx(weights / weights.max())
    drawn = replay.draw(1, 8000)
    in_full = np.bincount(drawn[0], replay.importance(drawn, 1)[0])
    assert in_full == pytest.approx([1000] * 3, abs=1)  # they undo the priorities


def test_a_new_move_gets_the_highest_priority_so_far():
    replay, places = filled([(2, False)], 8, members=2, exponent=1)
    replay.prioritise(np.array([places] * 2), np.array([[1.0, 6], [1, 1]]))
    replay.prioritise(np.array([places] * 2), np.array([[1.0, 3], [1, 1]]))
    move = np.zeros((1, 0), np.float32), np.zeros(1, int), np.zeros(1), np.zeros(1, bool)
    replay.extend(np.ones(1, bool), *move, np.zeros((1, 1), np.float32), np.ones((1, 2), bool))
    assert chances(replay, 0)[:3] == pytest.approx([0.1, 0.3, 0.6], abs=1e-4)
    assert chances(replay, 1)[:3] == pytest.approx([1 / 3] * 3, abs=1e-4)


@given(st.lists(st.tuples(st.integers(1, 6), st.booleans()), min_size=1, max_size=8), st.integers(4, 30))
def test_only_moves_that_are_still_held_are_drawn_and_all_of_them(episodes, capacity):
    replay, places = filled(episodes, capacity, members=2)
    expected = np.isin(np.arange(capacity), places) / len(places)
    assert chances(replay, draws=1000) == pytest.approx(expected, abs=0.002)
    assert set(replay.draw(2, 1000).ravel()) == set(places)


def test_prioritised_training_resumes_bit_for_bit(run, signal_at_slice, modules, tmp_path):
    job = (*TINY, "learner.prioritised=true", "learner.stuck_memory=true", "learner.members=2")
    unbroken = run(*job)
    for replay in (modules[0].collector.replay, modules[0].collector.stuck_replay):
        assert len(np.unique(replay.arrays()["trees"][:, replay.memory.rows.size :])) > 50
    signal_at_slice(3)
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    assert same_weights(unbroken, resumed) and curves(unbroken) == curves(resumed)
