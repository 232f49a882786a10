"""What neural learners share: networks, the Lightning loop, episodes, curves, files. See docs/neural.md."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .agent import ILLEGAL, GreedyAgent, legal_only
    from .encoding import encoding_of
    from .episodes import Episodes
    from .episodic import EpisodicModule
    from .files import as_bytes, read_network, write_network
    from .learner import NeuralLearner
    from .loop import SlicedModule
    from .mlp import Mlp
    from .model import Model
    from .needs import NEEDS
    from .network import Network, Task
    from .options import EpisodicOptions, NeuralOptions, check_memory
    from .shaping import ShapedBatch, ShapesRewards
    from .upright import StandsUpright, Upright, View
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "ILLEGAL",
    "NEEDS",
    "Episodes",
    "EpisodicModule",
    "EpisodicOptions",
    "GreedyAgent",
    "Mlp",
    "Model",
    "Network",
    "NeuralLearner",
    "NeuralOptions",
    "ShapedBatch",
    "ShapesRewards",
    "SlicedModule",
    "StandsUpright",
    "Task",
    "Upright",
    "View",
    "as_bytes",
    "check_memory",
    "encoding_of",
    "legal_only",
    "read_network",
    "write_network",
]


@hookimpl
def playout_kinds() -> dict[str, str]:
    return {"network": "playout_networks"}


@hookimpl
def playout_networks() -> dict[str, Factory]:
    return {"mlp": f"{__name__}.mlp:Mlp"}
