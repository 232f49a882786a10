import signal
from functools import cache
from itertools import count

import pytest
import torch

import framework
from framework import UsageError
from framework.plugins.alphazero import AlphaZero, AlphaZeroModule
from framework.plugins.alphazero.muon import Muon
from framework.plugins.alphazero.strength import score_against_uct

SHORT = (
    "learner=alphazero",
    "learner.games=24",
    "learner.worlds=8",
    "learner.replay_size=5000",
    "learner.batch_size=16",
    "learner.self_play.iterations=4",
    "learner.play.iterations=8",
    "learner.curve_points=2",
    "learner.curve_games=4",
    "learner.curve_opponents=[10]",
    "evaluator.games=4",
)
TINY = (*SHORT, "learner.channels=8", "learner.blocks=1")
NOUGHTS = ("env=tic_tac_toe", *TINY)
SPARSE = ("env=tic_tac_toe", *SHORT)
either_network = pytest.mark.parametrize("job", [NOUGHTS, SPARSE], ids=["residual", "sparse"])


def lines_lost(search, game):
    """How many of all the opponent's lines of play beat the search, in either seat."""

    @cache
    def lost(state, seat):
        if game.is_over(state):
            return int(state.returns[seat] < 0)
        actions = [search.plan(game, state).action] if state.mover == seat else game.legal_actions(state)
        return sum(lost(game.step(state, action), seat) for action in actions)

    return lost(game.initial_state(), 0) + lost(game.initial_state(), 1)


