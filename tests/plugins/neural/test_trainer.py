from collections import Counter

import pytest
import torch
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import EarlyStopping

import framework
from framework import UsageError
from framework.plugins.ppo import Ppo, PpoModule


class Counting(Callback):
    def __init__(self):
        self.calls = Counter()

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.calls["steps"] += 1
        self.log("steps_so_far", self.calls["steps"])

    def on_train_batch_end(self, *_):
        self.calls["slices"] += 1

    def on_train_epoch_end(self, trainer, module):
        self.calls["epochs"] += "return" in trainer.callback_metrics


def weights(result):
    return torch.cat([own.flatten() for own in result.agent.network.parameters()])


def test_a_callback_sees_every_step_slice_and_point_and_changes_nothing(train):
    watched = train(trainer={"callbacks": [counting := Counting()]})
    assert counting.calls == {"steps": 6, "slices": 6, "epochs": 3}
    assert [row["steps_so_far"] for row in watched.history] == [1.5, 3.5, 5.5]
    assert watched.config["learner"]["trainer"] == {"callbacks": [{"object": "Counting"}]}
    assert torch.equal(weights(watched), weights(train()))


def test_a_callback_outlives_overrides_of_its_learners_options(train):
    train(
        "learner.steps=64", "learner.trainer.detect_anomaly=true", trainer={"callbacks": [own := Counting()]}
    )
    assert own.calls["steps"] == 2


def test_lightnings_own_callbacks_work_by_name(train):
    stopping = "{_target_:EarlyStopping,monitor:return,mode:max,stopping_threshold:0}"
    result = train(f"learner.trainer.callbacks=[{stopping},LearningRateMonitor,ModelCheckpoint]")
    assert [row["step"] for row in result.history] == [64]
    assert 0 < result.history[0]["lr-Adam"] <= result.config["learner"]["learning_rate"]
    assert len(list((result.folder / "lightning").rglob("*.ckpt"))) == 1


def test_the_profile_and_the_precision_reach_lightning_and_nothing_stays_changed(train):
    types = set()

    class Noting(PpoModule):
        def on_after_backward(self):
            types.add((torch.ones(1, 1) @ torch.ones(1, 1)).dtype)

    class NotingPpo(Ppo):
        module = Noting

    train(kind=NotingPpo, trainer={"precision": "bf16-mixed", "deterministic": True})
    assert types == {torch.bfloat16}
    assert not torch.are_deterministic_algorithms_enabled()
    profile = (train("learner.trainer.profiler=simple").folder / "lightning/fit-profile.txt").read_text()
    assert all(section in profile for section in ("play", "curve", "backward"))


@pytest.mark.parametrize(
    ("trainer", "message"),
    [
        ({"profilr": "simple"}, "Unknown key learner.trainer.profilr. Did you mean profiler"),
        ({"profiler": "fast"}, "Choose from simple"),
        ({"devices": 2}, "one device"),
        ({"devices": [0, 1]}, "one device"),
        ({"devices": -1}, "one device"),
        ({"strategy": "ddp"}, "one device"),
        ({"gradient_clip_val": 1}, "learner.max_gradient_norm"),
        ({"max_epochs": 3}, "learner.steps"),
        ({"precision": "64-true"}, "learner.trainer.precision"),
        ({"max_time": "soon"}, "Lightning refuses"),
        ({"callbacks": ["EarlyStoping"]}, "EarlyStoping cannot be made"),
        ({"callbacks": ["EarlyStopping"]}, "monitor"),
        ({"callbacks": ["os.getcwd"]}, "is no Callback"),
        ({"callbacks": [Counting]}, "Make an object of it"),
        ({"callbacks": [{"monitor": "return"}]}, "Name a class"),
        ({"callbacks": [{"object": "Counting"}]}, "a Counting from Python"),
    ],
)
def test_what_the_trainer_cannot_do_is_refused(trainer, message):
    with pytest.raises(UsageError, match=message):
        framework.make("learner", "ppo", trainer=trainer).options.check_hardware()


def test_every_argument_of_the_trainer_is_taken_or_refused_with_its_reason():
    from inspect import signature

    from pytorch_lightning import Trainer

    from framework.plugins.neural.trainer_options import REFUSALS, TrainerOptions

    assert {*TrainerOptions.model_fields, *" ".join(REFUSALS.values()).split()} >= {
        *signature(Trainer).parameters
    }


def test_a_monitor_that_names_no_curve_is_explained(train):
    with pytest.raises(UsageError, match=r"watches retrun, which is no curve. Did you mean return"):
        train(trainer={"callbacks": {"_target_": "EarlyStopping", "monitor": "retrun"}})


def test_early_stopping_starts_afresh_in_each_run(train):
    trainer = {"callbacks": EarlyStopping("return", min_delta=1000, patience=1)}
    assert [len(train(trainer=trainer).history) for _ in range(2)] == [2, 2]


def test_a_callback_that_could_not_be_stored_is_refused_before_training(train):
    class Keeping(Counting):
        def state_dict(self):
            return {"own": object()}

    with pytest.raises(UsageError, match="state_dict of Keeping cannot be stored"):
        train(trainer={"callbacks": (keeping := Keeping())})
    assert not keeping.calls


@pytest.mark.parametrize("name", ["LBFGS", "ReduceLROnPlateau"])
def test_what_cannot_take_a_plain_step_is_refused(train, name):
    class Odd(PpoModule):
        def configure_optimizers(self):
            optimiser = getattr(torch.optim, name, torch.optim.Adam)(self.parameters())
            return [optimiser], [torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser)]

    class OddPpo(Ppo):
        module = Odd

    with pytest.raises(UsageError, match=name):
        train(kind=OddPpo)
