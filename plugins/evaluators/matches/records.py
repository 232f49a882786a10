"""The file of a match's games: one JSON line each, in the order of their numbers once it is closed."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from framework import Run, notify

from ..log import Log
from .games import Game, Pairing
from .schedule import play_missing

RECORDS = "games.jsonl"


class Records:
    """The finished games, those of a stopped run among them. A game is on disk as soon as it is added."""

    def __init__(self, path: Path) -> None:
        self.path, self._log = path, Log(path, Game)
        self.games = read_games(path)
        self._log.start(self.games)

    def add(self, game: Game) -> None:
        self._log.add(game)
        self.games.append(game)

    def complete(
        self, pairings: Sequence[Pairing], total: int, batch: int, run: Run, label: str
    ) -> Generator[Game, None, None]:
        """Games 0 to `total` - 1 in order, of which it plays the missing ones. Close it after use."""
        known = {game.number: game for game in self.games}
        try:
            with (
                run.progress(label, total, "game", done=len(known)) as bar,
                closing(play_missing(pairings, total, set(known), batch, self.add, run)) as played,
            ):
                for number in range(total):
                    while number not in known:
                        game = next(played)
                        known[game.number] = game
                        bar.update()
                    yield known.pop(number)
        except (Exception, KeyboardInterrupt):
            if self.games:
                notify(f"{len(self.games)} of {total} games were finished. They are in {self.path}")
            raise

    def keep_first(self, count: int) -> None:
        """Forgets the games that workers had played ahead when a match was cut short."""
        self.games = [game for game in self.games if game.number < count]

    def close(self) -> None:
        self._log.close()
        self.games.sort()
        self._log.write(self.games)


def read_games(path: Path) -> list[Game]:
    return sorted({game.number: game for game in Log(path, Game)}.values())
