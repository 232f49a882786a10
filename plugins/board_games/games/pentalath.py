"""Pentalath: five or more stones in a line win, and groups without a liberty are captured."""

from framework import Options
from framework.compiled import Functions, Pointer, Record, inline

from .. import (
    COLUMN,
    DIAGONAL,
    DRAW,
    LIBERTY_PLANES,
    ROW,
    TURN_LIMIT,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Look,
    capture_rules,
    end_game,
    has_line,
    key_of_pieces,
    legal_without_suicide,
    line_heuristic,
    load,
    observe_liberties,
    player,
    start_empty,
)

LINE = 5
SIDE = 7  # of the trapezium's three short edges


@inline
def judge(setup: Record, state: Record, taken: Bits, rewards: Pointer) -> None:
    if has_line(setup, load(state.other), LINE):
        end_game(state, rewards, WIN)
    elif state.turns == TURN_LIMIT:
        end_game(state, rewards, DRAW)


apply, playout = capture_rules(judge)


class Pentalath(BoardGame):
    functions = Functions(
        start_empty,
        player,
        legal_without_suicide,
        apply,
        key=key_of_pieces,
        observe=observe_liberties,
        heuristic=line_heuristic,
        playout=playout,
    )
    move_limit = TURN_LIMIT
    own_planes = LIBERTY_PLANES
    look = Look().white_first()

    def __init__(self, options: Options) -> None:
        grid = Grid(SIDE, 2 * SIDE - 1, (ROW, COLUMN, DIAGONAL), lambda row, column: column < SIDE + row)
        super().__init__(options, grid, grid.size + 1)
        self.setup = grid.setup(neighbours=grid.neighbour_table(), line=LINE)
