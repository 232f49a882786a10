import pytest
import torch

import framework
from framework import UsageError
from framework.plugins.ppo import Ppo, PpoModule

CARTPOLE = ("env=gymnasium", "env.id=CartPole-v1")
TINY = ("learner.steps=64", "learner.worlds=4", "learner.round_moves=8", "learner.curve_points=0")


def test_with_its_defaults_it_balances_the_pole_and_its_saved_agent_plays_alike(run):
    trained = run(*CARTPOLE, "learner=ppo", "learner.curve_points=1", "evaluator.episodes=8")
    assert trained.metrics["return"] >= 475
    assert trained.history[0].keys() >= {"return", "training_return", "loss", "entropy", "steps_per_second"}
    assert run(f"agent={trained.folder}", "evaluator.episodes=8").metrics == trained.metrics
    env = framework.make("env", "gymnasium")
    decision = trained.agent.plan(env, env.initial_state())
    assert 80 < decision.value < 340  # 1 / (1 - discount) is 333
    assert sum(decision.policy.values()) == pytest.approx(1)


def test_a_subclass_replaces_the_loss(run):
    class Idle(PpoModule):
        def loss(self, batch):
            self.log("rows", len(batch.actions))
            return 0 * super().loss(batch)

    class IdlePpo(Ppo):
        module = Idle

    job = (*CARTPOLE, *TINY[:3], "learner.curve_points=1", "evaluator.episodes=1")
    idle, plain = run(*job, learner=IdlePpo()), run(*job, "learner=ppo")
    assert idle.history[0]["rows"] == 32
    biases = [own.agent.network.model.body.critic[-1].bias.item() for own in (idle, plain)]
    assert biases[0] == 0 != biases[1]


def test_the_clipped_objective_has_no_gradient_beyond_the_clip():
    class Options:
        options = framework.make("learner", "ppo").options

    ratios = torch.tensor([1.5, 1.5, 0.5, 0.5], requires_grad=True)
    PpoModule.policy_loss(Options, ratios, torch.tensor([1.0, -1, 1, -1])).backward()
    assert (4 * ratios.grad).tolist() == [0, 1, -1, 0]


def test_it_trains_on_planes_with_masks_shaping_and_mirror_images(run):
    maze = ("env=maze", "env.size=8", "env.move_limit=20", "env.observation=window", "evaluator.episodes=2")
    assert run(*maze, "learner=ppo", *TINY, "learner.channels=[4]").metrics["coverage"] > 0


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (("env=tic_tac_toe",), "one player"),
        ((*CARTPOLE, "learner.channels=[4]"), "Convolutions need planes"),
        (
            (*CARTPOLE, "learner.worlds=65536", "learner.round_moves=1e5"),
            "Lower learner.worlds or round_moves",
        ),
        ((*CARTPOLE, *TINY, "learner.keep_best=true"), "chosen on the curve"),
        ((*CARTPOLE, *TINY, "learner.learning_rate=1e30"), "diverged"),
    ],
)
def test_what_cannot_train_is_explained(run, overrides, message):
    with pytest.raises(UsageError, match=message):
        run("learner=ppo", *overrides)
