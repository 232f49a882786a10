import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework.plugins.dqn.collector import Collector
from framework.plugins.dqn.replay import ReplayBuffer
from framework.plugins.neural import Episodes, Upright

ALL, MASKS, NO_NOTES = np.ones(1, bool), np.ones((1, 2), bool), np.zeros((1, 0), np.float32)


def fill(episodes, capacity, kind=ReplayBuffer):
    """One world whose states are numbered in order, and whose reward is the number of the state left."""
    replay, number = kind(capacity, 1, 1, 2, 0, 0), 0
    for length, terminates in episodes:
        replay.begin(ALL, np.full((1, 1), number, np.float32), MASKS)
        for move in range(length):
            ended = np.array([terminates and move == length - 1])
            replay.extend(
                ALL,
                NO_NOTES,
                np.zeros(1, int),
                np.full(1, float(number)),
                ended,
                np.full((1, 1), number + 1, np.float32),
                MASKS,
            )
            number += 1
        number += 1
    return replay, number


@given(
    st.lists(st.tuples(st.integers(1, 6), st.booleans()), min_size=1, max_size=8),
    st.integers(4, 30),
    st.integers(1, 4),
)
def test_samples_are_the_n_step_returns_of_the_states_still_held(episodes, capacity, steps):
    replay, total = fill(episodes, capacity)
    expected, first = set(), 0
    for length, terminates in episodes:
        for start in range(max(first, total - capacity), first + length):
            end = min(start + steps, first + length)
            reward = sum(0.5**index * number for index, number in enumerate(range(start, end)))
            expected.add(
                (start, end, reward, 0 if terminates and end == first + length else 0.5 ** (end - start))
            )
        first += length + 1
    batch = replay.new_batch(1, 1000)
    replay.read(replay.draw(1, 1000), batch, 0, steps, 0.5)
    columns = (batch.observations, batch.next_observations, batch.rewards, batch.discounts)
    assert set(zip(*(column.ravel().tolist() for column in columns), strict=True)) == expected


@pytest.mark.parametrize("moves", [3, 50])
def test_a_reset_never_leaks_into_the_replay(toys, moves):
    counter = framework.make("env", "counter")
    options = framework.make(
        "learner", "dqn_ensemble", worlds=4, replay_size=28, n_step=1, discount=0.9
    ).options
    collector = Collector(Episodes(counter, 4, 0), options, Upright.of(counter), 0, seed=0)
    for _ in range(moves):
        collector.step(np.zeros((4, 2), np.float32), 1.0, np.zeros((4, 0), np.float32))
    batch = collector.replay.new_batch(4, options.batch_size)
    collector.sample(batch)
    assert set(zip(batch.observations.ravel(), batch.next_observations.ravel(), strict=True)) == {
        (0, 1),
        (1, 2),
        (2, 3),
    }
    assert (batch.discounts == np.float32(0.9)).all()  # a time limit is not an end
    assert len({member.tobytes() for member in batch.observations}) == 4
