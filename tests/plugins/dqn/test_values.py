import pytest
import torch
from torch.nn import functional

from framework.plugins.dqn.values import QNetwork, divergence_gradient, td_gradient, td_targets, vote


def target(reward, discount, values, mask, choosing=None):
    values = torch.tensor(values)
    choosing = values if choosing is None else torch.tensor(choosing)
    return td_targets(
        torch.tensor(reward), torch.tensor(discount), choosing, values, torch.tensor(mask)
    ).item()


def test_the_target_bootstraps_from_the_best_legal_action():
    assert target(1.0, 0.9, [5.0], [True]) == pytest.approx(5.5)
    assert target(0.0, 0.9, [-3.0, -2.0, 7.0], [True, True, False]) == pytest.approx(-1.8)
    assert target(0.0, 0.9, [-3.0, -2.0, 7.0], [True, True, False], choosing=[1.0, 0, 2]) == pytest.approx(
        -2.7
    )


def test_a_terminal_state_with_an_empty_mask_gives_the_reward():
    assert target(1.0, 0.0, [5.0, 6.0], [False, False]) == 1


@pytest.mark.parametrize("batch", [1, 7])
def test_copying_descends_the_divergence_over_legal_actions(batch):
    teacher = torch.tensor([0.75, 0.25, 0.0]).expand(batch, 3)
    logits = torch.tensor([2.0, 2.0, 1000.0]).repeat(batch, 1).requires_grad_()
    loss = functional.kl_div(logits[:, :2].log_softmax(-1), teacher[:, :2], reduction="batchmean")
    assert loss.item() == pytest.approx(0.1308, abs=1e-4)
    gradient = divergence_gradient(teacher, logits, torch.tensor([True, True, False]))
    torch.testing.assert_close(gradient, *torch.autograd.grad(loss, logits))


@pytest.mark.parametrize("dueling", [True, False])
def test_the_td_gradient_is_autograds_of_hubers_loss(dueling):
    network, generator = QNetwork(2, [3], 4, [], [5], dueling), torch.Generator().manual_seed(0)
    observations, targets = (
        torch.randn(2, 9, 3, generator=generator),
        torch.randn(2, 9, 1, generator=generator),
    )
    actions = torch.randint(4, (2, 9), generator=generator)
    values, backward = network.forward_and_back(observations)
    gradient = backward(td_gradient(values, actions, values.gather(-1, actions[..., None]) - targets))

    parts = [part.requires_grad_() for layer in network.body.layers() for part in layer]
    losses = functional.huber_loss(
        network(observations).gather(-1, actions[..., None]), targets, reduction="none"
    )
    expected = torch.autograd.grad(losses.mean((1, 2)).sum(), parts)
    torch.testing.assert_close(gradient, torch.cat([part.flatten(1) for part in expected], 1))


def test_the_product_vote_heeds_the_majority_where_mean_q_heeds_the_loudest():
    values = torch.tensor([[[30.0, 0, 1000]], [[0.0, 3, 1000]], [[0.0, 3, 1000]]])
    masks = torch.tensor([[True, True, False]])
    assert (vote(values, masks, "mean_q").argmax(), vote(values, masks, "product").argmax()) == (0, 1)
    assert vote(torch.tensor([[[0.0, 0, 1000]]] * 2), masks, "product")[0, :2].tolist() == [2.25, 2.25]
