"""A running average of a network's weights, which is the agent that is measured and saved.

Where the actions' values lie close together, the noise of the last few updates decides between them. In
training that noise changes at every move and shakes the agent loose. Frozen, it can hold the agent in a loop.
"""

from typing import Any

from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

INTERVAL = 8  # updates between two looks at the network, since a look costs a third of a small update
EARLY_SHARE = 0.1  # of the updates so far. The average reaches no further back, so a short run does not lag.


def running_average(network: nn.Module, span: int) -> AveragedModel:
    """An exponential average over about `span` updates, if it is given the network once an `INTERVAL`."""

    def blend(averages: Any, latest: Any, looks: Any) -> None:
        reach = min(span / INTERVAL, EARLY_SHARE * int(looks))
        get_ema_multi_avg_fn(decay=1 - 1 / max(1, reach))(averages, latest, looks)

    return AveragedModel(network, multi_avg_fn=blend).requires_grad_(False)
