"""Two-player board games. Each module of games/ is one: tic_tac_toe.py holds the class TicTacToe."""

import pkgutil
from pathlib import Path

from framework import Factory, hookimpl


@hookimpl
def playout_environments() -> dict[str, Factory]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "games")])]
    return {name: f"{__name__}.games.{name}:{name.title().replace('_', '')}" for name in names}
