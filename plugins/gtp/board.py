"""The board of a GTP session, on which either colour may move at any time."""

from collections.abc import Sequence

from framework import State, UsageError

from ..board_games import BLACK, Go


class Board:
    def __init__(self, go: Go, black: Sequence[int] = (), white: Sequence[int] = ()) -> None:
        self.go = go
        self._states = [go.arrange(black, white, BLACK)]
        self._moves: list[tuple[int, int]] = []  # (colour, action)

    @property
    def state(self) -> State:
        return self._states[-1]

    @property
    def empty_points(self) -> int:
        return self.go.grid.size - sum(map(len, self.go.stones(self.state)))

    def turn_of(self, colour: int) -> State:
        """The position with that colour to move, even if the game had ended."""
        if self.state.moves >= self.go.move_limit:
            return self.go.arrange(*self.go.stones(self.state), colour)
        return self.go.handed_to(self.state, colour)

    def play(self, colour: int, action: int) -> None:
        """The controller knows the game's rule of ko, so only what every rule forbids is refused."""
        go, state = self.go, self.turn_of(colour)
        if go.would_repeat(state, action):
            after = go.step_without_superko(state, action)
            if self._moves and go.stones(after) == go.stones(self._states[-2]):
                raise UsageError("A ko may not be taken back at once.")
        else:
            after = go.step(state, action)
        self._states.append(after)
        self._moves.append((colour, action))

    def undo(self) -> bool:
        """Takes back a move, if there is one. Handicap stones are no moves."""
        if not self._moves:
            return False
        del self._states[-1], self._moves[-1]
        return True

    def under(self, go: Go) -> "Board":
        """The same game with another komi."""
        board = Board(go, *self.go.stones(self._states[0]))
        for move in self._moves:
            board.play(*move)
        return board


def action_at(go: Go, vertex: str) -> int | None:
    """The action of a vertex such as D4 or pass, legal or not; None if the board has no such vertex."""
    names = [*go.grid.names, "pass"]
    return names.index(vertex.lower()) if vertex.lower() in names else None
