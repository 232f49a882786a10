"""Games side by side, for an agent that decides many states at once."""

import threading

import numpy as np
import pytest

import framework
from framework import Decision, Planner
from framework.plugins.evaluators import Pairing, read_games
from framework.plugins.evaluators.matches.batches import batch_size
from tests.plugins.evaluators.matches.helpers import Pile, Undeclared, records, stopped, untimed

JOB = ("env=pile", "planner=rounding", "evaluator.games=20", "evaluator.batch=8")


class Rounding(Planner):
    """Its moves depend on the rest of its batch, as a network's rounding does."""

    def __init__(self, *options):
        super().__init__(*options)
        self.batches, self.threads = [], set()

    def decide(self, env, state, player, seed):
        legal = env.legal_actions(state)
        return Decision(legal[seed % len(legal)])

    def batched(self, env, size):
        def decide_many(states, seeds):
            self.batches.append(len(states))
            self.threads.add(threading.current_thread())
            return [self.decide(env, state, state.mover, sum(seeds)) for state in states]

        return decide_many


class Network:
    """Whole numbers, so that no batch rounds them."""

    def __init__(self, actions=7):
        self.actions, self.batches = actions, []

    def evaluate(self, observations):
        self.batches.append(len(observations))
        mixed = observations @ np.random.default_rng(0).integers(9, size=(observations.shape[1], 8)) % 16
        return mixed[:, : self.actions] / 8, mixed[:, 7] / 16 - 0.5

    def check(self, env):
        pass


@pytest.fixture(autouse=True)
def rounding(toys, install):
    install(planner={"rounding": Rounding})


def games_of(result):
    return [*map(untimed, records(result.folder))]


def test_both_seats_share_a_batch_and_workers_change_nothing(run):
    one, three = (run(*JOB, f"workers={workers}") for workers in (1, 3))
    assert games_of(one) == games_of(three) != games_of(run(*JOB, "evaluator.batch=1"))
    assert three.agent.batches[:4] == [4, 8, 8, 8]
    assert three.agent.threads == {threading.main_thread()}  # so never while the opponent's clock runs


def test_a_resume_plays_a_broken_batch_again_and_no_other(run):
    whole = run(*JOB)
    before = records(whole.folder)
    resumed = framework.run(stopped(whole, lambda lines: lines[:9] + lines[11:]))
    assert games_of(resumed) == [*map(untimed, before)]
    assert [game["number"] for game in records(whole.folder) if game not in before] == [9, 10]
    assert resumed.agent.batches[:2] == [4, 8] and len(resumed.agent.batches) < len(whole.agent.batches) / 2


def test_a_sequential_test_stops_at_the_same_game_within_a_batch(run):
    job = ("env=pile", "planner=rounding", "opponent=perfect", "evaluator.sprt=[0,100]", "evaluator.batch=50")
    one, three = (run(*job, f"workers={workers}") for workers in (1, 3))
    assert one.metrics["sprt"] == -1 and one.metrics["games"] == len(games_of(one)) == 66
    assert games_of(one) == games_of(three)


def test_an_opponent_that_may_remember_its_game_gets_one_at_a_time(run):
    assert not run(*JOB, "opponent=undeclared").agent.batches
    timed = framework.make("planner", "alpha_beta", seconds=0.01)
    assert batch_size(Pairing(Pile(), Rounding(), timed, seed=0), 8) == 1


def test_a_tournament_batches_the_pairings_that_allow_it(run):
    entrants = ("evaluator.entrants.a=greedy", "evaluator.entrants.b=undeclared")
    one, three = (run(*JOB, "evaluator=tournament", *entrants, f"workers={workers}") for workers in (1, 3))
    assert games_of(one) == games_of(three) and [game["number"] for game in games_of(one)] == [*range(60)]
    against_a = [game for game in games_of(one) if {*game["players"]} == {"rounding", "a"}]
    assert sum(one.agent.batches) == sum(game["decisions"][game["agent_seat"]] for game in against_a)


def test_a_batchs_time_is_shared_among_its_moves(run, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr("time.perf_counter", lambda: next(ticks))
    result = run(*JOB, "workers=1")
    spent = sum(game["seconds"][game["agent_seat"]] for game in records(result.folder))
    assert spent == pytest.approx(len(result.agent.batches))
    assert result.metrics["opponent_seconds_per_move"] == 1


@pytest.mark.parametrize(("name", "megabytes"), [("puct", 1000), ("gumbel", 1)])
def test_a_guided_search_plays_the_games_that_it_plays_alone_against_a_reused_tree(run, name, megabytes):
    env, network = framework.make("env", "connect_four"), Network()
    agent = framework.make("planner", name, iterations=20, megabytes=megabytes).guided_by(network, True)
    opponent = framework.make("planner", "grave", iterations=100)
    result = run("evaluator.games=24", "workers=2", env=env, planner=agent, opponent=opponent)
    assert (max(network.batches) == 24) if megabytes > 1 else (1 < max(network.batches) < 24)
    for game in read_games(result.folder / "games.jsonl"):
        assert Pairing(env, agent, opponent, seed=0).play(game.number)._replace(seconds=game.seconds) == game


def test_rules_in_python_are_searched_in_batches_as_they_are_alone():
    class Observed(Pile):
        observation_shape, win_lose_draw = (2,), True

        def observe(self, position, player):
            return np.array(position, np.float32)

    env = Observed(stones=9)
    planner = framework.make("planner", "puct", iterations=10).guided_by(Network(actions=3), True)
    start = env.initial_state()
    states = [start, *(env.step(start, action) for action in range(3))]
    assert planner.batched(env, 4)(states, range(4)) == [planner.plan(env, state) for state in states]


def test_a_games_own_copy_of_the_opponent_is_warmed_up_off_the_clock(run, install, monkeypatch):
    clock = [0.0]

    class Cold(Undeclared):
        calls = 0

        def decide(self, env, state, player, seed):
            self.calls += 1
            clock[0] += 1 if self.calls > 2 else 64
            return super().decide(env, state, player, seed)

        def for_games(self, env, count):
            return [Cold(self.options) for _ in range(min(count, 4))]

    install(planner={"cold": Cold})
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    result = run(*JOB, "opponent=cold", "workers=1")
    assert max(result.agent.batches) == 4 and result.metrics["opponent_seconds_per_move"] == 1


def test_a_search_by_the_clock_decides_alone_and_a_long_one_keeps_few_games():
    env = framework.make("env", "connect_four")
    assert framework.make("planner", "puct", seconds=0.02).guided_by(Network()).batched(env, 8) is None
    assert framework.make("planner", "puct").batched(env, 8) is None
    slow = framework.make("planner", "grave", iterations=None, seconds=1)
    assert len(slow.for_games(env, 128)) == 1
