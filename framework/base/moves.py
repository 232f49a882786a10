"""What a search knows of a move, and the table that shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

VARIATION_SHOWN = 8  # moves, in a table


@dataclass(frozen=True)
class Move:
    """A move with its statistics. All values are for the player who makes it."""

    action: Any  # None where this is an outcome of chance, between two moves
    name: str = ""
    visits: int = 0
    value: float | None = None
    prior: float | None = None
    proof: float | None = None  # the exact value, if the search has proven it
    at_most: float | None = None  # in place of a value, where pruning left only a bound
    share: float | None = None  # of `decision.policy`
    replies: tuple["Move", ...] = field(default=(), repr=False)  # the moves after it, the best first

    @property
    def line(self) -> tuple["Move", ...]:
        """This move, its best reply, and so on, until the search's knowledge ends or chance moves."""
        line = [self]
        while line[-1].replies and line[-1].replies[0].action is not None:
            line.append(line[-1].replies[0])
        return tuple(line)

    def describe_value(self) -> str:
        if self.proof is not None:
            return f"{self.proof:.3g} (proven)"
        if self.value is not None:
            return f"{self.value:.3f}"
        return "" if self.at_most is None else f"at most {self.at_most:.3f}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _variation(move: Move) -> str:
    replies = [reply.name for reply in move.line[1:]]
    return " ".join(replies[:VARIATION_SHOWN]) + " ..." * (len(replies) > VARIATION_SHOWN)


COLUMNS: dict[str, Callable[[Move], str]] = {
    "move": lambda move: move.name,
    "visits": lambda move: f"{move.visits:,}" if move.visits else "",
    "policy": lambda move: _percent(move.share),
    "value": Move.describe_value,
    "prior": lambda move: _percent(move.prior),
    "then": _variation,
}


def tabulate(moves: Sequence[Move]) -> tuple[list[str], list[list[str]]]:
    """A header and a row for each of the `moves`, without the columns that would be empty."""
    header = [name for name, cell in COLUMNS.items() if any(map(cell, moves))]
    return header, [[COLUMNS[name](move) for name in header] for move in moves]
