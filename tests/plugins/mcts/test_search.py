"""Budgets, threads, and searches driven by hand. Clocks are simulated."""

import _thread
import pickle
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Timer

import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework import UsageError
from framework.plugins.mcts import search as search_module

from .worlds import ANYTIME, Graph, Move, Slow, every_planner, plan, played, visits


@pytest.fixture(scope="module")
def game():
    return framework.make("env", "connect_four")


@every_planner
@given(
    iterations=st.integers(1, 60), columns=st.lists(st.sampled_from("1247"), max_size=6), seed=st.integers()
)
def test_any_budget_gives_a_legal_move_and_a_whole_policy(game, name, iterations, columns, seed):
    state = played(game, *columns)
    decision = plan(name, game, state, seed, iterations=iterations)
    assert list(decision.policy) == game.legal_actions(state)
    assert decision.policy[decision.action] > 0
    assert sum(visits(decision).values()) == decision.iterations == iterations
    assert -1 <= decision.value <= 1


@every_planner
def test_no_time_at_all_still_gives_a_move(game, name):
    assert plan(name, game, seconds=1e-12).iterations == 1


@every_planner
@pytest.mark.parametrize("seconds", [0.01, 0.3])
def test_seconds_alone_are_kept_to_the_iteration(monkeypatch, name, seconds):
    world = Slow(monkeypatch, [1e-4] * 8)
    decision = plan(name, world, seconds=seconds)
    assert world.now == pytest.approx(seconds, abs=1e-4)
    assert decision.iterations == round(seconds / 1e-4)


@pytest.mark.parametrize(("iterations", "seconds"), [(240, 100), (10_000, 0.24)])
def test_of_two_budgets_the_first_to_end_counts_and_halving_plans_for_it(monkeypatch, iterations, seconds):
    decision = plan("sh", Slow(monkeypatch, [1e-3] * 8), iterations=iterations, seconds=seconds)
    assert list(visits(decision).values()) == pytest.approx([70, 70, 30, 30, 10, 10, 10, 10], abs=1)


def test_timed_rounds_share_the_time_and_not_the_iterations(monkeypatch):
    decision = plan("sh", Slow(monkeypatch, [1e-3] * 4 + [4e-3] * 4), seconds=3)
    # A second buys 50 rotations of eight arms, then 250 of four, then 500 of two.
    assert list(visits(decision).values()) == pytest.approx([800, 800, 300, 300, 50, 50, 50, 50], rel=0.03)


def test_without_a_budget_the_config_shows_the_default():
    assert framework.make("planner", "uct").config()["iterations"] == 1000
    assert framework.make("planner", "uct", seconds=0.05).config()["iterations"] is None


@every_planner
def test_a_seed_gives_one_result_whatever_else_the_planner_does(game, name):
    planner, other = framework.make("planner", name), framework.make("env", "tic_tac_toe")
    jobs = [(env, env.initial_state(), seed) for seed in range(20) for env in (game, game, other)]
    alone = [pickle.loads(pickle.dumps(planner)).plan(*job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: planner.plan(*job), jobs)) == alone
    assert len({decision.value for decision in alone}) > 30


@pytest.mark.parametrize("name", ANYTIME)
def test_a_search_run_in_pieces_equals_one_run_at_once(game, name):
    search = framework.make("planner", name).start(game, game.initial_state(), seed=3)
    assert search.decision() == plan(name, game, seed=3, iterations=1)
    for more in (2, 97, 9900):
        decision = search.run(iterations=more)
        assert decision == plan(name, game, seed=3, iterations=decision.iterations)
    assert decision.iterations == 10_000


def test_another_thread_can_ask_and_stop_a_search(game):
    search = framework.make("planner", "continuous_sh").start(game, game.initial_state())
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(search.run)
        while (meanwhile := search.decision()).iterations < 1000:
            pass
        search.stop()
    assert meanwhile == plan("continuous_sh", game, iterations=meanwhile.iterations)
    assert running.result() == search.decision() == search.run()


def test_ctrl_c_ends_a_search_without_a_budget_and_keeps_its_work(game):
    search = framework.make("planner", "uct").start(game, game.initial_state())
    with pytest.raises(KeyboardInterrupt):
        Timer(0.05, _thread.interrupt_main).start()
        search.run()
    decision = search.run(iterations=1)
    assert decision == plan("uct", game, iterations=decision.iterations)


def test_a_worker_that_is_asked_to_stop_gives_up_its_search(game, monkeypatch):
    def asked():
        raise CancelledError

    monkeypatch.setattr(search_module, "stop_if_asked", asked)
    with pytest.raises(CancelledError):
        plan("uct", game, seconds=3600)


def test_an_error_in_python_rules_comes_out_and_leaves_the_last_sound_decision(monkeypatch):
    world = Slow(monkeypatch, [1e-3] * 8)
    search = framework.make("planner", "uct").start(world, world.initial_state())
    sound, world.costs = search.run(20), []
    with pytest.raises(IndexError):
        search.run(20)
    assert search.decision() == sound
    with pytest.raises(UsageError, match="Start another"):
        search.run(20)


@every_planner
@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        ({"hidden": True}, "hides nothing"),
        ({"simultaneous": True}, "take turns"),
        ({"simulated": False}, "simulated"),
    ],
)
def test_worlds_that_cannot_be_searched_are_refused(name, fact, reason):
    with pytest.raises(UsageError, match=reason):
        plan(name, Graph({"start": (0, [Move((0,))])}, **fact))


@pytest.mark.parametrize(
    "option", [{"iterations": 0}, {"seconds": 0}, {"exploration": -1}, {"recommend": "best"}]
)
def test_bad_options_are_refused_by_name(option):
    with pytest.raises(UsageError, match=f"planner.{next(iter(option))}"):
        framework.make("planner", "anytime_sh", **option)


def test_a_search_by_hand_refuses_an_ended_game_and_an_empty_budget(game):
    planner = framework.make("planner", "uct")
    with pytest.raises(UsageError, match="over"):
        planner.start(game, played(game, *"1212121"))
    with pytest.raises(UsageError, match="above 0"):
        planner.start(game, game.initial_state()).run(iterations=0)
