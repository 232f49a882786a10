"""What a board's counts of pieces can be, and what they tell, as a few random games show it."""

import random
from collections import Counter
from typing import TYPE_CHECKING

from framework import UsageError

from .diagrams import SYMBOLS, Pieces

if TYPE_CHECKING:
    from .game import BoardGame

TRIAL_MOVES = 1000


class Counts:
    """The pieces of one game: whose each symbol is, and how the moves change their numbers."""

    def __init__(self, game: "BoardGame") -> None:
        self.colours: dict[str, int | None] = {}  # of each symbol that was seen; None if it is nobody's piece
        # What an action adds to the mover's pieces and to the opponent's, and whether it ends the turn.
        self._changes: set[tuple[int, int, bool]] = set()
        rng, state = random.Random(0), game.initial_state()
        colour, counts = self._note(game, state.position)
        self.start = counts
        for _ in range(TRIAL_MOVES):
            if game.is_over(state):
                state, colour, counts = game.initial_state(), 0, self.start
            state = game.step(state, rng.choice(game.legal_actions(state)))
            next_colour, after = self._note(game, state.position)
            own, other = (after[side] - counts[side] for side in (colour, 1 - colour))
            self._changes.add((own, other, next_colour != colour))
            colour, counts = next_colour, after
        self._changes.discard((0, 0, False))

    def _note(self, game: "BoardGame", position: bytes) -> tuple[int, tuple[int, int]]:
        fields = game.view(position)
        owners = game.owners(fields)
        for cell, symbol in game.pieces(fields).items():
            if symbol not in self.colours:
                self.colours[symbol] = SYMBOLS.index(owners[cell]) if cell in owners else None
        first = list(owners.values()).count(SYMBOLS[0])
        return int(fields["colour"]), (first, len(owners) - first)

    def colour_of(self, symbol: str) -> int | None:
        return self.colours.get(symbol, SYMBOLS.index(symbol) if symbol in SYMBOLS else None)

    def of(self, pieces: Pieces) -> tuple[int, int]:
        """How many pieces each colour has."""
        counts = Counter(map(self.colour_of, pieces.values()))
        return counts[0], counts[1]

    def turns(self, pieces: Pieces) -> int | None:
        """The turns played, if every turn changes the counts alike. It refuses counts that cannot arise."""
        counts = self.of(pieces)
        gains = [gain for own, other, _ in self._changes for gain in (own, other)]
        for symbol, count, start in zip(SYMBOLS, counts, self.start, strict=True):
            _check_bounds(f"{symbol} has", count, start, gains)
        totals = [own + other for own, other, _ in self._changes]
        _check_bounds("The two sides have", sum(counts), sum(self.start), totals)
        if len(self._changes) != 1 or not totals[0]:
            return None
        ((own, other, _),) = self._changes
        turns, rest = divmod(sum(counts) - sum(self.start), own + other)
        if rest or counts[0] != self.start[0] + own * ((turns + 1) // 2) + other * (turns // 2):
            effect = f"adds {own} of the mover's" if own > 0 else f"takes {-other} of the opponent's"
            raise UsageError(
                f"X cannot have {_pieces(counts[0])} when O has {counts[1]}: "
                f"X moves first, and each turn {effect}."
            )
        return turns


def _check_bounds(subject: str, count: int, start: int, changes: list[int]) -> None:
    if count > start and all(change <= 0 for change in changes):
        raise UsageError(f"{subject} {_pieces(count)}, and can never have more than {start}.")
    if count < start and all(change >= 0 for change in changes):
        raise UsageError(f"{subject} {_pieces(count)}, and can never have fewer than {start}.")


def _pieces(count: int) -> str:
    return f"{count} piece{'s' * (count != 1)}"
