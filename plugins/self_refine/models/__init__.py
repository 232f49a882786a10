"""The back ends: a model on this machine, a server, or a script."""

from importlib.util import find_spec

from framework import UsageError

from ..options import SCRIPTED, ModelOptions
from .model import Model


def choose_model(options: ModelOptions) -> Model:
    """The back end that the options name. It loads and contacts nothing before its first request."""
    if options.server is not None:
        _require("openai")
        from .server import Server

        return Server(options)
    if options.model == SCRIPTED:
        from .scripted import Scripted

        return Scripted(options)
    _require("transformers")
    from .local import Local

    return Local(options)


def _require(library: str) -> None:
    if find_spec(library) is None:
        raise UsageError(
            f"This model needs {library}, which is not installed. "
            "Install Playout with its self_refine extra, as in: pip install '.[self_refine]'"
        )
