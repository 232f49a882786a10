"""Any environment and any agent, played in the browser."""

from typing import TYPE_CHECKING

from framework import hookimpl, lazy_exports

if TYPE_CHECKING:
    from .command import serve
    from .server import Server
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Server", "serve"]


@hookimpl
def playout_commands() -> dict[str, str]:
    return {"play": f"{__name__}.command:main"}
