import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
import torch

import framework
from framework import UsageError
from framework.compiled import Batch
from framework.plugins.dqn.replay import ReplayBuffer
from framework.plugins.neural.files import TORCH
from tests.conftest import ROOT

from .conftest import SMALL, TINY, WORLD, curves, same_weights


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    options = (
        "steps=2e5",
        "worlds=128",
        "hidden=[64]",
        "batch_size=64",
        "learning_rate=3e-3",
        "target_updates=50",
    )
    folder = tmp_path_factory.mktemp("teacher") / "run"
    learner = ("learner=dqn_ensemble", *(f"learner.{option}" for option in options))
    return framework.run(
        *WORLD, *learner, "evaluator.episodes=200", "wandb.mode=disabled", f"hydra.run.dir={folder}"
    )


def test_the_ensemble_learns_to_explore(run, teacher):
    chance = run(*WORLD, "planner=random").metrics["coverage"]
    assert teacher.metrics["coverage"] > 0.75 > 2 * chance - 0.1
    assert len(teacher.history) == 10


def test_a_saved_agent_plays_as_it_did_and_loads_without_pickles(run, teacher):
    assert run(f"agent={teacher.folder}", "evaluator.episodes=200").metrics == teacher.metrics
    assert torch.load(teacher.folder / "agent/network.pt", weights_only=True)["format"] == 2
    assert run("env=maze", f"agent={teacher.folder}", "evaluator.episodes=2").metrics["length"] > 686
    with pytest.raises(UsageError, match=r"env\.observation=gains"):
        run("env=maze", "env.observation=window", f"agent={teacher.folder}")


def test_plan_and_act_agree(teacher):
    maze = framework.make("env", "maze", move_limit=10)
    batch = Batch(maze, range(8))
    while batch.running.all():
        actions = teacher.agent.act(batch, 0)
        assert [teacher.agent.plan(maze, batch.state(slot)).action for slot in range(8)] == actions.tolist()
        batch.step(actions)
    assert batch.moves.min() == 10


@pytest.mark.parametrize("td", [True, False])
def test_a_student_soon_plays_nearly_as_well_as_its_teacher(run, teacher, td):
    options = ("steps=4e4", "worlds=64", "hidden=[64]", "warmup_steps=1000", "learning_rate=3e-3", f"td={td}")
    learner = (
        "learner=distill",
        f"learner.teacher={teacher.folder}",
        *(f"learner.{option}" for option in options),
    )
    student = run(*WORLD, *learner, "evaluator.episodes=200")
    assert student.agent.network.members == 1
    assert student.metrics["coverage"] > teacher.metrics["coverage"] - 0.05


def test_the_learning_curve_does_not_disturb_training_and_the_seed_does(run):
    usual = run(*TINY)
    assert same_weights(usual, run(*TINY, "learner.curve_points=8"))
    assert not same_weights(usual, run(*TINY, "seed=1"))


@pytest.mark.parametrize(
    "options",
    [
        ("learner.precision=bf16-mixed",),
        ("env.observation=window", "learner.channels=[4,4]"),
        ("env.observation=window", "learner.channels=[4]", "learner.precision=bf16-mixed"),
        ("learner.double=false", "learner.round_moves=4", "learner.round_updates=4"),
        ("learner.voting=product", "learner.dueling=false", "learner.max_gradient_norm=0.01"),
        ("learner.steps=1", "learner.hidden=[]"),
    ],
)
def test_each_kind_of_network_trains_and_opens_again(run, options):
    result = run(*TINY, *options)
    assert result.history[-1]["td_error"] > 0
    assert run(f"agent={result.folder}", "evaluator.episodes=20").metrics == result.metrics


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("learner.channels=[4]",), "Convolutions need planes"),
        (("learner.replay_size=1e9", "learner.steps=1e9"), "Lower learner.replay_size"),
        (("env.size=256", "learner.worlds=65536"), "Lower learner.worlds"),
        (("env.observation=window", "learner.channels=[8192,8192,8192]"), "Lower learner.hidden, channels"),
        (("learner.learning_rate=1e30",), "diverged"),
        (("env.size=2", "env.wall_density=0.99999"), "over before their first move"),
        (
            ("learner.accelerator=" + ("cuda" if torch.backends.mps.is_available() else "mps"),),
            "This machine has no",
        ),
    ],
)
def test_what_cannot_train_is_explained(run, options, message):
    with pytest.raises(UsageError, match=message):
        run(*TINY, *options)


def test_stuck_moves_go_to_their_own_memory_which_fills_a_fifth_of_each_batch(run, modules, monkeypatch):
    added, extend = Counter(), ReplayBuffer.extend

    def counting(replay, chosen, *move):
        added[replay] += chosen.sum()
        extend(replay, chosen, *move)

    monkeypatch.setattr(ReplayBuffer, "extend", counting)
    run(*TINY, "learner.stuck_memory=true", "learner.batch_size=20", "learner.replay_size=1e4")
    collector = modules[0].collector
    moves = added[collector.replay], added[collector.stuck_replay]
    assert sum(moves) == 4000
    assert min(moves) > 0
    collector.stuck_replay.memory.observations[:] = 99
    batch = collector.replay.new_batch(4, 20)
    collector.sample(batch)
    assert (batch.observations[..., 0] == 99).sum(1).tolist() == [4] * 4


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_and_resumed_run_equals_an_unbroken_one(run, signal_at_slice, tmp_path, number):
    job = (*TINY, "learner.stuck_memory=true")
    unbroken = run(*job)
    signal_at_slice(3, number)
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    assert torch.load(tmp_path / "run1/checkpoints/learner.pt", weights_only=True)["parameters"]
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    assert same_weights(unbroken, resumed)
    assert (resumed.metrics, curves(resumed)) == (unbroken.metrics, curves(unbroken))
    assert len((resumed.folder / "metrics.jsonl").read_text().splitlines()) == len(unbroken.history) + 1
    with pytest.raises(UsageError, match="has finished"):
        framework.run(f"resume={resumed.folder}")