def same_weights(one, other):
    pairs = zip(one.agent.network.parameters(), other.agent.network.parameters(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


def curves(result):
    return [{name: row[name] for name in row.keys() - {"steps_per_second"}} for row in result.history]


@pytest.fixture
def stop_at_slice(monkeypatch):
    def stop_at_slice(number):
        train_slice, slices = AlphaZeroModule.train_slice, iter(range(10**6))

        def counted(self):
            if next(slices) == number:
                signal.raise_signal(signal.SIGINT)
            train_slice(self)

        monkeypatch.setattr(AlphaZeroModule, "train_slice", counted)

    return stop_at_slice


def test_a_residual_network_trained_on_tic_tac_toe_never_loses_and_untrained_it_does(run):
    game = framework.make("env", "tic_tac_toe")
    job = ("env=tic_tac_toe", "learner=alphazero", "learner.network=residual", "evaluator.games=2")
    trained, untrained = run(*job, "learner.curve_points=0"), run(*job, "learner.games=0")
    assert not any(lines_lost(trained.agent.search.with_iterations(few), game) for few in (1, 2, 4, 8))
    assert lines_lost(untrained.agent.search.with_iterations(8), game) > 0


def test_a_short_self_play_teaches_the_sparse_network_most_of_tic_tac_toe(run):
    game, job = (
        framework.make("env", "tic_tac_toe"),
        ("env=tic_tac_toe", "learner=alphazero", "evaluator.games=2"),
    )
    trained, untrained = (
        lines_lost(
            run(*job, f"learner.games={games}", "learner.curve_points=0").agent.search.with_iterations(1),
            game,
        )
        for games in (4000, 0)
    )
    assert 5 * trained < untrained


@either_network
def test_a_saved_agent_plays_as_it_did_in_any_seat_and_under_either_search(run, job):
    trained = run(*job, "+planner@opponent=uct", "opponent.iterations=20")
    assert [row["step"] >= 12 and "score_against_uct_10_low" in row for row in trained.history] == [True] * 2
    again = run(
        f"agent={trained.folder}", "+planner@opponent=uct", "opponent.iterations=20", "evaluator.games=4"
    )
    assert again.metrics["score"] == trained.metrics["score"]
    assert same_weights(again, trained)

    job = (
        "env=tic_tac_toe",
        f"planner.network={trained.folder}",
        "planner.iterations=8",
        "evaluator.games=8",
    )
    own = trained.agent.search.options
    same = f"planner.exploration={own.exploration}", f"planner.solver={own.solver is not False}"
    assert run(*job, "planner=puct", *same, f"opponent={trained.folder}").metrics["score"] == 0.5
    assert run(*job, "planner=gumbel", "planner.playout_share=0.5").metrics["games"] == 8

    entrants = f"evaluator.entrants.saved={trained.folder}"
    assert run(
        "env=tic_tac_toe", "planner=uct", "evaluator=tournament", entrants, "evaluator.games=2"
    ).metrics


def test_a_saved_agent_refuses_another_board_and_a_damaged_file(run, capsys):
    folder = run(*NOUGHTS, "learner.games=0").folder
    run(f"agent={folder}", "env.k=2", "evaluator.games=2")
    assert capsys.readouterr().err.count("other rules, so it may play badly. It had env.k=3") == 1
    with pytest.raises(UsageError, match="keeps its options"):
        run(f"agent={folder}", "agent.iterations=5")
    with pytest.raises(UsageError, match=r"another board. It had env.rows=3"):
        run(f"agent={folder}", "env.rows=4")
    with pytest.raises(UsageError, match="trained on tic_tac_toe, not on hex"):
        run("env=hex", "planner=puct", f"planner.network={folder}")
    (file,) = folder.rglob("network.pt")
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(UsageError, match="damaged"):
        run(f"agent={folder}")


@either_network
def test_the_strength_curve_does_not_disturb_training_and_the_seed_does(run, job):
    plain = run(*job)
    assert same_weights(plain, run(*job, "learner.curve_points=5"))
    assert not same_weights(plain, run(*job, "seed=1"))


def test_compiled_self_play_is_the_same_on_any_number_of_cores_and_after_a_resume(
    run, stop_at_slice, tmp_path
):
    job = (*SPARSE, "learner.games=100", "learner.worlds=20", "learner.replay_size=300")
    unbroken = run(*job, "workers=1")
    assert unbroken.agent.network.design["network"]["name"] == "sparse"
    assert same_weights(unbroken, run(*job, "workers=3"))
    stop_at_slice(2)
    with pytest.raises(KeyboardInterrupt):
        run(*job, "workers=2")
    resumed = framework.run(f"resume={tmp_path / 'run2'}")
    assert same_weights(unbroken, resumed)
    assert curves(resumed) == curves(unbroken)


def test_the_error_rate_on_test_positions_joins_the_curve(run, tmp_path):
    (file := tmp_path / "wins.csv").write_text("moves,best\na1 b1 a2 b2,a3\na1 b2 a2,a3\n")
    history = run(*SPARSE, f"learner.curve_file={file}", "learner.curve_simulations=500").history
    assert [row["error_rate"] for row in history] == [0, 0]


def test_any_module_can_be_the_network_and_a_subclass_replaces_the_loss(run):
    class PolicyOnly(AlphaZeroModule):
        def loss(self, observations, policies, targets):
            self.log("positions", len(targets))
            return -(policies.clamp(min=0) * self.network(observations)[0].log_softmax(1)).mean()

    class Imitator(AlphaZero):
        module = PolicyOnly

    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(27, 10))
    learner = Imitator(network=network, games=8, batch_size=16, weight_decay=0, curve_opponents=[])
    result = run("evaluator.games=2", env="tic_tac_toe", learner=learner)
    moved = (result.agent.network.body[1].weight != network[1].weight).any(1)
    assert moved.tolist() == [True] * 9 + [False]
    assert result.history[-1]["positions"] == 16


@pytest.mark.parametrize("search", ["gumbel", "puct"])
def test_a_stopped_and_resumed_run_equals_an_unbroken_one(run, stop_at_slice, tmp_path, search):
    job = (*NOUGHTS, f"learner.self_play.name={search}", "learner.replay_size=50")
    unbroken = run(*job)
    stop_at_slice(17)
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    assert same_weights(unbroken, resumed)
    assert curves(resumed) == curves(unbroken)


@pytest.mark.parametrize("point", [1, 2])
def test_a_stop_does_not_wait_for_the_curve_and_loses_no_point(run, monkeypatch, tmp_path, point):
    unbroken, calls = run(*NOUGHTS), count(1)

    def stopped(*arguments):
        if next(calls) != point:
            return score_against_uct(*arguments)
        signal.raise_signal(signal.SIGTERM)
        score_against_uct(*arguments)
        pytest.fail("The games went on.")

    monkeypatch.setattr("framework.plugins.alphazero.module.score_against_uct", stopped)
    with pytest.raises(KeyboardInterrupt):
        run(*NOUGHTS)
    assert curves(framework.run(f"resume={tmp_path / 'run1'}")) == curves(unbroken)


def test_a_second_sigterm_saves_no_half_made_update(run, monkeypatch, tmp_path):
    unbroken, step, calls = run(*NOUGHTS), Muon.step, count()

    def stopped_twice(*arguments):
        step(*arguments)
        if next(calls) == 20:
            signal.raise_signal(signal.SIGTERM)
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Muon, "step", stopped_twice)
    with pytest.raises(KeyboardInterrupt):
        run(*NOUGHTS, "checkpoint_seconds=0")
    assert same_weights(unbroken, framework.run(f"resume={tmp_path / 'run1'}"))


