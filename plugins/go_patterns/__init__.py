"""Go knowledge for the tree search: the playout part `go_patterns`. See docs/go.md."""

from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .part import GoPatterns
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["GoPatterns"]


@hookimpl
def playout_playout_policies() -> dict[str, Factory]:
    return {"go_patterns": f"{__name__}.part:GoPatterns"}
