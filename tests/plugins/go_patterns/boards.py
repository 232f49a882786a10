"""Positions on 9x9. One size serves all tests, since each width of bitboard compiles for a while."""

import framework
from framework.plugins.board_games import BLACK

GO = framework.make("env", "go", size=9)


def position(picture, mover=BLACK, last=None):
    """The rows of the `picture` are the lowest of the board. The opponent has just added the stone `last`."""
    rows = picture.split()[::-1]
    symbols = {9 * row + column: own for row, line in enumerate(rows) for column, own in enumerate(line)}
    stones = [[cell for cell, own in symbols.items() if own == colour] for colour in "XO"]
    if last is None:
        return GO.arrange(*stones, mover)
    return GO.step(GO.arrange(*stones, 1 - mover), GO.grid.names.index(last))


def finished(corner):
    """A finished game with these three lowest rows. White's h6 is dead."""
    return position(f".O.OOX.X. OOOOOXXXX ....OX... ....OX.O. OOOOOX... XXXXXXXX. {corner}")


SEKI = "XXXXXXX.. OOOOOOX.. .XXX.OX.."  # a fourth black stone would give White a straight four
