import pytest
import torch

from framework.plugins.dqn.values import divergence, vote


@pytest.mark.parametrize("batch", [1, 7])
def test_the_divergence_is_summed_over_the_legal_actions(batch):
    teacher = torch.tensor([0.75, 0.25, 0.0]).expand(batch, 3)
    logits = torch.tensor([2.0, 2.0, 1000.0]).repeat(batch, 1).requires_grad_()
    losses = divergence(teacher, logits, torch.tensor([True, True, False]))
    assert losses.tolist() == pytest.approx([0.1308] * batch, abs=1e-4)
    losses.sum().backward()
    assert logits.grad[0].tolist() == pytest.approx([-0.25, 0.25, 0])


def test_the_product_vote_heeds_the_majority_where_mean_q_heeds_the_loudest():
    values = torch.tensor([[[30.0, 0, 1000]], [[0.0, 3, 1000]], [[0.0, 3, 1000]]])
    masks = torch.tensor([[True, True, False]])
    assert (vote(values, masks, "mean_q").argmax(), vote(values, masks, "product").argmax()) == (0, 1)
    assert vote(torch.tensor([[[0.0, 0, 1000]]] * 2), masks, "product")[0, :2].tolist() == [2.25, 2.25]
