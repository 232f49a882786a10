"""What is done with action values. The last axis is always that of the actions."""

from torch import Tensor
from torch.nn import functional

from ..neural import legal_only
from .options import Voting


def value_of(actions: Tensor, values: Tensor) -> Tensor:
    """The value of one action in each state: `actions` [...] and `values` [..., actions] give [...]."""
    return values.gather(-1, actions.unsqueeze(-1)).squeeze(-1)


def vote(values: Tensor, masks: Tensor, voting: Voting) -> Tensor:
    """[members, batch, actions] to a vote for each action; the largest wins."""
    if voting == "mean_q":
        return legal_only(values.mean(0), masks)
    return legal_only((1 + legal_only(values, masks).softmax(-1)).prod(0), masks)


def divergence(teacher: Tensor, logits: Tensor, masks: Tensor) -> Tensor:
    """KL(teacher || softmax of the legal logits) in each state."""
    return functional.kl_div(legal_only(logits, masks).log_softmax(-1), teacher, reduction="none").sum(-1)
