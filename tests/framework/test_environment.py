import numpy as np
import pytest

import framework
from framework import UsageError
from framework.compiled import Batch, new_record
from tests.framework.nim import nim
from tests.toys import Counter, CounterOptions

pytestmark = pytest.mark.usefixtures("toys")


def test_chance_moves_by_its_odds_in_states_and_in_batches():
    gamble = framework.make("env", "gamble")
    stepped = [gamble.step(gamble.initial_state(seed), 1).returns[0] for seed in range(2000)]
    batch = Batch(gamble, range(2000))
    batch.step(np.ones(2000, int))
    assert batch.terminated.all()
    assert np.mean(stepped) == pytest.approx(-0.5, abs=0.07)
    assert batch.returns.mean() == pytest.approx(-0.5, abs=0.07)


def test_players_who_move_at_once_each_get_their_reward():
    bids = framework.make("env", "bids")
    start = bids.initial_state()
    assert bids.returns(bids.step(start, (1, 2))) == (2, 1)
    assert bids.legal_actions(start, player=1) == [2]
    for wrong in (1, (1,), (2, 2)):
        with pytest.raises(UsageError):
            bids.step(start, wrong)
    with pytest.raises(UsageError, match="Say which"):
        bids.legal_actions(start)


def test_a_time_limit_truncates_and_keeps_the_true_last_observation():
    batch = Batch(framework.make("env", "counter"), [0])
    for _ in range(5):
        batch.step(np.zeros(1, int))
    assert (batch.truncated[0], batch.terminated[0]) == (True, False)
    assert batch.observe(0).tolist() == [[3]]
    assert batch.legal(0).all()
    assert batch.returns.tolist() == [[3]]


def test_a_finished_episode_takes_no_move_and_no_plan():
    gamble = framework.make("env", "gamble")
    end = gamble.step(gamble.initial_state(), 0)
    assert gamble.legal_actions(end) == []
    with pytest.raises(UsageError, match="over"):
        gamble.step(end, 0)
    with pytest.raises(UsageError, match="over"):
        framework.make("planner", "random").plan(gamble, end)


def test_an_error_in_plain_rules_comes_out_of_the_compiled_loop():
    class Faulty(Counter):
        def apply(self, position, action, seed):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        Batch(Faulty(CounterOptions()), [0]).step(np.zeros(1, int))


def test_action_ids_out_of_range_never_reach_compiled_code():
    class Overreaching(Counter):
        def legal(self, position, player):
            return [0, 7]

    with pytest.raises(UsageError, match="from 0 to 1"):
        Batch(Overreaching(CounterOptions()), [0]).legal(0)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("tic_tac_toe", [4, 9, -1, 0.5, "a1", None, (0,), (0, 1), 2**70]),
        ("matching_pennies", [0, (0,), (0, 2), (0, 0, 0), (0, None)]),
    ],
)
def test_compiled_rules_refuse_what_is_no_legal_action_and_play_on(name, wrong):
    env = framework.make("env", name)
    state = env.initial_state() if env.simultaneous else env.step(env.initial_state(), 4)
    move = (1, 0) if env.simultaneous else 0
    expected = env.step(state, move)
    for action in wrong:
        with pytest.raises(UsageError, match="not a legal action"):
            env.apply(state.position, action, 0)
        assert env.step(state, move) == expected


def test_a_fact_that_is_assigned_after_first_use_reaches_the_loops():
    for env in (framework.make("env", "counter"), framework.make("env", "gridworld")):
        batch = Batch(env, [0])
        env.discount, env.move_limit = 0.5, 1
        with env.rules as rules:
            assert rules["discount"] == 0.5
        batch.step(batch.legal(0).argmax(1))
        assert batch.truncated.all()


def test_a_lowered_move_limit_stops_the_rules_own_playout_from_writing_past_it():
    env = framework.make("env", "tic_tac_toe")
    env.move_limit = 3
    env.check_every_call()
    assert framework.make("planner", "uct").plan(env, env.initial_state()).value == 0


def test_a_setup_in_use_is_replaced_whole_and_never_changed_unseen():
    env = nim()
    env.initial_state()
    with pytest.raises(ValueError, match="read-only"):
        env.setup["counters"] = 5
    env.setup = new_record(env.setup.dtype, counters=5)
    assert env.view(env.reset(0))["left"] == 5


@pytest.mark.parametrize(("fact", "value"), [("move_limit", 1e3), ("players", 0), ("discount", np.nan)])
def test_facts_that_no_loop_can_use_are_refused(fact, value):
    env = framework.make("env", "counter")
    setattr(env, fact, value)
    with pytest.raises(UsageError, match=f"counter: .*{fact}"):
        Batch(env, [0])
