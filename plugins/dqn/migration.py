"""Reads agents and checkpoints of format 1, in which all of a member's weights are one row of `body.flat`."""

from typing import Any

from torch import Tensor

from .networks import Ensemble


def migrate_agent(content: dict[str, Any]) -> None:
    network = Ensemble.build(**content["design"])
    content["parameters"] = _by_layer(content["parameters"]["body.flat"], network)


def migrate_checkpoint(saved: dict[str, Any], network: Ensemble) -> None:
    """Splits the weights of both networks, and Adam's moments in the same way."""
    saved["parameters"] = {
        f"{role}.{name}": part
        for role in ("online", "target")
        for name, part in _by_layer(saved["parameters"][f"{role}.body.flat"], network).items()
    }
    (adam,) = saved["optimisers"]
    names = list(network.state_dict())
    adam["param_groups"][0]["params"] = list(range(len(names)))
    if flat := adam["state"].get(0):  # there is none before the first update
        moments = {key: _by_layer(flat[key], network) for key in ("exp_avg", "exp_avg_sq")}
        adam["state"] = {
            index: {"step": flat["step"].clone()} | {key: parts[name] for key, parts in moments.items()}
            for index, name in enumerate(names)
        }
    # The counts began with the steps and the updates, in 8 bytes each. The others were for the curve.
    saved["arrays"]["counts"] = saved["arrays"]["counts"][:16]
    for replay in ("replay", "stuck"):
        if f"{replay}.notes" in saved["arrays"]:
            saved["arrays"][f"{replay}.soft_targets"] = saved["arrays"].pop(f"{replay}.notes")


def _by_layer(flat: Tensor, network: Ensemble) -> dict[str, Tensor]:
    """A row holds the weights and then the biases of each layer in turn."""
    shapes = {name: part.shape for name, part in network.state_dict().items()}
    parts = flat.split_with_sizes([shape[1:].numel() for shape in shapes.values()], dim=1)
    return {
        name: part.reshape(shape).contiguous()
        for (name, shape), part in zip(shapes.items(), parts, strict=True)
    }
