import copy
from types import SimpleNamespace

import pytest
import torch
from torch.nn import functional

import framework
from framework import UsageError
from framework.plugins.dqn import Dqn, DqnModule, Transitions, value_of

from .conftest import BRIEF, GRID, same_weights
from .test_networks import plain


def target(reward, discount, values, mask, online=None):
    networks = {"online": lambda _: torch.tensor(online), "target": lambda _: torch.tensor(values)}
    module = SimpleNamespace(options=SimpleNamespace(double=bool(online)), **networks)
    batch = Transitions(*[None] * 4, reward, discount, None, torch.tensor(mask), None)
    return DqnModule.targets(module, batch).item()


def learner_of(module, **options):
    return type("Variant", (Dqn,), {"module": module})(**BRIEF | options)


def test_the_target_bootstraps_from_the_best_legal_action():
    assert target(1.0, 0.9, [5.0], [True]) == pytest.approx(5.5)
    assert target(0.0, 0.9, [-3.0, -2.0, 7.0], [True, True, False]) == pytest.approx(-1.8)
    assert target(0.0, 0.9, [-3.0, -2.0, 7.0], [True, True, False], online=[1.0, 0, 2]) == pytest.approx(-2.7)


def test_a_terminal_state_with_an_empty_mask_gives_the_reward():
    assert target(1.0, 0.0, [5.0, 6.0], [False, False]) == 1


@pytest.mark.parametrize(("double", "prioritised"), [(False, False), (True, False), (False, True)])
def test_each_member_learns_as_a_textbook_dqn_would_from_its_batches(run, double, prioritised):
    batches, start = [], []

    class Noting(DqnModule):
        def update(self, batch, targets):
            start.extend([] if start else [copy.deepcopy(self.online)])
            batches.append(Transitions(*(column.clone() for column in batch)))
            return super().update(batch, targets)

    options = {
        "members": 2,
        "dueling": False,
        "double": double,
        "averaging": None,
        "final_learning_rate": None,
    }
    options |= {"round_moves": 10, "round_updates": 4, "target_updates": 8, "prioritised": prioritised}
    trained = run(*GRID, learner=learner_of(Noting, **options, learning_rate=0.01, max_gradient_norm=0.05))
    assert len(batches) == 40
    assert any((batch.weights != 1 / 8).any() for batch in batches) == prioritised
    for member in range(2):
        online, rows = plain(start[0], member), torch.arange(8)
        adam = torch.optim.Adam(online.parameters(), 0.01)
        for count, both in enumerate(batches):
            batch = Transitions(*(column[member] for column in both))
            frozen = copy.deepcopy(online) if count % 8 == 0 else frozen  # noqa: F821
            choosing = (online if double else frozen)(batch.next_observations)
            best = choosing.masked_fill(~batch.next_masks, -torch.inf).argmax(1)
            targets = batch.rewards + batch.discounts * frozen(batch.next_observations)[rows, best].detach()
            losses = functional.smooth_l1_loss(
                online(batch.observations)[rows, batch.actions], targets, reduction="none"
            )
            adam.zero_grad()
            (losses * 8 * batch.weights).mean().backward()
            torch.nn.utils.clip_grad_norm_(online.parameters(), 0.05)
            adam.step()
        ours = plain(trained.agent.network, member)
        torch.testing.assert_close(ours.state_dict(), online.state_dict(), atol=1e-4, rtol=1e-3)


def test_a_registered_subclass_trains_on_its_own_target_and_loss(run, install):
    class Constant(DqnModule):
        def targets(self, batch):
            return torch.full_like(batch.rewards, 2.0)

        def loss(self, batch, values, targets):
            self.log("value", value_of(batch.actions, values).mean())
            return (values - 1.5 * targets.unsqueeze(-1)).square().mean(-1)

    class ConstantDqn(Dqn):
        module = Constant

    install(learner={"constant": ConstantDqn})
    options = (f"learner.{name}={value}" for name, value in BRIEF.items())
    result = run(*GRID, "learner=constant", *options, "learner.learning_rate=0.05")
    assert result.history[-1]["value"] == pytest.approx(3, abs=0.1)
    assert same_weights(result, run(f"agent={result.folder}", "evaluator.episodes=1"))


def test_a_loss_that_is_not_one_number_a_sample_is_explained(run):
    class Averaged(DqnModule):
        def loss(self, *given):
            return super().loss(*given).mean()

    with pytest.raises(UsageError, match=r"loss gives the shape \[\].*\[2, 8\]"):
        run(*GRID, learner=learner_of(Averaged, members=2))


def test_the_rate_falls_in_the_second_half_and_epsilon_in_its_share(run):
    class Watched(DqnModule):
        def on_before_optimizer_step(self, optimiser):
            rates.append(optimiser.param_groups[0]["lr"])

    rates = []
    schedules = {
        "learning_rate": 0.01,
        "final_learning_rate": 0.002,
        "epsilon": 0.1,
        "exploration_share": 0.5,
    }
    history = run(*GRID, learner=learner_of(Watched, **schedules)).history
    assert [rates[0], rates[50], rates[75], rates[99]] == pytest.approx([0.01, 0.01, 0.006, 0.002], abs=2e-4)
    assert [row["epsilon"] for row in history] == pytest.approx([0.55, 0.1], abs=0.01)
    assert {"return", "training_return", "loss", "td_error", "steps_per_second"} <= history[-1].keys()


def test_every_member_gets_every_update(run, modules):
    run(*GRID, learner=learner_of(DqnModule, members=5, worlds=10, steps=1000))
    (module,) = modules
    assert {state["step"].item() for state in module.trainer.optimizers[0].state.values()} == {100}
    assert len({member.sum().item() for member in module.online.layers[0].weight}) == 5


def test_the_agent_is_an_exponential_average_of_the_weights(run):
    class Noting(DqnModule):
        def update(self, batch, targets):
            result = super().update(batch, targets)
            biases.append(self.online.layers[0].bias.detach().clone())
            return result

    biases = []
    agent = run(*GRID, learner=learner_of(Noting, averaging=16, steps=2400, learning_rate=0.01)).agent
    expected = sum(bias / 2**age for age, bias in enumerate(reversed(biases[::8]), 1))
    torch.testing.assert_close(agent.network.layers[0].bias, expected)
    assert not torch.allclose(expected, biases[-1])


def test_mixed_precision_trains_every_layer(run, modules):
    learner = framework.make("learner", "dqn", **BRIEF, precision="bf16-mixed")
    run(*GRID, learner=learner)
    assert all(parameter.grad.any() for parameter in modules[0].online.parameters())
