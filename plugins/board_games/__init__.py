"""Two-player board games, and the kit that they are made of. See docs/board_kit.md."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from framework import Factory, hookimpl, lazy_exports

if TYPE_CHECKING:
    from .games.go import BLACK, WHITE, Go
    from .games.go.groups import beside as go_beside
    from .games.go.groups import captures as go_captures
    from .games.go.groups import eyes as go_eyes
    from .games.go.groups import groups_at as go_groups_at
    from .games.go.groups import joined as go_joined
    from .games.go.groups import placements as go_placements
    from .games.go.groups import reach_at as go_reach_at
    from .games.go.rules import areas as go_areas
    from .games.go.rules import last_action as go_last_action
    from .games.go.rules import try_move as go_try_move
    from .games.go.rules import with_komi as go_with_komi
    from .kit.cells import bit, list_cells, list_moves, random_bit, random_cell
    from .kit.game import BoardGame, Side
    from .kit.grid import ANTIDIAGONAL, COLUMN, DIAGONAL, GO_LETTERS, ROW, STEPS, Grid
    from .kit.liberties import (
        LIBERTY_PLANES,
        capture_rules,
        legal_without_suicide,
        liberty_planes,
        neighbours_of,
        observe_liberties,
        place_stone,
    )
    from .kit.lines import has_line, line_heuristic, runs
    from .kit.looks import CHEQUERED, FELT, FRAME, GOBAN, PAPER, PAWN, QUEEN, Look, Piece
    from .kit.placing import legal_empty_cells, may_swap, swap_colours
    from .kit.planes import COMMON_PLANES, colour_of, constant_plane, holds_own, observe_pieces, write_planes
    from .kit.playouts import playout_by_filling, playout_by_moves
    from .kit.steps import (
        ahead,
        all_ahead,
        all_behind,
        behind,
        flood_fill,
        neighbours,
        shift,
        step,
        territory_lead,
    )
    from .kit.symmetries import Permutation, Step
    from .kit.turns import (
        DRAW,
        LOSS,
        TURN_LIMIT,
        WIN,
        empty_cells,
        end_game,
        end_turn,
        hash_cells,
        heuristic_value,
        key_of_pieces,
        player,
        set_out_pieces,
        start_empty,
    )
    from .vectors.bits import (
        Bits,
        bitboard_layout,
        capacity,
        contains,
        count,
        highest,
        join,
        load,
        lowest,
        only_if,
        store,
    )
    from .vectors.quads import Quad, broadcast, load_quad, on_any_axis, only_where, pack_quad
    from .vectors.ranks import nth_bit
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "ANTIDIAGONAL",
    "BLACK",
    "CHEQUERED",
    "COLUMN",
    "COMMON_PLANES",
    "DIAGONAL",
    "DRAW",
    "FELT",
    "FRAME",
    "GOBAN",
    "GO_LETTERS",
    "LIBERTY_PLANES",
    "LOSS",
    "PAPER",
    "PAWN",
    "QUEEN",
    "ROW",
    "STEPS",
    "TURN_LIMIT",
    "WHITE",
    "WIN",
    "Bits",
    "BoardGame",
    "Go",
    "Grid",
    "Look",
    "Permutation",
    "Piece",
    "Quad",
    "Side",
    "Step",
    "ahead",
    "all_ahead",
    "all_behind",
    "behind",
    "bit",
    "bitboard_layout",
    "broadcast",
    "capacity",
    "capture_rules",
    "colour_of",
    "constant_plane",
    "contains",
    "count",
    "empty_cells",
    "end_game",
    "end_turn",
    "flood_fill",
    "go_areas",
    "go_beside",
    "go_captures",
    "go_eyes",
    "go_groups_at",
    "go_joined",
    "go_last_action",
    "go_placements",
    "go_reach_at",
    "go_try_move",
    "go_with_komi",
    "has_line",
    "hash_cells",
    "heuristic_value",
    "highest",
    "holds_own",
    "join",
    "key_of_pieces",
    "legal_empty_cells",
    "legal_without_suicide",
    "liberty_planes",
    "line_heuristic",
    "list_cells",
    "list_moves",
    "load",
    "load_quad",
    "lowest",
    "may_swap",
    "neighbours",
    "neighbours_of",
    "nth_bit",
    "observe_liberties",
    "observe_pieces",
    "on_any_axis",
    "only_if",
    "only_where",
    "pack_quad",
    "place_stone",
    "player",
    "playout_by_filling",
    "playout_by_moves",
    "random_bit",
    "random_cell",
    "runs",
    "set_out_pieces",
    "shift",
    "start_empty",
    "step",
    "store",
    "swap_colours",
    "territory_lead",
    "write_planes",
]


@hookimpl
def playout_environments() -> dict[str, Factory]:
    """Each module of games/ is one: tic_tac_toe.py holds the class TicTacToe."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "games")])]
    return {name: f"{__name__}.games.{name}:{name.title().replace('_', '')}" for name in names}
