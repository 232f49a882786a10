"""A robot that collects goals and avoids hazards on any map."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .environment import Gridworld
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Gridworld"]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    return {"gridworld": f"{__name__}.environment:Gridworld"}
