"""Who plays which game, and in what order."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from framework import Run

from .batches import batch_size, play_together
from .games import Game, Pairing


def owner(number: int, pairings: Sequence[Pairing]) -> int:
    """The index of a game's pairing. They take turns at two games, so that a stopped tournament is even."""
    return number // 2 % len(pairings)


def play_missing(
    pairings: Sequence[Pairing],
    total: int,
    known: set[int],
    batch: int,
    store: Callable[[Game], None],
    run: Run,
) -> Generator[Game, None, None]:
    """Those of `total` games that are not `known`, roughly in order. `store` gets each as soon as it ends.

    A network's rounding depends on its batch. So the games that share one follow from their numbers alone,
    and if one of them is missing then all are played again.
    """

    def play_alone(number: int) -> Game:
        store(game := pairings[owner(number, pairings)].play(number))
        return game

    sizes = [batch_size(pairing, batch) for pairing in pairings]
    span = total if max(sizes) == 1 else max(sizes) * len(pairings)
    for first in range(0, total, span):
        numbers = range(first, min(first + span, total))
        for index, (pairing, size) in enumerate(zip(pairings, sizes, strict=True)):
            own = [number for number in numbers if owner(number, pairings) == index] if size > 1 else []
            for group in (own[start : start + size] for start in range(0, len(own), size)):
                for game in () if known.issuperset(group) else play_together(pairing, group, run):
                    if game.number not in known:
                        store(game)
                        yield game
        alone = [number for number in numbers if number not in known and sizes[owner(number, pairings)] == 1]
        with closing(run.map(play_alone, alone)) as games:
            yield from games
