"""A position of a recorded game, on the board of a GTP session."""

from framework import UsageError

from ..board_games import BLACK, WHITE, Go
from ..records import ILLEGAL, Edit, Remark, SgfGame
from .board import Board


def board_of(game: SgfGame, go: Go, moves: int | None) -> Board:
    """The board after so many `moves` of the game, or else after all. Nothing later in the record matters."""
    board = Board(go, game.black, game.white)
    wanted = game.moves[:moves]
    for index, move in enumerate(wanted):
        board = _edited(board, game.edits.get(index))
        try:
            board.play(*move)
        except UsageError:
            raise _stopped_by(Remark(ILLEGAL, game.describe_move(index)), index) from None
    if game.flaw and len(wanted) != moves:
        raise _stopped_by(game.flaw, len(wanted))
    return _edited(board, game.edits.get(len(wanted)))


def _edited(board: Board, edit: Edit | None) -> Board:
    """The moves before an edit cannot be undone."""
    if not edit:
        return board
    stones = {
        cell: colour for colour, cells in enumerate(board.go.stones(board.state)) for cell in cells
    } | edit
    return Board(board.go, *([cell for cell in stones if stones[cell] == own] for own in (BLACK, WHITE)))


def _stopped_by(oddity: Remark, moves: int) -> UsageError:
    return UsageError(f"{oddity}. To load the position before it, give the move number {moves + 1}.")
