"""Two-player board games, and the kit that they are made of. See docs/board_kit.md."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from framework import Factory, hookimpl

# The public names, by module. Every run imports this file, so they are imported on first use.
PUBLIC = {
    "games.go": ("BLACK", "WHITE", "Go"),
    "kit.cells": ("bit", "list_cells", "list_moves", "random_bit", "random_cell"),
    "kit.game": ("BoardGame", "Side"),
    "kit.grid": ("ANTIDIAGONAL", "COLUMN", "DIAGONAL", "GO_LETTERS", "ROW", "STEPS", "Grid"),
    "kit.liberties": (
        "LIBERTY_PLANES", "capture_rules", "legal_without_suicide", "liberty_planes", "neighbours_of",
        "observe_liberties", "place_stone",
    ),
    "kit.lines": ("has_line", "line_heuristic", "runs"),
    "kit.placing": ("legal_empty_cells", "may_swap", "swap_colours"),
    "kit.planes": (
        "COMMON_PLANES", "colour_of", "constant_plane", "holds_own", "observe_pieces", "write_planes",
    ),
    "kit.playouts": ("playout_by_filling", "playout_by_moves"),
    "kit.steps": (
        "ahead", "all_ahead", "all_behind", "behind", "flood_fill", "neighbours", "shift", "step",
        "territory_lead",
    ),
    "kit.symmetries": ("Permutation", "Step"),
    "kit.turns": (
        "DRAW", "LOSS", "TURN_LIMIT", "WIN", "empty_cells", "end_game", "end_turn", "hash_cells",
        "heuristic_value", "key_of_pieces", "player", "set_out_pieces", "start_empty",
    ),
    "vectors.bits": (
        "Bits", "bitboard_layout", "capacity", "contains", "count", "highest", "join", "load", "lowest",
        "only_if", "store",
    ),
    "vectors.quads": ("Quad", "broadcast", "load_quad", "on_any_axis", "only_where", "pack_quad"),
    "vectors.ranks": ("nth_bit",),
}  # fmt: skip

if TYPE_CHECKING:
    from .games.go import *  # noqa: F403
    from .kit.cells import *  # noqa: F403
    from .kit.game import *  # noqa: F403
    from .kit.grid import *  # noqa: F403
    from .kit.liberties import *  # noqa: F403
    from .kit.lines import *  # noqa: F403
    from .kit.placing import *  # noqa: F403
    from .kit.planes import *  # noqa: F403
    from .kit.playouts import *  # noqa: F403
    from .kit.steps import *  # noqa: F403
    from .kit.symmetries import *  # noqa: F403
    from .kit.turns import *  # noqa: F403
    from .vectors.bits import *  # noqa: F403
    from .vectors.quads import *  # noqa: F403
    from .vectors.ranks import *  # noqa: F403
else:
    __all__ = [name for names in PUBLIC.values() for name in names]

    def __getattr__(name: str) -> Any:
        for module, names in PUBLIC.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


@hookimpl
def playout_environments() -> dict[str, Factory]:
    """Each module of games/ is one: tic_tac_toe.py holds the class TicTacToe."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "games")])]
    return {name: f"{__name__}.games.{name}:{name.title().replace('_', '')}" for name in names}
