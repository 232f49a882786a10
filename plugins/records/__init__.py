"""Game records: read for training, and written as SGF after a match of Go."""

from typing import TYPE_CHECKING

from framework import Result, hookimpl, lazy_exports
from framework.registry import registry

from .go import PlaysGo

if TYPE_CHECKING:
    from .handicap import fixed_handicap, most_fixed_handicap
    from .outcome import recorded_komi
    from .reading import RecordedGame, read_records
    from .remarks import Remark
    from .sgf import ILLEGAL, Edit, SgfGame, describe_lead, first_game
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "ILLEGAL",
    "Edit",
    "PlaysGo",
    "RecordedGame",
    "Remark",
    "SgfGame",
    "describe_lead",
    "first_game",
    "fixed_handicap",
    "most_fixed_handicap",
    "read_records",
    "recorded_komi",
]


@hookimpl
def playout_finish(result: Result) -> None:
    name = result.config["env"]["name"]
    if name in registry().offers["env"] and issubclass(registry().find("env", name), PlaysGo):
        from .writing import write_sgf_files

        write_sgf_files(result)
