"""Action values: the network, the votes, and what training compares them with."""

from typing import Any

import torch
from torch import Tensor, nn

from .networks import Backward, Networks
from .options import Voting

# Low enough to lose every comparison and vanish in a softmax, but finite, so that an empty mask gives no NaN.
ILLEGAL = -1e30


class QNetwork(nn.Module):
    def __init__(
        self,
        members: int,
        shape: list[int],
        actions: int,
        channels: list[int],
        hidden: list[int],
        dueling: bool,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.design: dict[str, Any] = {
            "members": members,
            "shape": shape,
            "actions": actions,
            "channels": channels,
            "hidden": hidden,
            "dueling": dueling,
        }
        self.members, self.dueling = members, dueling
        self.body = Networks(members, shape, channels, hidden, actions + dueling, seed)

    def forward(self, observations: Tensor) -> Tensor:
        """[members, batch, flat observation] to [members, batch, actions]."""
        return self._values(self.body.forward(observations))

    def forward_and_back(self, observations: Tensor) -> tuple[Tensor, Backward]:
        outputs, backward = self.body.forward_and_back(observations)

        def through_the_head(upstream: Tensor) -> Tensor:
            if self.dueling:
                upstream = torch.cat(
                    [upstream.sum(-1, keepdim=True), upstream - upstream.mean(-1, keepdim=True)], -1
                )
            return backward(upstream)

        return self._values(outputs), through_the_head

    def _values(self, outputs: Tensor) -> Tensor:
        outputs = outputs.float()
        if not self.dueling:
            return outputs
        value, advantages = outputs[..., :1], outputs[..., 1:]
        return advantages + (value - advantages.mean(-1, keepdim=True))


def legal_only(values: Tensor, masks: Tensor) -> Tensor:
    return torch.where(masks, values, ILLEGAL)


def vote(values: Tensor, masks: Tensor, voting: Voting) -> Tensor:
    """[members, batch, actions] to a vote for each action; the largest wins."""
    if voting == "mean_q":
        return legal_only(values.mean(0), masks)
    return legal_only((1 + legal_only(values, masks).softmax(-1)).prod(0), masks)


def td_targets(
    rewards: Tensor, discounts: Tensor, choosing: Tensor, valuing: Tensor, masks: Tensor
) -> Tensor:
    """r + discount * Q(s', a'), where a' is the best legal action by `choosing` and Q is `valuing`."""
    best = legal_only(choosing, masks).argmax(-1, keepdim=True)
    return rewards + discounts * valuing.gather(-1, best).squeeze(-1)


def td_gradient(values: Tensor, actions: Tensor, errors: Tensor) -> Tensor:
    """The gradient of Huber's loss, averaged over the batch: each action's error, limited to 1."""
    return torch.zeros_like(values).scatter_(
        -1, actions.unsqueeze(-1), errors.clamp(-1, 1).div_(values.shape[-2])
    )


def divergence_gradient(teacher: Tensor, logits: Tensor, masks: Tensor) -> Tensor:
    """The gradient of KL(teacher || softmax of the legal logits), averaged over the batch."""
    return (legal_only(logits, masks).softmax(-1) - teacher) / logits.shape[-2]