def test_a_game_in_plain_python_with_a_flat_observation_trains_and_resumes(run, stop_at_slice, tmp_path):
    stop_at_slice(3)
    with pytest.raises(KeyboardInterrupt):
        run("env=open_spiel", "env.id=nim", *TINY)
    assert len(framework.run(f"resume={tmp_path / 'run0'}").history) == 2


@either_network
def test_mixed_precision_learns_too(run, job):
    job = (*job, "learner.games=100", "learner.curve_opponents=[]", "+learner.trainer.precision=bf16-mixed")
    first, last = run(*job).history
    assert last["policy_loss"] < first["policy_loss"]


@pytest.mark.parametrize("network", ["learner.channels=16", "learner.network=sparse"])
def test_records_alone_teach_the_network_to_play(run, network):
    teachers = ("planner=uct", "+planner@opponent=uct", "evaluator.games=200", "evaluator.openings=2")
    records = run("env=tic_tac_toe", *teachers).folder
    job = (
        *SPARSE,
        "learner.games=0",
        network,
        "learner.play.iterations=1",
        "evaluator.games=200",
    )
    pupil, untaught = run(*job, f"learner.records={records}"), run(*job)
    assert pupil.metrics["score_low"] > max(0.8, untaught.metrics["score_high"])


def test_training_from_records_resumes_unless_they_have_changed(run, stop_at_slice, tmp_path):
    records = run("env=tic_tac_toe", "planner=random", "evaluator.games=10").folder / "games.jsonl"
    job, whole = (*NOUGHTS, f"learner.records={records}"), records.read_text()
    unbroken = run(*job)
    stop_at_slice(13)
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    records.write_text("".join(whole.splitlines(keepends=True)[:-1]))
    with pytest.raises(UsageError, match="have changed"):
        framework.run(f"resume={tmp_path / 'run2'}")
    records.write_text(whole)
    assert same_weights(unbroken, framework.run(f"resume={tmp_path / 'run2'}"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("env=gridworld", "two players"),
        ("learner.self_play.name=uct", "Choose gumbel or puct"),
        ("learner.self_play=puct", "Write learner.self_play.name=puct"),
        ("learner.network=sparse", "select the residual network"),
        ("learner.curve_file=nothing.csv", "nothing.csv"),
        ("+learner.self_play.seconds=1", "no clock"),
        ("+learner.play.iteratoins=1", "learner.play.iteratoins"),
        ("learner.replay_size=1e9", "Lower learner.replay_size"),
        ("learner.replay_size=2", "at least learner.worlds"),
        ("learner.records=nowhere", "nowhere"),
    ],
)
def test_what_cannot_train_is_explained_before_any_work(run, tmp_path, override, message):
    with pytest.raises(UsageError, match=message):
        run(*NOUGHTS, override)
    assert not (tmp_path / "run0").exists()