def test_a_student_resumes_without_training_its_teacher_again(run, signal_at_slice, tmp_path, monkeypatch):
    monkeypatch.setattr("framework.running.checkpoints.WORTH_SAVING_SECONDS", 0)
    options = [f"learner.{seat}{option}" for seat in ("", "teacher.") for option in SMALL]
    job = (*WORLD, "learner=distill", *options)
    unbroken = run(*job)
    signal_at_slice(7)  # the teacher takes five
    with pytest.raises(KeyboardInterrupt):
        run(*job)
    signal_at_slice(4)  # three remain
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    assert same_weights(unbroken, resumed)
    assert curves(resumed) == curves(unbroken)
    assert run(f"agent={resumed.folder / 'seats/teacher'}").agent.network.members == 4


def test_a_killed_process_carries_on_in_another(run, command, tmp_path):
    job = (*TINY, "learner.steps=16000", "checkpoint_seconds=0", "wandb.mode=disabled")
    arguments = [sys.executable, "-m", "framework", *job, "hydra.run.dir=killed"]
    with subprocess.Popen(arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}) as process:
        while process.poll() is None and not (tmp_path / "killed/checkpoints/learner.pt").exists():
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed/agent").exists()
    assert command("resume=killed").returncode == 0
    assert same_weights(run(*job), run(f"agent={tmp_path / 'killed'}"))


def test_a_full_disk_leaves_the_last_checkpoint_whole(run, tmp_path, monkeypatch):
    class NearlyFull:
        def __init__(self, file):
            self.file, self.flush = file, file.flush

        def write(self, data):
            if self.file.tell() > 1000:
                raise OSError(28, "No space left on device")
            return self.file.write(data)

    def dump(content, file):
        if (tmp_path / "run0/checkpoints/learner.pt").exists():
            file = NearlyFull(file)
        TORCH.dump(content, file)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("framework.plugins.neural.loop.TORCH", TORCH._replace(dump=dump))
        run(*TINY, "checkpoint_seconds=0")
    assert [path.name for path in (tmp_path / "run0/checkpoints").iterdir()] == ["learner.pt"]
    assert same_weights(framework.run(f"resume={tmp_path / 'run0'}"), run(*TINY))


def test_a_damaged_or_mismatched_checkpoint_is_explained(run, signal_at_slice, tmp_path):
    signal_at_slice(2)
    with pytest.raises(KeyboardInterrupt):
        run(*TINY)
    folder = tmp_path / "run0"
    checkpoint, config = folder / "checkpoints/learner.pt", folder / "config.yaml"
    whole, curve = checkpoint.read_bytes(), (folder / "metrics.jsonl").read_text()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + b"flipped!" + whole[middle + 8 :]):
        checkpoint.write_bytes(damaged)
        with pytest.raises(UsageError, match=r"learner\.pt is damaged"):
            framework.run(f"resume={folder}")
    checkpoint.write_bytes(whole)
    with pytest.raises(UsageError, match=r"drop learner\.steps"):
        framework.run(f"resume={folder}", "learner.steps=10")
    config.write_text(config.read_text().replace("n_step: 3", "n_step: 2"))
    with pytest.raises(UsageError, match=r"learner\.n_step in config\.yaml was 3"):
        framework.run(f"resume={folder}")
    with pytest.raises(UsageError, match="made with another learner"):
        framework.run(f"resume={folder}", "accept_changes=true")
    assert (folder / "metrics.jsonl").read_text() == curve


def test_training_in_an_outside_environment_resumes_bit_for_bit(run, signal_at_slice, tmp_path):
    job = ("env=gymnasium", "learner=dqn", "evaluator.episodes=2", *(f"learner.{option}" for option in SMALL))
    unbroken = run(*job, "learner.curve_episodes=2")
    signal_at_slice(2)
    with pytest.raises(KeyboardInterrupt):
        run(*job, "learner.curve_episodes=2")
    resumed = framework.run(f"resume={tmp_path / 'run1'}")
    assert same_weights(unbroken, resumed) and curves(unbroken) == curves(resumed)


def test_dqn_finds_the_gridworlds_best_path(run):
    result = run("env=gridworld", "learner=dqn", "learner.steps=4e4")
    assert result.metrics["return"] == pytest.approx(0.96)


def test_on_acrobot_the_greedy_agent_swings_up_as_the_training_episodes_do(run):
    brief = ("learner.steps=4e4", "learner.hidden=[64,64]", "learner.curve_points=4", "evaluator.episodes=5")
    result = run("env=gymnasium", "env.id=Acrobot-v1", "learner=dqn", "learner.curve_episodes=1", *brief)
    assert min(result.metrics["return"], result.history[-1]["training_return"]) > -200
