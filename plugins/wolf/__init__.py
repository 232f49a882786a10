"""Policy hill-climbing, plain and with the Win or Learn Fast rule."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .learners import Phc, WolfPhc
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Phc", "WolfPhc"]


@hookimpl
def playout_learners() -> dict[str, Factory]:
    return {"phc": f"{__name__}.learners:Phc", "wolf_phc": f"{__name__}.learners:WolfPhc"}
