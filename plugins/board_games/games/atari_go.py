"""Atari Go: the first capture wins."""

from pydantic import Field

from framework import Options, UsageError
from framework.compiled import Functions, Pointer, Record, inline

from .. import (
    COLUMN,
    GO_LETTERS,
    GOBAN,
    LIBERTY_PLANES,
    ROW,
    WIN,
    Bits,
    BoardGame,
    Grid,
    Side,
    bit,
    capture_rules,
    count,
    empty_cells,
    end_game,
    flood_fill,
    heuristic_value,
    key_of_pieces,
    legal_without_suicide,
    load,
    lowest,
    neighbours,
    observe_liberties,
    player,
    start_empty,
)


@inline
def judge(setup: Record, state: Record, taken: Bits, rewards: Pointer) -> None:
    if taken:
        end_game(state, rewards, WIN)


apply, playout = capture_rules(judge)


@inline
def danger(setup: Record, stones: Bits, empty: Bits) -> float:
    """Grows with each group, and steeply as its liberties run out."""
    total = 0.0
    while stones:
        group = flood_fill(neighbours, setup, bit(setup, lowest(stones)), stones)
        total += 1.0 / count(neighbours(setup, group) & empty) ** 2
        stones ^= group
    return total


@inline
def heuristic(setup: Record, state: Record, observer: int) -> float:
    empty = empty_cells(setup, state)
    return heuristic_value(
        state, observer, danger(setup, load(state.other), empty) - danger(setup, load(state.own), empty)
    )


class AtariGoOptions(Options):
    size: Side = Field(ge=2)


class AtariGo(BoardGame):
    options: AtariGoOptions
    functions = Functions(
        start_empty,
        player,
        legal_without_suicide,
        apply,
        key=key_of_pieces,
        observe=observe_liberties,
        heuristic=heuristic,
        playout=playout,
    )
    own_planes = LIBERTY_PLANES
    look = GOBAN

    def __init__(self, options: AtariGoOptions) -> None:
        grid = Grid(options.size, options.size, (ROW, COLUMN), letters=GO_LETTERS)
        super().__init__(options, grid, grid.size + 1)
        self.setup = grid.setup(neighbours=grid.neighbour_table())
        self.move_limit = 2 * grid.size

    def set_up(self, fields: Record, pieces: dict[int, str], task: str) -> Record:
        """While two empty cells touch, nobody has had to pass. So only a capture unbalances the stones."""
        black, white = (list(pieces.values()).count(side) for side in "XO")
        if task and black - white != fields["colour"]:
            empty = set(self.grid.cells) - pieces.keys()
            if any(self.grid.unpack(self.setup["neighbours"][cell]) & empty for cell in empty):
                raise UsageError(
                    f"With {black} X and {white} O it cannot be the turn of {'XO'[fields['colour']]}. "
                    "If a capture has ended the game, write 'X has won' or 'O has won'."
                )
        return fields
